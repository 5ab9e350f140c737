"""Brings in files that a person names."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, groupby
from pathlib import Path

import msgspec

from index.api.errors import BadRequest
from index.api.hints import command_line
from index.api.results import ImportReport, Progress
from index.ingest.scan.locations import IMPORTS
from index.ingest.sync.passes import merge_segments
from index.ingest.sync.workers import Worker
from index.ingest.write.writer import Writer
from index.redaction.redact import redact
from index.store.database import Store
from index.store.forgotten import with_opening
from index.store.meta import WATCHED_FOLDERS, get_meta, set_meta
from index.store.units import ON_REQUEST, UnitRow, held_keys, versions
from parsers.discovery import real_path
from parsers.exports.importer import read_path
from parsers.exports.registry import format_names
from parsers.records import Problem, Session
from parsers.shapes.pieces import split_huge

_TASK_CHARACTERS = 1 << 20
_WORKER_CHARACTERS = 3 << 20
# Enough to go on parsing while the worker commits a batch.
_CHARACTERS_AHEAD = 30 << 20


class _StoreTask(msgspec.Struct):
    """Sessions that were parsed from one file."""

    unit: UnitRow
    sessions: list[Session]
    size: int

    def run(self, writer: Writer) -> None:
        writer.take(self.unit, self.sessions, whole=False)


def import_paths(
    writer: Writer,
    paths: list[Path],
    format_name: str | None,
    progress: Progress | None,
) -> ImportReport:
    if format_name and format_name not in format_names():
        raise BadRequest(f"Unknown format {format_name!r}. Use one of: {', '.join(format_names())}")
    report = ImportReport()
    reads = 0

    def on_read(done: int, total: int) -> None:
        nonlocal reads
        reads += 1
        if progress:
            progress(done, total)

    def sessions(path: Path) -> Iterator[Session]:
        has_sessions = has_failed = False
        for item in read_path(path, format_name, on_read):
            if isinstance(item, Session):
                has_sessions = True
                yield item
            else:
                has_failed |= item.failed
                report.problems.append(
                    Problem(redact(item.where), redact(item.reason), item.failed)
                )
        if has_failed and not has_sessions:
            report.failed_paths.append(redact(str(path)))

    parsed = (session for path in paths for session in sessions(path.expanduser().absolute()))
    fingerprint = versions(IMPORTS, writer.settings.redact) + ON_REQUEST
    pieces = split_huge(parsed, lambda session: _keeps_its_id(writer.store, session))
    outcomes = _store(writer, _tasks(pieces, fingerprint), lambda: reads)
    report.new, report.updated, report.unchanged = (
        outcomes[name] for name in ("new", "updated", "unchanged")
    )
    undo = command_line("forget", "--undo", "ID")
    for name, reason in (
        ("forgotten", f"you had it forgotten; `{undo}` lets it in"),
        ("excluded", "config.toml excludes it"),
    ):
        if count := outcomes[name]:
            report.skipped += count
            what = "1 conversation" if count == 1 else f"{count} conversations"
            report.problems.append(Problem(what, f"skipped: {reason}"))
    writer.maintenance.reconcile()
    writer.maintenance.finish_erasure()
    # The viewer imports too.
    merge_segments(writer, is_server=True)
    return report


def _keeps_its_id(store: Store, session: Session) -> bool:
    """One that may be known under another id is recognised by all of its text, not by a piece."""
    opening = session.metadata.get("opening")
    if not opening and session.source != "text":
        return True
    unit = UnitRow(IMPORTS.name, _file_at(session.metadata["path"]))
    return not (held_keys(store, unit.id) or (opening and with_opening(store, opening)))


def _tasks(sessions: Iterable[Session], fingerprint: str) -> Iterator[_StoreTask]:
    for file, group in groupby(sessions, lambda session: _file_at(session.metadata["path"])):
        task = None
        for session in group:
            task = task or _StoreTask(UnitRow(IMPORTS.name, file, fingerprint=fingerprint), [], 0)
            task.sessions.append(session)
            task.size += sum([len(message.content) + 100 for message in session.messages]) + 500
            if task.size >= _TASK_CHARACTERS:
                yield task
                task = None
        if task:
            yield task


def _store(writer: Writer, tasks: Iterator[_StoreTask], reads: Callable[[], int]) -> Counter[str]:
    """Once an import turns out to be large, a worker stores while this process goes on parsing.

    What was parsed in one go is stored here, in the memory that the parse has left free.
    """
    size, reads_before, first = 0, 0, None
    for task in tasks:
        is_parsing, reads_before = reads() > reads_before, reads()
        # One writer has to see all the pieces of a session, to compare it with the stored copy.
        if size > _WORKER_CHARACTERS and is_parsing and not task.sessions[0].continues:
            first = task
            break
        task.run(writer)
        size += task.size
    writer.flush()
    if first:
        with Worker(writer.data, writer.settings, is_durable=True) as worker:
            for task in chain([first], tasks):
                worker.run(task, _CHARACTERS_AHEAD // max(task.size, _TASK_CHARACTERS))
            for key, outcome in worker.finish().items():
                writer.record(key, outcome)
    return Counter(writer.outcomes.values())


@lru_cache(maxsize=16)
def _file_at(path: str) -> str:
    """The file on disk: for a member of a ZIP, the ZIP. Its sessions are archived when it goes."""
    return str(
        next((place for place in (Path(path), *Path(path).parents) if place.is_file()), path)
    )


def set_watched(store: Store, folder: Path, is_watched: bool) -> None:
    name = str(real_path(folder.expanduser()))
    with store.writing():
        others = [
            known for known in get_meta(store, WATCHED_FOLDERS, list[str]) or () if known != name
        ]
        set_meta(store, WATCHED_FOLDERS, [*others, name] if is_watched else others)
