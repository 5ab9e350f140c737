"""Finds a source's files below a root, and tells cheaply whether they changed."""

import os
import re
from collections.abc import Iterator
from fnmatch import translate
from functools import cached_property
from pathlib import Path

from parsers.contract import Layout, Source
from parsers.records import Problem

_State = tuple[int, tuple[re.Pattern[str] | None, ...]]


class Finder:
    """Matches all of a source's patterns in one walk, entering only folders that can match."""

    def __init__(self, source: Source, root: Path) -> None:
        self.source, self.root = source, root

    @cached_property
    def _start(self) -> list[_State]:
        return [
            (number, tuple(_compile(part) for part in pattern.split("/")))
            for number, layout in enumerate(self.source.layouts)
            for pattern in layout.patterns
        ]

    def files(self, below: Path | None = None) -> Iterator[tuple[int, str] | Problem]:
        """Each history file's path, with the number of its layout."""
        if not os.access(self.root, os.F_OK):
            return
        if os.path.isfile(self.root):  # noqa: PTH113 - never raises
            yield self._root_layout(), str(self.root)
        pending = [(str(below or self.root), self._follow(below)[1] if below else self._start)]
        while pending:
            folder, states = pending.pop()
            try:
                with os.scandir(folder) as listing:
                    entries = list(listing)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                yield Problem(folder, f"cannot be listed ({error.strerror})", failed=True)
                continue
            for_files = [state for state in states if len(state[1]) == 1 + (state[1][0] is None)]
            for entry in entries:
                layout, deeper = _step(for_files if entry.is_file() else states, entry.name)
                if entry.is_symlink():
                    # A link within the root leads to files that the walk finds anyway.
                    wanted = layout is not None or (deeper and entry.is_dir())
                    if wanted and not is_inside(Path(entry.path), self.root):
                        reason = "is a link out of its source; name its target under [roots]"
                        yield Problem(entry.path, reason)
                elif layout is not None and entry.is_file():
                    yield layout, entry.path
                elif deeper and entry.is_dir():
                    pending.append((entry.path, deeper))

    def layout_of(self, path: Path) -> int | None:
        """The number of the layout that `files` would give this path."""
        if path == self.root and path.is_file():
            return self._root_layout()
        return self._follow(path)[0]

    def may_hold_files(self, folder: Path) -> bool:
        return bool(self._follow(folder)[1])

    def _follow(self, path: Path) -> tuple[int | None, list[_State]]:
        layout, states = None, self._start
        within = path.relative_to(self.root)
        if path.resolve() != self.root.resolve() / within:
            return None, []
        for name in within.parts:
            layout, states = _step(states, name)
        return layout, states

    def _root_layout(self) -> int:
        """A root that is a file has the layout of its name, else the source's first."""
        return _step(self._start, self.root.name)[0] or 0


def _compile(part: str) -> re.Pattern[str] | None:
    return None if part == "**" else re.compile(translate(part), re.IGNORECASE)


def _step(states: list[_State], name: str) -> tuple[int | None, list[_State]]:
    """The first layout that `name` completes, and the patterns still open below it."""
    complete, deeper = None, []
    for layout, parts in states:
        if parts[0] is None:
            deeper.append((layout, parts))
            parts = parts[1:]
        if parts[0] is not None and parts[0].match(name):
            if len(parts) > 1:
                deeper.append((layout, parts[1:]))
            elif complete is None:
                complete = layout
    return complete, deeper


def is_inside(path: Path, folder: Path) -> bool:
    """Whether `path` is in `folder` once links are followed."""
    return path.resolve().is_relative_to(folder.resolve())


def companions(layout: Layout, path: str) -> list[Path]:
    """The other files whose change is a change of this one: sidecars, or a write-ahead log."""
    found = list(layout.sidecars(Path(path))) if layout.sidecars else []
    return [*found, Path(f"{path}-wal")] if layout.sessions else found


def fingerprint(status: os.stat_result, companions: list[Path]) -> str:
    stamps = [_stamp(status)]
    for companion in companions:
        try:
            stamps.append(_stamp(companion.stat()))
        except OSError:
            stamps.append("-")
    return " ".join(stamps)


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}"
