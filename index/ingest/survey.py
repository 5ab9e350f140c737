"""Compares the sources with what has been read from them."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from time import thread_time
from typing import NamedTuple

from index.ingest.readings import IMPORTS, Reading, versions
from index.settings import Settings
from index.store.database import Store, fact, key_of
from index.store.facts import WATCHED_FOLDERS
from index.store.sessions import State
from index.store.units import WITHHELD, UnitRow, withheld_mark
from parsers.contract import Home, Source
from parsers.discovery import Finder, companions, fingerprint
from parsers.reading import unreadable
from parsers.records import Problem
from parsers.sources.registry import SOURCES

_DATABASE_SESSION_BYTES = 30_000
# An export is packed, and nearly all of it is text, where a transcript is mostly envelope.
_EXPORT_WEIGHT = 10
# Tools write a file for a chat in which nothing was ever said.
_LARGEST_EMPTY_BYTES = 64 << 10


def finders(store: Store, settings: Settings, home: Home) -> list[Finder]:
    """One for each folder that is looked in, whether or not it exists."""
    watched = fact(store, WATCHED_FOLDERS, list[str]) or ()
    return source_finders(settings, home) + [Finder(IMPORTS, Path(root)) for root in watched]


def source_finders(settings: Settings, home: Home) -> list[Finder]:
    found = []
    for source in SOURCES.values():
        if source.name not in settings.exclude_sources:
            roots = list(source.roots(home))
            for folder in settings.roots.get(source.name, ()):
                roots += _further_roots(source, Path(folder).expanduser(), roots[:1])
            found += [
                Finder(source, root) for root in dict.fromkeys(root.resolve() for root in roots)
            ]
    return found


def _further_roots(source: Source, folder: Path, usual: list[Path]) -> list[Path]:
    """People name a copy of the whole home, of the program's folder, or of its history folder."""
    within = [*source.roots(Home(folder)), *(folder / root.name for root in usual)]
    return [root for root in within if root.exists()] or [folder]


class SeenFile(NamedTuple):
    finder: Finder
    layout: int
    modified: float
    companions: list[Path]
    fingerprint: str


class Survey:
    """What to read, what is gone, and notes to write once the reading is done."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self._withheld = withheld_mark(settings)
        self.readings: list[Reading] = []
        self.gone: list[tuple[UnitRow, State]] = []
        self.notes: list[UnitRow] = []
        # The processor time that a survey of everything took.
        self.seconds: float | None = None
        # By source and path.
        self.files: dict[tuple[str, str], SeenFile] = {}

    @property
    def is_empty(self) -> bool:
        return not (self.readings or self.gone or self.notes)

    def _known(self, condition: str, *values: bytes) -> dict[tuple[str, str], dict[str, str]]:
        known: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        rows = self._store.execute(
            f"SELECT source, path, key, fingerprint, failed FROM units WHERE {condition}", values
        )
        for source, path, key, stamp, failed in rows:
            # A lock or a permission can pass without the file changing.
            retry = failed and source != IMPORTS.name
            known[source, os.fsdecode(path)][key] = (
                "" if retry else stamp.removesuffix(self._withheld)
            )
        return known

    def everything(self, finders: Iterable[Finder]) -> None:
        started = thread_time()
        known = self._known("TRUE")
        for finder in finders:
            name = finder.source.name
            for found in finder.files():
                if isinstance(found, Problem):
                    known.pop((name, found.where), None)
                    self.notes.append(UnitRow(name, found.where, problems=[found]))
                elif (name, found[1]) not in self.files:
                    self._compare(finder, *found, known.pop((name, found[1]), {}))
        # Another client may name other roots, so a file that was not looked for may still be there.
        for (name, path), stamps in known.items():
            is_stale_note = stamps == {"": ""} and not Path(path).is_file()
            if is_stale_note or not os.path.exists(path):  # noqa: PTH110 - never raises
                self._lose(name, path, stamps, "archived")
        self.seconds = thread_time() - started

    def some(self, files: Iterable[tuple[Finder, int, str]]) -> None:
        for finder, layout, path in files:
            if (key := (finder.source.name, path)) not in self.files:
                self._compare(
                    finder, layout, path, self._known("path = ?", os.fsencode(path)).get(key, {})
                )

    def _lose(self, source: str, path: str, keys: Iterable[str], state: State) -> None:
        self.gone += [(UnitRow(source, path, key), state) for key in keys]

    def _compare(self, finder: Finder, number: int, path: str, known: dict[str, str]) -> None:
        source = finder.source
        layout = source.layouts[number]
        try:
            status = os.stat(path)
        except OSError:
            self._lose(source.name, path, known, "archived")
            return
        beside = companions(layout, path)
        seen = SeenFile(finder, number, status.st_mtime, beside, fingerprint(status, beside))
        self.files[source.name, path] = seen
        prefix = versions(source, self._settings.redact)
        stamp = prefix + seen.fingerprint
        if known.get("") == stamp and all(
            value and WITHHELD not in value for value in known.values()
        ):
            return
        unit = UnitRow(source.name, path, "", stamp)
        if not layout.sessions:
            unit.has_content = status.st_size > _LARGEST_EMPTY_BYTES
            size = status.st_size * (_EXPORT_WEIGHT if source is IMPORTS else 1)
            self.readings.append(
                Reading(
                    unit, number, max(size - _size_in(known.get("")), 1), status.st_mtime, not known
                )
            )
            return
        self.notes.append(unit)
        before = known.pop("", "")
        try:
            # Hashed, since a source may put a title in them.
            stamps = layout.sessions(Path(path)).items()
            current = {
                key: f"{prefix}{key_of(value.encode(errors='replace')):x}" for key, value in stamps
            }
        except Exception as error:  # No format here is a stable interface.
            unit.problems.append(unreadable(path, error))
            self._lose(source.name, path, known, "archived")
            return
        changed = [key for key in reversed(current) if current[key] != known.get(key)]
        for key in changed:
            row = UnitRow(source.name, path, key, current[key])
            self.readings.append(
                Reading(row, number, _DATABASE_SESSION_BYTES, status.st_mtime, key not in known)
            )
        # A person deletes a few sessions. A reinstall or a restore takes most, or the file itself.
        missing = known.keys() - current.keys()
        is_same_file = before.partition(":")[0] == stamp.partition(":")[0]
        was_deleted = is_same_file and len(missing) <= len(current) - len(changed)
        self._lose(source.name, path, missing, "withdrawn" if was_deleted else "archived")


def _size_in(stamp: str | None) -> int:
    """The file's size when it was last read; usually only the rest has to be."""
    return int(stamp.split(":")[1]) if stamp and ":" in stamp else 0
