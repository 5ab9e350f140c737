"""A search without a query: the messages that its filters leave, in the order of time."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import msgspec
import numpy as np

from index.api.cursors import WRONG_CURSOR, read_cursor, write_cursor
from index.api.errors import BadRequest
from index.api.search import Hit, Match, SearchRequest, SearchResults
from index.api.sizes import PAGE_BYTES
from index.browse.call_text import call_line
from index.browse.listing import brief_sessions
from index.browse.message_masks import Messages, editing
from index.browse.overview import opening_words
from index.selection.visibility import Condition
from index.store.blocks import messages_from
from index.store.database import Store
from index.store.integers import Array, integers
from index.work.keeping import failed_indexes
from parsers.records import Message
from parsers.shapes.times import iso

# With its notices and cursor, a reply stays within 6,000 characters.
_ROOM = 5400
_TEXT_CHARACTERS, _CALL_CHARACTERS, _REASON_CHARACTERS = 300, 240, 140
_MOST_LOOKED_AT = 400
_REASON_WITHIN = 40
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_BARE_COMMAND = re.compile(r"/[\w:-]+")
_Position = tuple[int, int, int]


class Candidates(NamedTuple):
    """`wanted` marks the messages that the filters leave. Copies in forks share an identity."""

    messages: Messages
    wanted: Array
    times: Array
    identities: Array


def by_time(
    store: Store, visible: Condition, request: SearchRequest, candidates: Candidates
) -> SearchResults:
    messages = candidates.messages
    chosen = (candidates.wanted & _of_interest(store, request, messages)).nonzero()[0]
    page = _Page(store, visible, request)
    result = SearchResults([], len(np.unique(messages.sessions[chosen])))
    last, looked_at = None, 0
    for position, identity in _in_order(request, candidates, chosen):
        if looked_at == _MOST_LOOKED_AT or not page.take(position, identity):
            result.next_cursor = write_cursor(request.sort == "oldest", last)
            break
        last, looked_at = position, looked_at + 1
    result.results = list(page.hits.values())
    if result.results:
        what = "edits" if _wants_edits(request) else "messages"
        order = "oldest" if request.sort == "oldest" else "newest"
        result.add_notice(f"Matching {what}: {len(chosen)}, {order} first.")
    return result


def _wants_edits(request: SearchRequest) -> bool:
    return bool(request.file) and request.role is None and request.kind is None


def _of_interest(store: Store, request: SearchRequest, messages: Messages) -> Array:
    if request.file and _wants_edits(request):
        return editing(store, request.file, messages)
    # A title is no message.
    mask: Array = messages.indexes >= 0
    if request.role == "user" and not request.session_id:
        # A subagent's prompts are another agent's words.
        subagents = integers(store, "key", "sessions WHERE parent_id IS NOT NULL")
        mask &= ~np.isin(messages.session_keys, subagents)[messages.sessions]
    return mask


def _in_order(
    request: SearchRequest, candidates: Candidates, chosen: Array
) -> Iterator[tuple[_Position, int]]:
    """From the cursor on, each message's time, session key and index, and its identity."""
    messages, sign = candidates.messages, 1 if request.sort == "oldest" else -1
    times = candidates.times[chosen].astype(np.int64)
    keys, indexes = messages.session_keys[messages.sessions[chosen]], messages.indexes[chosen]
    columns = [sign * times, sign * keys, sign * indexes.astype(np.int64)]
    places = np.arange(len(chosen))
    if request.cursor:
        is_oldest, seen = read_cursor(request.cursor, tuple[bool, _Position])
        if is_oldest != (sign == 1) or max(map(abs, seen)) >= 1 << 63:
            raise BadRequest(WRONG_CURSOR)
        is_later = np.zeros(len(chosen), bool)
        for column, value in zip(columns[::-1], seen[::-1], strict=True):
            is_later = (column > sign * value) | ((column == sign * value) & is_later)
        places = places[is_later]
    if len(places) > _MOST_LOOKED_AT + 1:
        # Sorting every message of a large history would take longer than all the rest.
        latest = np.partition(columns[0][places], _MOST_LOOKED_AT)[_MOST_LOOKED_AT]
        places = places[columns[0][places] <= latest]
    for place in places[np.lexsort([column[places] for column in columns[::-1]])]:
        position = int(times[place]), int(keys[place]), int(indexes[place])
        yield position, int(candidates.identities[chosen[place]])


class _Page:
    def __init__(self, store: Store, visible: Condition, request: SearchRequest) -> None:
        self._store, self._visible, self._request = store, visible, request
        self.hits: dict[int, Hit] = {}
        self._room = min(_ROOM * max(request.limit, 10) // 10, PAGE_BYTES - 3000)
        self._seen: set[object] = set()
        self._failed: dict[int, set[int]] = {}
        self._last_reason = ""

    def take(self, position: _Position, identity: int) -> bool:
        """False when the page is full. What only repeats is passed over."""
        _, key, index = position
        if identity and (identity, index) in self._seen:
            return True
        self._seen.add((identity, index))
        hit = self.hits.get(key) or self._new_hit(key)
        match = hit and self._match(key, index)
        # The store commits first, so for a moment the index can name what is gone.
        if not hit or not match:
            return True
        # The limit counts matches within one session, and otherwise sessions.
        count = len(hit.matches) if self._request.session_id else len(self.hits.keys() - {key})
        self._room -= len(msgspec.json.encode(match))
        if not hit.matches:
            self._room -= len(msgspec.json.encode(hit))
        if self.hits and (self._room < 0 or count >= self._request.limit):
            return False
        hit.matches.append(match)
        self.hits[key] = hit
        return True

    def _new_hit(self, key: int) -> Hit | None:
        session = brief_sessions(self._store, self._visible.also("key = ?", key)).get(key)
        self._last_reason = ""
        return Hit(session, []) if session else None

    def _match(self, key: int, index: int) -> Match | None:
        backwards = (message for _, message in messages_from(self._store, key, index, -1))
        if (message := next(backwards, None)) is None:
            return None
        if message.kind == "tool_call":
            text = call_line(message, _CALL_CHARACTERS)
            if _wants_edits(self._request):
                text = self._reason(backwards) + text
        else:
            text = opening_words(message.content, _TEXT_CHARACTERS)
            if message.kind == "text" and (text in self._seen or _BARE_COMMAND.fullmatch(text)):
                return None
            self._seen.add(text)
        if message.kind.startswith("tool") and key not in self._failed:
            self._failed[key] = failed_indexes(self._store, key)
        failed = index in self._failed.get(key, ())
        time = iso(message.timestamp) if message.timestamp else None
        return Match(index, message.role, message.kind, text, failed, time)

    def _reason(self, backwards: Iterator[Message]) -> str:
        """The last words that were said before an edit, unless the edit above it has them."""
        before = islice(backwards, _REASON_WITHIN)
        said = next((message.content for message in before if message.kind == "text"), "")
        *earlier, reason = _SENTENCE_END.split(said[-1000:].strip())
        # "Let me fix that:" needs the sentence before it.
        while earlier and len(reason) + len(earlier[-1]) < _REASON_CHARACTERS:
            reason = f"{earlier.pop()} {reason}"
        is_new, self._last_reason = reason != self._last_reason, reason
        return f"“{opening_words(reason, _REASON_CHARACTERS)}” " if reason and is_new else ""
