"""Writes sessions to the store and the index, in batches, from any process.

The slow work is done without a lock. The commit then checks that nobody changed the same sessions
meanwhile, writes the store, and lets the index follow.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cached_property

import msgspec
from msgspec.structs import replace

from index.data_folder import DataFolder
from index.ingest.draft import Draft
from index.ingest.grown_logs import keep_earlier_id
from index.inverted.catalog import Catalog, OpenSegment, delete_blocks
from index.inverted.documents import Block
from index.inverted.invert import invert
from index.inverted.vocabulary import Vocabulary
from index.redaction.redact import redact, redact_value
from index.settings import Settings
from index.source_names import SAVED
from index.store import units
from index.store.blocks import block_count
from index.store.database import Store, transaction
from index.store.sessions import (
    Revision,
    forgotten_incarnation,
    row_with_id,
    session_key,
    still_holds,
    write_revision,
)
from index.store.units import WITHHELD, UnitRow, withheld_mark
from parsers.records import Bookmark, Message, Parsed, Problem, Session, Title

# Bounds a writer's memory, and keeps a segment's passage numbers within 16 bits.
BATCH_CHARACTERS = 36 << 20
# What a message counts as, beside its text.
_MESSAGE_CHARACTERS = 500
_MAX_TOKENS_KEPT = 300_000
_REVISITED_AT_ONCE = 50
# A forgotten session that a source still has: its id, the session and its unit.
_KeptOut = tuple[str, Session, int]


class Writer:
    def __init__(self, data: DataFolder, store: Store, settings: Settings) -> None:
        self.data, self.store, self.settings = data, store, settings
        self.catalog = Catalog(data)
        # What became of each session, by its key.
        self.outcomes: dict[int, str] = {}
        # Sessions that are stored under another id than their unit gave, for their subagents.
        self._moved: dict[tuple[int, str], str] = {}
        # The first batch is small, so that the newest sessions can be found at once.
        self._share = 0.125
        self._reset()

    def _reset(self) -> None:
        self._sessions: list[tuple[Session, int]] = []
        self._titles: list[Title] = []
        self._revisited: list[str] = []
        self._units: dict[int, tuple[UnitRow, bool]] = {}
        self._held: dict[int, set[int]] = {}
        self._load = 0

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary()

    def take(self, unit: UnitRow, parsed: Iterable[Parsed], whole: bool = True) -> None:
        """Everything that a unit's reader yields. `whole`: it does not go on from a bookmark."""
        fingerprint, unit.fingerprint = unit.fingerprint, ""
        unit_id, bookmark, is_first = unit.id, None, True
        for item in parsed:
            self._units[unit_id] = unit, False
            if isinstance(item, Session):
                if self.settings.hides(item.source, item.working_dir):
                    self.outcomes[session_key(item.id)] = "excluded"
                    fingerprint = fingerprint.partition(WITHHELD)[0] + withheld_mark(self.settings)
                else:
                    if is_first:
                        keep_earlier_id(self.store, unit_id, item)
                    self.add(item, unit_id)
                is_first = False
            elif isinstance(item, Title):
                self._titles.append(item)
                unit.has_content = False
            elif isinstance(item, Bookmark):
                bookmark = item.state
            else:
                unit.has_content = True
                unit.problems.append(Problem(redact(item.where), redact(item.reason), item.failed))
        is_safe = bookmark and WITHHELD not in fingerprint and not _holds_secret(bookmark)
        unit.fingerprint, unit.bookmark = fingerprint, bookmark if is_safe else None
        self._units[unit_id] = unit, whole

    def add(self, session: Session, unit: int = 0) -> None:
        is_full = self._load >= BATCH_CHARACTERS * self._share
        # A session that is being read again is compared with the stored one whole.
        if is_full and not (session.continues and self._is_replacing(session.id)):
            self.flush()
        self._sessions.append((session, unit))
        self._load += _load(session.messages) + 5 * _MESSAGE_CHARACTERS

    def revisit(self, session_id: str) -> None:
        """Applies the current title and redaction rules to a stored session."""
        self._revisited.append(session_id)
        if len(self._revisited) >= _REVISITED_AT_ONCE:
            self.flush()

    def _is_replacing(self, session_id: str) -> bool:
        pending = any(other.id == session_id and not other.continues for other, _ in self._sessions)
        return pending and row_with_id(self.store, session_id) is not None

    def flush(self) -> None:
        try:
            while (self._sessions or self._units or self._revisited) and not self._commit():
                pass
        finally:
            reading = {key: entry for key, entry in self._units.items() if not entry[0].fingerprint}
            held = {key: self._held[key] for key in reading.keys() & self._held.keys()}
            self._reset()
            self._units, self._held, self._share = reading, held, 1

    def _commit(self) -> bool:
        with transaction(self.store, "DEFERRED"):
            revisions, kept_out = self._revisions()
        with ExitStack() as stack:
            added = [block for revision in revisions for block, _ in revision.added]
            staged = self.stage(added, stack)
            with self.data.lock("commit"):
                if self.catalog.generation() < 0 and not block_count(self.store):
                    # To a reader, stored sessions without an index mean damage.
                    self.catalog.commit([])
                with transaction(self.store):
                    is_current = all(still_holds(self.store, revision) for revision in revisions)
                    if not is_current or not all(map(self.catalog.is_staged, staged)):
                        return False
                    self._write(revisions, kept_out)
                # What is stored is safe, and the next catch-up indexes it if this cannot.
                with suppress(OSError):
                    self.adopt(
                        staged, [block for revision in revisions for block in revision.dropped]
                    )
        self.outcomes.update((session_key(name), "forgotten") for name, _, _ in kept_out)
        for revision in revisions:
            if self.outcomes.get(revision.row.key, "unchanged") == "unchanged":
                outcome = "updated" if revision.is_change else "unchanged"
                self.outcomes[revision.row.key] = outcome if revision.base else "new"
        return True

    def _revisions(self) -> tuple[list[Revision], list[_KeptOut]]:
        drafts: dict[str, Draft] = {}
        kept_out = []

        def draft_of(session_id: str) -> Draft:
            return drafts.get(session_id) or Draft(self.store, session_id, self.settings.redact)

        for session, unit in self._sessions:
            draft = draft_of(self._id_here(session, drafts))
            if draft.row.id != session.id:
                self._moved[unit, session.id] = draft.row.id
            if parent_id := self._moved.get((unit, session.parent_id or "")):
                session = replace(session, parent_id=parent_id)
            if self._is_source_of(unit, session, draft):
                self._held.setdefault(unit, set()).add(draft.row.key)
            if any(
                forgotten_incarnation(self.store, name) is not None
                for name in (draft.row.id, session.parent_id)
                if name
            ):
                kept_out.append((draft.row.id, session, unit))
            else:
                draft.absorb(session, unit)
                drafts[draft.row.id] = draft
        for draft in map(draft_of, self._revisited):
            if draft.stored:
                drafts[draft.row.id] = draft
        return [draft.revision() for draft in drafts.values()], kept_out

    def _id_here(self, session: Session, drafts: dict[str, Draft]) -> str:
        """An id that another session has taken gets a suffix. A backup's may have one already."""
        given = session.id.encode(errors="replace").decode()
        if not session.incarnation:
            return given

        def holder(name: str) -> str | None:
            row = drafts[name].row if name in drafts else row_with_id(self.store, name)
            return row.incarnation if row else forgotten_incarnation(self.store, name)

        plain = given.removesuffix(f"-{session.incarnation}")
        suffixed = f"{plain}-{session.incarnation}"
        if holder(suffixed):
            return suffixed
        taken = holder(plain)
        return plain if taken == session.incarnation else suffixed if taken else given

    def _is_source_of(self, unit: int, session: Session, draft: Draft) -> bool:
        """A backup stands in for a source only where it brought a session that had a live one."""
        if not session.original:
            return True
        if session.original.archived or session.source == SAVED:
            return False
        return not draft.stored or units.holds(self.store, unit, draft.row.key)

    def _write(self, revisions: list[Revision], kept_out: list[_KeptOut]) -> None:
        store = self.store
        for revision in revisions:
            write_revision(store, revision)
        for title in self._titles:
            if forgotten_incarnation(store, title.session_id) is None:
                text = redact(title.text) if self.settings.redact else title.text
                store.execute(
                    "REPLACE INTO titles VALUES (?, ?)", (title.session_id, " ".join(text.split()))
                )
        for key, (unit, is_whole) in self._units.items():
            held = self._held.get(key, set())
            units.hold(store, [(key, session) for session in held])
            if is_whole and not any(problem.failed for problem in unit.problems):
                units.release(store, key, "archived", held)
            units.write_unit(store, unit)
        for session_id, session, unit_id in kept_out:
            # A subagent may come after its parent was forgotten, and an undo has to find it.
            store.execute(
                "INSERT OR IGNORE INTO forgotten VALUES (?, ?, ?)",
                (session_id, session.incarnation, session.parent_id),
            )
            store.execute("UPDATE units SET bookmark = NULL WHERE id = ?", (unit_id,))

    def stage(self, blocks: list[Block], stack: ExitStack) -> list[OpenSegment]:
        if "_vocabulary" in vars(self) and len(self._vocabulary) > _MAX_TOKENS_KEPT:
            del self._vocabulary
        return [
            stack.enter_context(self.catalog.staged(invert(group, self._vocabulary)))
            for group in _segment_groups(blocks)
        ]

    def adopt(self, staged: list[OpenSegment], dropped: list[int]) -> None:
        """Commits staged segments to the index. The caller holds the commit lock."""
        if staged or dropped:
            segments, _ = self.catalog.salvage()
            delete_blocks(
                segments,
                dropped + [key for _, arrays in staged for key in arrays.block_ids.tolist()],
            )
            self.catalog.commit(segments + staged)


def _holds_secret(bookmark: bytes) -> bool:
    """A reader's state holds titles as the source has them."""
    state = msgspec.msgpack.decode(bookmark)
    return bool(redact_value(state) != state)


def _segment_groups(blocks: list[Block]) -> Iterator[list[Block]]:
    """Usually one. A single session can be larger than a batch."""
    group: list[Block] = []
    load = 0
    for block in blocks:
        if load > 1.3 * BATCH_CHARACTERS:
            yield group
            group, load = [], 0
        group.append(block)
        load += _load(block.messages)
    if group:
        yield group


def _load(messages: list[Message]) -> int:
    return sum([len(message.content) for message in messages]) + _MESSAGE_CHARACTERS * len(messages)
