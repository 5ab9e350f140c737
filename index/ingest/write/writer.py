"""Writes sessions to the store, in batches, from any process, and lets the index follow.

The slow work is done without a lock. The commit then checks that nobody changed the same sessions
meanwhile.
"""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

import msgspec
from msgspec.structs import replace

from index.config.data_folder import DataFolder
from index.config.settings import Settings
from index.ingest.indexing.index_maintenance import IndexMaintenance
from index.ingest.indexing.indexer import Indexer
from index.ingest.write.batch import Batch
from index.ingest.write.identity import recognise
from index.inverted.catalog import Catalog
from index.redaction.redact import redact, redact_value
from index.store.blocks import block_count
from index.store.damage import record_damage
from index.store.database import Store
from index.store.forgotten import apply_file
from index.store.meta import UNINDEXED_SINCE, set_meta
from index.store.sessions import row_with_id, session_key
from index.store.units import IMPORTED, UnitRow, holds, stored_fingerprint, versions_in
from index.store.workspace import Workspace
from parsers.records import Bookmark, Parsed, Problem, Session, Title

# Bounds a writer's memory, and how long it holds the commit lock.
_BATCH_CHARACTERS = 3 << 20
# What a message and a session count as, beside their text.
_MESSAGE_CHARACTERS = 500
_SESSION_CHARACTERS = 2500
_REVISITED_AT_ONCE = 50


class Writer:
    def __init__(self, data: DataFolder, store: Store, settings: Settings) -> None:
        self.data, self.store, self.settings = data, store, settings
        self.catalog = Catalog(data)
        self.maintenance = IndexMaintenance(store, self.catalog)
        # What became of each session, by its key.
        self.outcomes: dict[int, str] = {}
        self._misread: dict[int, bool] = {}
        self._batch, self._load = Batch(store, settings), 0

    @classmethod
    def of(cls, workspace: Workspace) -> "Writer":
        return cls(workspace.data, workspace.store, workspace.settings)

    @cached_property
    def indexer(self) -> Indexer:
        return Indexer(self.store, self.catalog)

    def take(self, unit: UnitRow, parsed: Iterable[Parsed], whole: bool = True) -> None:
        """Everything that a unit's reader yields. `whole`: it does not go on from a bookmark."""
        fingerprint, unit.fingerprint = unit.fingerprint, ""
        unit_id, bookmark = unit.id, None
        unit.reader = f"{unit.source} {versions_in(fingerprint)}"
        was_misread = unit.source == IMPORTED and self._was_misread(unit_id, fingerprint)
        for item in parsed:
            self._batch.units[unit_id] = unit, False
            if isinstance(item, Session):
                recognise(self.store, unit, item, was_misread)
                if not unit.only_mends or self._was_given(unit_id, item):
                    self.add(item, unit_id)
            elif isinstance(item, Title):
                self._batch.titles.append(item)
                unit.has_content = False
            elif isinstance(item, Bookmark):
                bookmark = item.state
            elif not unit.only_mends:
                unit.has_content = True
                unit.problems.append(Problem(redact(item.where), redact(item.reason), item.failed))
        is_whole_read = not any(problem.failed for problem in unit.problems)
        unit.is_unchanged &= is_whole_read
        is_safe = bookmark and is_whole_read and not _holds_secret(bookmark)
        unit.fingerprint, unit.bookmark = fingerprint, bookmark if is_safe else None
        self._batch.units[unit_id] = unit, whole and not unit.only_mends

    def _was_given(self, unit: int, session: Session) -> bool:
        ids = session.id, f"{session.id}-{session.incarnation}", session.former_id
        return any(holds(self.store, unit, session_key(name)) for name in ids)

    def _was_misread(self, unit: int, fingerprint: str) -> bool:
        """Whether another version of the reader read it last. It is asked once, before a commit."""
        if unit not in self._misread:
            stored = stored_fingerprint(self.store, unit)
            self._misread[unit] = bool(stored) and versions_in(stored or "") != versions_in(
                fingerprint
            )
        return self._misread[unit]

    def add(self, session: Session, unit: int = 0) -> None:
        if not (session.continues and self._joins_pending(session)):
            if self._load >= _BATCH_CHARACTERS:
                self._store_batch()
            self._batch.sessions.append((session, unit))
        self._load += _SESSION_CHARACTERS
        self._load += sum([len(m.content) + _MESSAGE_CHARACTERS for m in session.messages])

    def revisit(self, session_id: str) -> None:
        """Applies the current title, and the rules for secrets and work, to a stored session."""
        self._batch.revisited.append(session_id)
        if len(self._batch.revisited) >= _REVISITED_AT_ONCE:
            self._store_batch()

    def _joins_pending(self, piece: Session) -> bool:
        """A session that is being read again is compared with the stored one whole."""
        pending = self._batch.sessions
        for place, (start, unit) in enumerate(pending):
            if start.id == piece.id and not start.continues and row_with_id(self.store, piece.id):
                start.messages += piece.messages
                pending[place] = replace(piece, messages=start.messages, continues=False), unit
                return True
        return False

    def flush(self) -> None:
        self._store_batch(is_last=True)
        if "indexer" in vars(self):
            with self._indexing():
                self.indexer.flush()
        if self.store.damage_met:
            record_damage(self.store)

    def _store_batch(self, is_last: bool = False) -> None:
        batch = self._batch
        try:
            while batch and not self._commit(batch, is_last):
                pass
        finally:
            self._batch, self._load = Batch(self.store, self.settings, batch), 0
        with self._indexing():
            for revision in batch.revisions:
                self.indexer.drop(revision.dropped)
                self.indexer.add(block for block, _ in revision.added)

    @contextmanager
    def _indexing(self) -> Iterator[None]:
        """What is stored is safe. If it cannot be indexed, a pass tries again and says why not."""
        try:
            yield
        except OSError:
            with suppress(sqlite3.OperationalError):
                set_meta(self.store, UNINDEXED_SINCE, 0.0)

    def _commit(self, batch: Batch, is_last: bool) -> bool:
        apply_file(self.store)
        with self.store.reading():
            batch.revise()
        with self.store.locked():
            if self.catalog.generation() < 0 and not block_count(self.store):
                # To a reader, stored sessions without an index mean damage.
                self.catalog.commit([])
            with self.store.writing():
                if not batch.is_current():
                    return False
                batch.write()
                if not is_last:
                    set_meta(self.store, UNINDEXED_SINCE, time.time())
        self.outcomes.update((session_key(name), "forgotten") for name, _, _ in batch.kept_out)
        self.outcomes.update((session_key(name), "excluded") for name in batch.admission.excluded)
        for revision in batch.revisions:
            outcome = "updated" if revision.is_change else "unchanged"
            self.record(revision.row.key, outcome if revision.base else "new")
        return True

    def record(self, session: int, outcome: str) -> None:
        """A session that comes again keeps the first outcome that was a change."""
        if self.outcomes.get(session, "unchanged") == "unchanged":
            self.outcomes[session] = outcome


def _holds_secret(bookmark: bytes) -> bool:
    """A reader's state holds titles as the source has them."""
    state = msgspec.msgpack.decode(bookmark)
    return bool(redact_value(state) != state)
