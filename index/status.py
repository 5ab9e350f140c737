"""The facts that `status` shows. What cannot be had becomes a fault, and the rest remains."""

import os
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from index.errors import HistoryError
from index.ingest.finders import source_finders
from index.ingest.readings import IMPORTS
from index.service import History
from index.settings import Settings
from index.sight import Condition
from index.source_names import source_label
from index.store import units
from index.store.blocks import damaged_sessions
from index.store.database import Store, fact
from index.store.facts import SHARE_DONE, SILENT_SOURCES, WATCHED_FOLDERS
from index.workspace import Progress
from parsers.discovery import Finder
from parsers.records import Problem
from parsers.shapes.times import iso
from parsers.sources.registry import SOURCES

# Another process's pass is reported, not waited for.
_PATIENCE_SECONDS = 2
_DAMAGED = (
    "is partly damaged in the store; if its source or a backup still has it, `forget` it,"
    " `forget --undo` it, and read that again"
)


class Place(msgspec.Struct):
    path: str
    exists: bool
    files: int


class SourceStatus(msgspec.Struct):
    """`is_silent`: it has files, and none gave a message."""

    name: str
    label: str
    places: list[Place] = []
    sessions: int = 0
    subagents: int = 0
    archived: int = 0
    messages: int = 0
    newest: str | None = None
    is_excluded: bool = False
    is_silent: bool = False


class Skipped(msgspec.Struct):
    source: str
    where: str
    reason: str
    failed: bool


class Status(msgspec.Struct, kw_only=True):
    """`faults` stop every other command. `indexed_share` is set while a long pass is unfinished."""

    data_folder: str
    settings_file: str
    store_bytes: int = 0
    index_bytes: int = 0
    sessions: int = 0
    messages: int = 0
    faults: list[str] = []
    indexed_share: float | None = None
    sources: list[SourceStatus] = []
    skipped: list[Skipped] = []
    watched_folders: list[Place] = []
    hidden_by_settings: int = 0
    withdrawn: list[str] = []
    forgotten: list[str] = []


def gather_status(history: History, progress: Progress | None = None) -> Status:
    data = history.data
    status = Status(data_folder=str(data.path), settings_file=str(data.settings))
    settings = Settings()
    try:
        settings = history.workspace.settings
        try:
            history.catch_up(progress, patience=_PATIENCE_SECONDS)
        except HistoryError as error:
            status.faults.append(str(error))
        with history.snapshot() as (store, sight):
            if store.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it fails SQLite's integrity check")
            _add_stored(status, store, sight)
    except HistoryError as error:
        status.faults = status.faults or [str(error)]
    _add_places(status, history, settings)
    status.store_bytes = _size(data.path.glob(f"{data.store.name}*"))
    status.index_bytes = _size(data.index.rglob("*"))
    return status


def _source(status: Status, name: str) -> SourceStatus:
    """Its entry, which is made when it is first named."""
    for source in status.sources:
        if source.name == name:
            return source
    status.sources.append(SourceStatus(name, source_label(name, {})))
    return status.sources[-1]


def _add_stored(status: Status, store: Store, sight: Condition) -> None:
    counts = store.execute(
        "SELECT source, sum(parent_id IS NULL), sum(parent_id IS NOT NULL),"
        " sum(parent_id IS NULL AND state = 'archived'), sum(size), max(updated_at)"
        f" FROM sessions WHERE {sight.sql} GROUP BY source",
        sight.values,
    )
    for name, *numbers, newest in counts:
        source = _source(status, name)
        source.sessions, source.subagents, source.archived, source.messages = numbers
        source.newest = iso(newest)
        status.sessions += source.sessions
        status.messages += source.messages
    for name in SOURCES.keys() & set(fact(store, SILENT_SOURCES, list[str]) or ()):
        _source(status, name).is_silent = True
    status.indexed_share = fact(store, SHARE_DONE, float)
    status.skipped = [
        Skipped(name, problem.where, problem.reason, problem.failed)
        for name, problem in sorted(units.problems(store), key=lambda pair: not pair[1].failed)
    ]
    status.skipped += [Skipped(*names, _DAMAGED, True) for names in damaged_sessions(store)]
    status.watched_folders = [
        _place(Finder(IMPORTS, Path(folder)))
        for folder in fact(store, WATCHED_FOLDERS, list[str]) or ()
    ]
    (status.hidden_by_settings,) = store.execute(
        f"SELECT count(*) FROM sessions WHERE state != 'withdrawn' AND NOT ({sight.sql})",
        sight.values,
    ).fetchone()
    status.withdrawn = _ids(store, "sessions WHERE state = 'withdrawn'")
    status.forgotten = _ids(store, "forgotten")


def _ids(store: Store, rows: str) -> list[str]:
    return [found for (found,) in store.execute(f"SELECT id FROM {rows} ORDER BY id")]


def _add_places(status: Status, history: History, settings: Settings) -> None:
    for name in (*SOURCES, *settings.exclude_sources):
        _source(status, name).is_excluded = name in settings.exclude_sources
    for finder in source_finders(settings, history.workspace.home):
        _source(status, finder.source.name).places.append(_place(finder))
    order = list(SOURCES)
    status.sources.sort(
        key=lambda each: order.index(each.name) if each.name in order else len(order)
    )


def _place(finder: Finder) -> Place:
    files = sum(not isinstance(found, Problem) for found in finder.files())
    return Place(str(finder.root), os.path.exists(finder.root), files)  # noqa: PTH110 - never raises


def _size(files: Iterable[Path]) -> int:
    total = 0
    for file in files:
        # A running server replaces index files.
        with suppress(OSError):
            total += file.stat().st_size if file.is_file() else 0
    return total
