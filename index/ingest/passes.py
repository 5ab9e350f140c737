"""A pass: reads what changed in the sources, then makes the index equal to the store."""

from collections.abc import Iterator, Sequence
from time import monotonic
from typing import TypeVar

from index.ingest import upkeep
from index.ingest.survey import Survey
from index.ingest.tasks import Indexing, Merging, Readings, Task
from index.ingest.workers import run_in_workers
from index.ingest.writer import Writer
from index.store import units
from index.store.database import fact, set_fact, transaction
from index.store.facts import ERASURE_PENDING, SHARE_DONE, SILENT_SOURCES
from index.store.sessions import unredacted_ids
from index.workspace import Progress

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


def run_pass(writer: Writer, survey: Survey, progress: Progress | None, verify: bool) -> None:
    """The caller holds the ingest lock."""
    if writer.catalog.generation() < 0:
        # Searches fail while there is no index, and only lack some sessions while it is short.
        upkeep.reconcile(writer)
    store = writer.store
    newest_first = sorted(survey.readings, key=lambda reading: -reading.modified)
    sized = [(reading, reading.size + _FILE_BYTES) for reading in newest_first]
    _run(writer, [Readings(*group) for group in _grouped(sized, _TASK_BYTES)], progress)
    if survey.gone or survey.notes:
        with writer.data.lock("commit"), transaction(store):
            for unit, state in survey.gone:
                units.remove_unit(store, unit, state)
            for unit in survey.notes:
                units.write_unit(store, unit)
    has_new_files = any(reading.is_new for reading in survey.readings)
    were_silent = fact(store, SILENT_SOURCES, list[str])
    if has_new_files or survey.gone or (survey.readings and were_silent):
        set_fact(store, SILENT_SOURCES, units.silent_sources(store) or None)
    _revise_stored(writer)
    missing = [(key, size * _COMPRESSION) for key, size in upkeep.reconcile(writer, verify)]
    _run(writer, [Indexing(*group) for group in _grouped(missing, _INDEXING_BYTES)], progress)
    if missing:
        upkeep.reconcile(writer)
    if fact(store, SHARE_DONE, float) is not None:
        set_fact(store, SHARE_DONE, None)
    upkeep.finish_erasure(writer)
    writer.catalog.sweep(_ABANDONED_SECONDS)
    merge_segments(writer)


def merge_segments(writer: Writer) -> None:
    for parts in upkeep.planned_merges(writer):
        # Merging takes about ten times a segment's size in memory, which a server should not keep.
        size = 10 * sum(entry.size for entry, _ in parts)
        task = Merging([entry.file_name for entry, _ in parts], size)
        if size < _WORKER_BYTES:
            task.run(writer)
        else:
            run_in_workers(writer.data, writer.settings, [task], lambda _: None)


def _revise_stored(writer: Writer) -> None:
    """Titles from other files, and new redaction rules, reach sessions that were not read again."""
    store = writer.store
    renamed = store.execute(
        "SELECT id FROM titles CROSS JOIN sessions ON id = session_id WHERE sessions.title IS "
        "NOT titles.title"
    ).fetchall()
    unredacted = unredacted_ids(store, writer.settings.redact)
    if unredacted:
        set_fact(store, ERASURE_PENDING, "secrets")
    for session_id in [found for (found,) in renamed] + unredacted:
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


def _run(writer: Writer, tasks: Sequence[Task], progress: Progress | None) -> None:
    total = sum(task.size for task in tasks)
    if total < _WORKER_BYTES:
        for task in tasks:
            task.run(writer)
        writer.flush()
        return
    # A pass that will soon be over is not announced, so that readers wait for all of it.
    done, publish_at = 0, monotonic() + (0 if total > _LONG_PASS_BYTES else 2)

    def on_done(size: int) -> None:
        nonlocal done, publish_at
        done += size
        if progress:
            progress(done, total)
        if monotonic() >= publish_at:
            set_fact(writer.store, SHARE_DONE, done / total)
            publish_at = monotonic() + 0.5

    on_done(0)
    run_in_workers(writer.data, writer.settings, tasks, on_done)
