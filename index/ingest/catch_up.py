"""A pass: reads what changed in the sources, then makes the index equal to the store."""

from collections.abc import Iterator, Sequence
from time import monotonic

from index.ingest import upkeep
from index.ingest.survey import Survey
from index.ingest.tasks import Indexing, Merging, Reading, Readings, Task
from index.ingest.workers import run_in_workers
from index.ingest.writer import BATCH_CHARACTERS, Writer
from index.redaction import rules
from index.store import units
from index.store.database import fact, set_fact, transaction
from index.store.facts import ERASURE_PENDING, SHARE_DONE, SILENT_SOURCES
from index.workspace import Progress, Workspace
from parsers.discovery import Finder

# Starting a worker takes about as long as this many bytes do.
_WORKER_BYTES = 16 << 20
_TASK_BYTES = 4 << 20
_ABANDONED_SECONDS = 600


def run_pass(
    workspace: Workspace,
    finders: list[Finder],
    changed: list[tuple[Finder, int, str]] | None = None,
    progress: Progress | None = None,
    verify: bool = False,
    patience: float = -1,
) -> Survey:
    """Looks at everything, or only at the `changed` files. `verify` checks each index file whole.

    Raises TimeoutError if another process's pass outlasts `patience`.
    """
    with workspace.data.lock("ingest").acquire(patience, poll_interval=0.02):
        survey = Survey(workspace.store, workspace.settings)
        if changed is None:
            survey.everything(finders)
        else:
            survey.some(changed)
        if changed is None or not survey.is_empty:
            _catch_up(workspace.writer(), survey, progress, verify)
    return survey


def _catch_up(writer: Writer, survey: Survey, progress: Progress | None, verify: bool) -> None:
    store = writer.store
    newest_first = sorted(survey.readings, key=lambda reading: -reading.modified)
    _run(writer, list(_grouped(newest_first)), progress)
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
    batches = upkeep.reconcile(writer, verify)
    _run(
        writer,
        [Indexing(ids, BATCH_CHARACTERS if len(ids) > 50 else len(ids)) for ids in batches],
        progress,
    )
    if fact(store, SHARE_DONE, float) is not None:
        set_fact(store, SHARE_DONE, None)
    upkeep.finish_erasure(writer)
    writer.catalog.sweep(_ABANDONED_SECONDS)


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
        "SELECT id FROM titles CROSS JOIN sessions ON id = session_id WHERE sessions.title IS NOT titles.title"
    ).fetchall()
    unredacted = store.execute(
        "SELECT id FROM sessions WHERE redactor < ?",
        (rules.VERSION if writer.settings.redact else 0,),
    ).fetchall()
    if unredacted:
        set_fact(store, ERASURE_PENDING, "secrets")
    for (session_id,) in renamed + unredacted:
        writer.revisit(session_id)
    writer.flush()


def _grouped(readings: list[Reading]) -> Iterator[Readings]:
    group = Readings([], 0)
    for reading in readings:
        group.readings.append(reading)
        group.size += reading.size + 4096
        if group.size >= _TASK_BYTES:
            yield group
            group = Readings([], 0)
    if group.readings:
        yield group


def _run(writer: Writer, tasks: Sequence[Task], progress: Progress | None) -> None:
    total = sum(task.size for task in tasks)
    if total < _WORKER_BYTES:
        for task in tasks:
            task.run(writer)
        writer.flush()
        return
    done, published = 0, 0.0

    def on_done(size: int) -> None:
        nonlocal done, published
        done += size
        if progress:
            progress(done, total)
        if monotonic() > published + 0.5:
            set_fact(writer.store, SHARE_DONE, done / total)
            published = monotonic()

    on_done(0)
    run_in_workers(writer.data, writer.settings, tasks, on_done)
