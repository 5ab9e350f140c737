"""Turns ranked sessions into a reply that spends few tokens."""

from typing import NamedTuple

import msgspec

from index.inverted.documents import TITLE_INDEX
from index.results import PAGE_BYTES, Hit, Match, brief_session, json_size
from index.search.plan import Plan
from index.search.ranking import Scores
from index.search.snippets import Span, best_place, snippet
from index.sight import Condition
from index.store.blocks import messages_at
from index.store.database import Store
from index.store.sessions import SessionRow
from parsers.records import Message

# Ten sessions, with notices and the cursor, stay within 6,000 characters.
_CHARACTERS_EACH = 520
_REPLY_BYTES = PAGE_BYTES - 1000
_WIDEST, _USUAL, _NARROWEST = 320, 190, 60
# What a match takes beside its snippet, with a few escapes.
_MATCH_CHARACTERS = 72
_MAX_MARKS = 12


class Found(NamedTuple):
    key: int
    indexes: list[int]
    copies: list[int]


class _Placed(NamedTuple):
    message_index: int
    message: Message
    place: Span

    def holds(self, literal: str) -> bool:
        start, end = self.place
        near = self.message.content[max(start - len(literal), 0) : end + len(literal)]
        return literal in near.lower()

    def match(self, characters: int) -> Match:
        message = self.message
        return Match(
            self.message_index,
            message.role,
            message.kind,
            snippet(message.content, self.place, characters),
        )


def marks_of(plan: Plan, scores: Scores) -> list[str]:
    """What snippets look for, most telling first."""
    ranked = sorted(zip(scores.idfs.tolist(), plan.clauses, strict=True), key=lambda pair: -pair[0])
    marks = [mark for _, clause in ranked[:_MAX_MARKS] for mark in clause.marks()]
    return list(dict.fromkeys([" ".join(plan.words)] * scores.is_verbatim + marks))


def _rows(store: Store, sight: Condition, keys: list[int]) -> dict[int, SessionRow]:
    rows = sight.also(f"key IN ({', '.join('?' * len(keys))})", *keys).rows(store)
    return {row.key: row for row in rows}


def _placed(store: Store, row: SessionRow, indexes: list[int], marks: list[str]) -> list[_Placed]:
    messages = messages_at(store, row.key, [index for index in indexes if index != TITLE_INDEX])
    if not messages and row.title:
        # Only the title matched. The place to read is the start.
        messages, indexes = {0: Message("user", "text", row.title)}, [0]
    return [
        _Placed(index, messages[index], best_place(messages[index].content, marks, _USUAL // 2))
        for index in indexes
        if index in messages
    ]


def hits_within_budget(
    store: Store, sight: Condition, found: list[Found], marks: list[str], literal: str
) -> tuple[list[Hit], int]:
    """The hits, and how many of `found` they cover."""
    rows = _rows(store, sight, [key for each in found for key in (each.key, *each.copies)])
    hits, placed, covered = [], [], []
    for rank, (key, indexes, copies) in enumerate(found):
        # The store commits first, so for a moment the index can name what is gone.
        if row := rows.get(key):
            hits.append(
                Hit(brief_session(row), [], [rows[copy].id for copy in copies if copy in rows])
            )
            placed.append(_placed(store, row, indexes, marks))
            covered.append(rank + 1)
    _fill(hits, placed)
    kept = _fitting(hits)
    if literal and kept == len(hits):
        holds = [any(place.holds(literal) for place in places) for places in placed]
        hits = [
            hit for _, hit in sorted(zip(holds, hits, strict=True), key=lambda pair: not pair[0])
        ]
    return hits[:kept], len(found) if kept == len(hits) else covered[kept - 1]


def _fill(hits: list[Hit], placed: list[list[_Placed]]) -> None:
    """Gives the hits the widest snippets that the budget allows."""
    budget = max(len(hits), 10) * _CHARACTERS_EACH
    count = max(sum(map(len, placed)), 1)
    room = (budget - len(msgspec.json.encode(hits))) // count - _MATCH_CHARACTERS
    characters = max(min(room, _WIDEST if len(hits) <= 5 else _USUAL), _NARROWEST)
    while True:
        for hit, places in zip(hits, placed, strict=True):
            hit.matches = [place.match(characters) for place in places]
        if (excess := len(msgspec.json.encode(hits).decode()) - budget) <= 0:
            return
        if characters == _NARROWEST:
            break
        characters = max(characters - excess // count - 10, _NARROWEST)
    for hit in hits:
        hit.session.working_dir = None
        del hit.matches[1:], hit.also_in[1:]


def matches_within_budget(
    store: Store, sight: Condition, found: Found, marks: list[str]
) -> tuple[list[Hit], int]:
    """One session's hit, and how many of the messages found it covers."""
    row = _rows(store, sight, [found.key]).get(found.key)
    if row is None or not found.indexes:
        return [], len(found.indexes)
    matches = [place.match(_WIDEST) for place in _placed(store, row, found.indexes, marks)]
    kept = _fitting(matches)
    covered = (
        len(found.indexes) if kept == len(matches) else found.indexes.index(matches[kept].index)
    )
    return [Hit(brief_session(row), matches[:kept])], covered


def _fitting(items: list[Hit] | list[Match]) -> int:
    kept = len(items)
    while kept > 1 and (size := json_size(items[:kept])) > _REPLY_BYTES:
        kept = max(kept * _REPLY_BYTES // size, 1)
    return kept
