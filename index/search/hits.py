"""Spends a reply's characters: passages for the best sessions, and a line for the rest."""

from typing import NamedTuple

import msgspec

from index.api.results import BriefSession
from index.api.search import Hit, Match
from index.api.sizes import PAGE_BYTES, json_size
from index.browse.listing import brief_sessions
from index.browse.resolution import resolution
from index.search import weights
from index.search.excerpts import MATCH_CHARACTERS, REPEATABLE, SAME_AS_ABOVE, Source, excerpts
from index.search.layout import Layout
from index.search.picks import Pick, says_a_change
from index.selection.visibility import Condition
from index.store.blocks import TITLE_INDEX, texts_at
from index.store.database import Store
from index.store.sessions import row_with_id
from index.text.snippets import best_place, one_line, snippet
from index.work.keeping import failed_indexes
from parsers.records import Message

_REPLY_BYTES = PAGE_BYTES - 1000
_NARROWEST = 60
_LEAST_FOR_PASSAGES = 200
# However long a page is. At four bytes a character, one hit then still fits a reply.
_MOST_FOR_PASSAGES = 5000
_PROSE = ("text", "thinking", "alternate")
# Of the reply, for the first resolution and for the second.
_RESOLUTION_SHARES = (0.35, 0.12)
_MAY_BE_THE_FAILURE = 2


class RankedSession(NamedTuple):
    """A session with a `worth` gets passages, and one without a line for each pick.

    An optional one is shown only if there is room left.
    """

    key: int
    picks: list[Pick]
    copies: list[int]
    worth: float = 0
    is_optional: bool = False


class _Draft(NamedTuple):
    hit: Hit
    found: RankedSession
    messages: list[tuple[Pick, Message]]


def characters(value: object) -> int:
    """As JSON, also for a client that puts a space after each colon and comma."""
    text = msgspec.json.encode(value).decode()
    return len(text) + 2 * text.count('":')


