"""A pass: reads what changed in the sources, then makes the index equal to the store."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from time import monotonic
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from index.api.results import Progress
from index.ingest.scan.changes import ChangedUnit, Scan
from index.ingest.scan.deletions import Deletions
from index.ingest.scan.locations import IMPORTS
from index.ingest.sync.workers import Task, run_in_parallel
from index.ingest.write.writer import Writer
from index.store import forgotten, units
from index.store.meta import ERASURE_PENDING, SHARE_DONE, SILENT_SOURCES, get_meta, set_meta
from index.store.sessions import unredacted_ids
from index.store.titles import renamed_ids
from index.store.units import versions
from index.work.keeping import unrecorded_ids
from parsers.contract import Source, Unit
from parsers.discovery import Finder
from parsers.problems import read_unit
from parsers.records import Parsed, Session
from parsers.sources.registry import SOURCES

# Starting a worker takes about as long as this many bytes do.
_WORKER_BYTES = 16 << 20
_TASK_BYTES = 4 << 20
_INDEXING_BYTES = 48 << 20
_LONG_PASS_BYTES = 150 << 20
# What opening a file counts as, and what a stored byte does.
_FILE_BYTES = 4096
_COMPRESSION = 4
_ABANDONED_SECONDS = 600

Item = TypeVar("Item")


class _ReadTask(msgspec.Struct):
    """Enough units to be worth a message to a worker."""

    changed: list[ChangedUnit]
    size: int

    def run(self, writer: Writer) -> None:
        for change in self.changed:
            unit = change.unit
            source = SOURCES.get(unit.source, IMPORTS)
            bookmark = units.stored_bookmark(
                writer.store, unit, versions(source, writer.settings.redact)
            )
            writer.take(unit, _parsed(change, source, bookmark), whole=bookmark is None)


def _parsed(change: ChangedUnit, source: Source, bookmark: bytes | None) -> Iterator[Parsed]:
    path, key = change.unit.path, change.unit.key
    for item in read_unit(source.layouts[change.layout], Unit(Path(path), key, bookmark)):
        if isinstance(item, Session):
            item.metadata.setdefault("path", path)
            item.file_time = item.file_time or change.modified
        yield item


class _IndexTask(msgspec.Struct):
    block_ids: list[int]
    size: int

    def run(self, writer: Writer) -> None:
        writer.indexer.add_stored(self.block_ids)
        writer.indexer.flush()


class _MergeTask(msgspec.Struct):
    segment_names: list[str]
    size: int

    def run(self, writer: Writer) -> None:
        writer.maintenance.merge(self.segment_names)


def run_pass(
    writer: Writer,
    scan: Scan,
    finders: list[Finder],
    progress: Progress | None,
    verify: bool,
    is_server: bool,
) -> None:
    """The caller holds the ingest lock."""
    run = partial(_run, writer, progress=progress, is_server=is_server)
    if writer.catalog.generation() < 0:
        # Searches fail while there is no index, and only lack some sessions while it is short.
        writer.maintenance.reconcile()
    store = writer.store
    forgotten.apply_file(store)
    if unredacted_ids(store, writer.settings.redact):
        set_meta(store, ERASURE_PENDING, "secrets")
    deletions = Deletions(store, scan, finders)
    _read(writer, scan.changed, run)
    if scan.gone or scan.notes or deletions:
        with store.writing():
            for unit in scan.gone:
                units.remove_unit(store, unit)
            for unit in scan.notes:
                units.write_unit(store, unit, writer.settings)
            deletions.withdraw()
    has_new_files = any(change.is_new for change in scan.changed)
    were_silent = get_meta(store, SILENT_SOURCES, list[str])
    if has_new_files or scan.gone or (scan.changed and were_silent):
        set_meta(store, SILENT_SOURCES, units.silent_sources(store) or None)
    _revise_stored(writer)
    missing = [(key, size * _COMPRESSION) for key, size in writer.maintenance.reconcile(verify)]
    run([_IndexTask(*group) for group in _grouped(missing, _INDEXING_BYTES)])
    if missing:
        writer.maintenance.reconcile()
    if get_meta(store, SHARE_DONE, float) is not None:
        set_meta(store, SHARE_DONE, None)
    writer.maintenance.finish_erasure()
    writer.catalog.sweep(_ABANDONED_SECONDS)
    merge_segments(writer, is_server)


def _read(
    writer: Writer, changed: list[ChangedUnit], run: Callable[[Sequence[Task]], None]
) -> None:
    """A subagent is not stored before its parent is known, if that may be an excluded one."""
    waiting = sorted(changed, key=lambda change: -change.modified)
    may_wait = bool(writer.settings.any_exclusion)
    while waiting:
        fresh = [
            replace(each, unit=replace(each.unit, may_wait=may_wait, problems=[]))
            for each in waiting
        ]
        sized = [(change, change.size + _FILE_BYTES) for change in fresh]
        run([_ReadTask(*group) for group in _grouped(sized, _TASK_BYTES)])
        if not may_wait:
            return
        put_off = [
            each for each in waiting if not units.stored_fingerprint(writer.store, each.unit.id)
        ]
        waiting, may_wait = put_off, len(put_off) < len(waiting)


def merge_segments(writer: Writer, is_server: bool) -> None:
    for parts in writer.maintenance.planned_merges():
        # Merging takes about ten times a segment's size in memory, which a server should not keep.
        size = 10 * sum(entry.size for entry, _ in parts)
        task = _MergeTask([entry.file_name for entry, _ in parts], size)
        if size < _WORKER_BYTES:
            task.run(writer)
        else:
            run_in_parallel(writer, [task], lambda _: None, is_server)


def _revise_stored(writer: Writer) -> None:
    """Titles from other files, and new rules, reach sessions that were not read again."""
    store = writer.store
    outdated = unredacted_ids(store, writer.settings.redact) + unrecorded_ids(store)
    for session_id in dict.fromkeys(renamed_ids(store) + outdated):
        writer.revisit(session_id)
    writer.flush()


def _grouped(sized: list[tuple[Item, int]], enough: int) -> Iterator[tuple[list[Item], int]]:
    """Consecutive items, with their size together."""
    group, total = [], 0
    for item, size in sized:
        group.append(item)
        total += size
        if total >= enough:
            yield group, total
            group, total = [], 0
    if group:
        yield group, total


def _run(writer: Writer, tasks: Sequence[Task], progress: Progress | None, is_server: bool) -> None:
    total = sum(task.size for task in tasks)
    if total < _WORKER_BYTES:
        for task in tasks:
            task.run(writer)
        writer.flush()
        return
    # A pass that will soon be over is not announced, so that readers wait for all of it.
    publish_at = monotonic() + (0 if total > _LONG_PASS_BYTES else 2)

    def on_progress(done: int) -> None:
        nonlocal publish_at
        if progress:
            progress(done, total)
        if monotonic() >= publish_at:
            set_meta(writer.store, SHARE_DONE, done / total)
            publish_at = monotonic() + 0.5

    on_progress(0)
    run_in_parallel(writer, tasks, on_progress, is_server)
