"""Writes sessions to the store and the index, in batches, from any process.

The slow work is done without a lock. The commit then checks that nobody changed the same sessions
meanwhile, writes the store, and lets the index follow.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cached_property

import msgspec

from index.data_folder import DataFolder
from index.ingest.batch import Batch
from index.ingest.grown_logs import keep_earlier_id
from index.inverted.catalog import Catalog, OpenSegment, delete_blocks
from index.inverted.documents import Block
from index.inverted.invert import invert
from index.inverted.vocabulary import Vocabulary
from index.redaction.redact import redact, redact_value
from index.settings import Settings
from index.store.blocks import block_count
from index.store.database import Store, transaction
from index.store.sessions import (
    row_with_id,
    session_key,
)
from index.store.units import WITHHELD, UnitRow, withheld_mark
from parsers.records import Bookmark, Message, Parsed, Problem, Session, Title

# Bounds a writer's memory, and keeps a segment's passage numbers within 16 bits.
BATCH_CHARACTERS = 30 << 20
# What a message counts as, beside its text.
_MESSAGE_CHARACTERS = 500
_MAX_TOKENS_KEPT = 300_000
_REVISITED_AT_ONCE = 50


class Writer:
    def __init__(self, data: DataFolder, store: Store, settings: Settings) -> None:
        self.data, self.store, self.settings = data, store, settings
        self.catalog = Catalog(data)
        # What became of each session, by its key.
        self.outcomes: dict[int, str] = {}
        # The first batch is small, so that the newest sessions can be found at once.
        self._share = 0.125
        self._batch, self._load = Batch(store, settings.redact), 0

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary()

    def take(self, unit: UnitRow, parsed: Iterable[Parsed], whole: bool = True) -> None:
        """Everything that a unit's reader yields. `whole`: it does not go on from a bookmark."""
        fingerprint, unit.fingerprint = unit.fingerprint, ""
        unit_id, bookmark, is_first = unit.id, None, True
        for item in parsed:
            self._batch.units[unit_id] = unit, False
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
                self._batch.titles.append(item)
                unit.has_content = False
            elif isinstance(item, Bookmark):
                bookmark = item.state
            else:
                unit.has_content = True
                unit.problems.append(Problem(redact(item.where), redact(item.reason), item.failed))
        is_whole_read = not any(problem.failed for problem in unit.problems)
        is_safe = (
            bookmark
            and is_whole_read
            and WITHHELD not in fingerprint
            and not _holds_secret(bookmark)
        )
        unit.fingerprint, unit.bookmark = fingerprint, bookmark if is_safe else None
        self._batch.units[unit_id] = unit, whole

    def add(self, session: Session, unit: int = 0) -> None:
        is_full = self._load >= BATCH_CHARACTERS * self._share
        # A session that is being read again is compared with the stored one whole.
        if is_full and not (session.continues and self._is_replacing(session.id)):
            self.flush()
        self._batch.sessions.append((session, unit))
        self._load += _load(session.messages) + 5 * _MESSAGE_CHARACTERS

    def revisit(self, session_id: str) -> None:
        """Applies the current title and redaction rules to a stored session."""
        self._batch.revisited.append(session_id)
        if len(self._batch.revisited) >= _REVISITED_AT_ONCE:
            self.flush()

    def _is_replacing(self, session_id: str) -> bool:
        pending = any(
            other.id == session_id and not other.continues for other, _ in self._batch.sessions
        )
        return pending and row_with_id(self.store, session_id) is not None

    def flush(self) -> None:
        try:
            while self._batch and not self._commit(self._batch):
                pass
        finally:
            self._batch = Batch(self.store, self.settings.redact, self._batch)
            self._load, self._share = 0, 1

    def _commit(self, batch: Batch) -> bool:
        with transaction(self.store, "DEFERRED"):
            batch.revise()
        with ExitStack() as stack:
            staged = self.stage(
                [block for each in batch.revisions for block, _ in each.added], stack
            )
            with self.data.lock("commit"):
                if self.catalog.generation() < 0 and not block_count(self.store):
                    # To a reader, stored sessions without an index mean damage.
                    self.catalog.commit([])
                with transaction(self.store):
                    if not batch.is_current() or not all(map(self.catalog.is_staged, staged)):
                        return False
                    batch.write()
                # What is stored is safe, and the next catch-up indexes it if this cannot.
                with suppress(OSError):
                    self.adopt(
                        staged, [block for each in batch.revisions for block in each.dropped]
                    )
        self.outcomes.update((session_key(name), "forgotten") for name, _, _ in batch.kept_out)
        for revision in batch.revisions:
            outcome = "updated" if revision.is_change else "unchanged"
            self.record(revision.row.key, outcome if revision.base else "new")
        return True

    def record(self, session: int, outcome: str) -> None:
        """A session that comes again keeps the first outcome that was a change."""
        if self.outcomes.get(session, "unchanged") == "unchanged":
            self.outcomes[session] = outcome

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