class HitWriter:
    """`marks` are what was searched for, with their weights, the greatest first.

    With `is_literal`, what tools were given and printed is as good as prose.
    """

    def __init__(
        self, store: Store, visible: Condition, marks: dict[str, float], is_literal: bool
    ) -> None:
        self._store, self._visible = store, visible
        self._marks, self._is_literal = marks, is_literal
        self._lines: set[str] = set()
        self._failed: dict[int, set[int]] = {}

    def sessions(self, found: list[RankedSession], layout: Layout) -> tuple[list[Hit], int]:
        """The hits, and how many of `found` they cover."""
        room, width = layout.room, layout.width
        known = self._brief([key for each in found for key in (each.key, *each.copies)])
        needed = found[:]
        while needed and needed[-1].is_optional:
            needed.pop()
        # The store commits first, so for a moment the index can name what is gone.
        drafts = [self._draft(each, known) for each in needed if each.key in known]
        self._fill(drafts, room, width)
        hits, covered = [draft.hit for draft in drafts], len(needed)
        left = room - characters(hits)
        for each in found[covered:]:
            if each.key in known:
                left -= characters(Hit(known[each.key], [])) + MATCH_CHARACTERS + width
                if left < 0:
                    break
                drafts.append(self._draft(each, known))
                self._write_lines(drafts[-1], width)
                hits.append(drafts[-1].hit)
            covered += 1
        kept = _fitting(hits)
        while kept > 1 and not layout.has_limit and characters(hits[:kept]) > room:
            kept -= 1
        if kept < len(hits):
            covered = found.index(drafts[kept].found)
        return hits[:kept], covered

    def messages(self, found: RankedSession, layout: Layout) -> tuple[list[Hit], int]:
        """One session's hit with a match for each pick, and how many of the picks it covers."""
        known = self._brief([found.key])
        if found.key not in known or not found.picks:
            return [], len(found.picks)
        draft, room, width = self._draft(found, known), layout.room, layout.width_of_match
        if found.worth:
            self._resolve([draft], room)
            self._write_passages([draft], room - characters(draft.hit), each_message=True)
        else:
            self._write_lines(draft, width, may_repeat=True)
        matches, covered = draft.hit.matches, len(found.picks)
        if (kept := _fitting(matches)) < len(matches):
            covered = [pick.index for pick in found.picks].index(matches[kept].index)
        del matches[kept:]
        return [draft.hit], covered

    def _brief(self, keys: list[int]) -> dict[int, BriefSession]:
        return brief_sessions(self._store, self._visible.among("key", keys))

    def _draft(self, found: RankedSession, known: dict[int, BriefSession]) -> _Draft:
        hit = Hit(known[found.key], [], [known[key].id for key in found.copies if key in known])
        indexes = [pick.index for pick in found.picks if pick.index != TITLE_INDEX]
        texts = texts_at(self._store, found.key, indexes)
        messages = [(pick, texts[pick.index]) for pick in found.picks if pick.index in texts]
        # Where only the title matched, the place to read is the start.
        if not messages and (row := row_with_id(self._store, hit.session.id)) and row.title:
            messages = [(Pick(0), Message("user", "text", row.title))]
        return _Draft(hit, found, messages)

    def _fill(self, drafts: list[_Draft], room: int, width: int) -> None:
        leaders = [draft for draft in drafts if draft.found.worth]
        others = [draft for draft in drafts if not draft.found.worth]
        self._resolve(leaders, min(room, _MOST_FOR_PASSAGES))
        hits = [draft.hit for draft in drafts]
        lines = sum([len(draft.messages) for draft in others])
        spare = room - len(leaders) * _LEAST_FOR_PASSAGES - lines * MATCH_CHARACTERS
        taken = characters(hits)
        if spare - taken < lines * _NARROWEST:
            for hit in hits:
                hit.session.working_dir = hit.session.project = None
                del hit.also_in[1:]
            taken = characters(hits)
        width = max(min((spare - taken) // max(lines, 1), width), _NARROWEST)
        left = room - taken - lines * (MATCH_CHARACTERS + width)
        resolutions = characters([draft.hit.resolution for draft in leaders])
        self._write_passages(leaders, min(left, _MOST_FOR_PASSAGES - resolutions))
        for draft in others:
            self._write_lines(draft, width)
        _trim(hits, room)

    def _write_passages(self, drafts: list[_Draft], room: int, each_message: bool = False) -> None:
        sources, groups = [], 0
        for draft in drafts:
            own = groups
            for pick, message in draft.messages:
                is_prose = message.kind in _PROSE
                worth = draft.found.worth * pick.worth
                if message.role == "user" and is_prose:
                    worth *= weights.PROMPT_SENTENCES
                elif message.kind != "text" and not self._is_literal:
                    worth *= weights.OTHER_SENTENCES
                is_change = pick.is_later and says_a_change(message.content)
                # A group of its own makes sure that it is shown.
                groups += 1
                group = groups if each_message or is_change else own
                sources.append(Source(message.content, is_prose, worth, group, pick.focus))
            groups += 1
        texts = iter(excerpts(sources, self._marks, room))
        for draft in drafts:
            matches = [
                self._match(draft, pick, message, text)
                for (pick, message), text in zip(draft.messages, texts, strict=False)
                if text or each_message
            ]
            if not each_message:
                # The best comes first, and the others as they were said.
                matches[1:] = sorted(matches[1:], key=lambda match: match.index)
            draft.hit.matches = matches
            self._lines.update(match.snippet for match in matches)

    def _write_lines(self, draft: _Draft, width: int, may_repeat: bool = False) -> None:
        for pick, message in draft.messages:
            text = message.content
            if len(text) <= width:
                line = one_line(text).strip()
            else:
                start = pick.focus[0] if pick.focus else None
                place = (
                    best_place(text, list(self._marks), width // 2)
                    if start is None
                    else (start, start + width)
                )
                line = snippet(text, place, width)
            said = line.strip("…")
            if not may_repeat and len(said) > REPEATABLE:
                if any(said in earlier for earlier in self._lines):
                    line = SAME_AS_ABOVE
                self._lines.add(line)
            draft.hit.matches.append(self._match(draft, pick, message, line))

    def _match(self, draft: _Draft, pick: Pick, message: Message, text: str) -> Match:
        key, is_traffic = draft.found.key, message.kind in ("tool_call", "tool_result")
        if is_traffic and key not in self._failed:
            self._failed[key] = failed_indexes(self._store, key)
        failed = pick.index in self._failed.get(key, ())
        return Match(pick.index, message.role, message.kind, text, failed)

    def _resolve(self, drafts: list[_Draft], room: int) -> None:
        """A failure among the best matches brings what was done about it."""
        shares = iter(_RESOLUTION_SHARES)
        share = next(shares)
        for draft in drafts:
            best = draft.messages if self._is_literal else draft.messages[:_MAY_BE_THE_FAILURE]
            indexes = [pick.index for pick, message in best if message.kind.startswith("tool")]
            if indexes and share:
                found = resolution(self._store, draft.found.key, indexes, int(room * share))
                draft.hit.resolution, share = found, next(shares, 0) if found else share


def _trim(hits: list[Hit], room: int) -> None:
    """Escapes, and the sentence that each hit must have, can overrun what was planned."""
    excess = characters(hits) - room
    for hit in reversed(hits):
        for match in reversed(hit.matches):
            if excess <= 0:
                return
            kept = max(len(match.snippet) - excess - 1, _NARROWEST)
            if kept + 1 < len(match.snippet):
                excess -= characters(match.snippet)
                match.snippet = f"{match.snippet[:kept]}…"
                excess += characters(match.snippet)


def _fitting(items: list[Hit] | list[Match]) -> int:
    kept = len(items)
    while kept > 1 and (size := json_size(items[:kept])) > _REPLY_BYTES:
        kept = max(kept * _REPLY_BYTES // size, 1)
    return kept
