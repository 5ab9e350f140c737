"""Where an export goes: the file that `--out` names, or standard output."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from index.errors import HistoryError
from index.ingest.survey import finders
from index.workspace import Workspace
from mcp_server.whole_file import write_whole


def check_destination(out: Path, workspace: Workspace) -> None:
    """Refuses any place that history is read from or kept in."""
    # An excluded source is still somebody's history.
    settings = replace(workspace.settings, exclude_sources=())
    places = {
        finder.root: "where history is read from"
        for finder in finders(workspace.store, settings, workspace.home)
    }
    places[workspace.data.path.resolve()] = "in the data folder"
    target = Path(os.path.realpath(out))
    if out.exists():
        for (path,) in workspace.store.execute("SELECT DISTINCT path FROM units"):
            places.setdefault(Path(os.fsdecode(path)), "a file that history was read from")
    for place, what in places.items():
        if any(_is_same(place, folder) for folder in (target, *target.parents)):
            raise HistoryError(f"Nothing was written: {out} is {what}. Give --out another path.")


def _is_same(one: Path, other: Path) -> bool:
    """Names can differ, as they do in letter case on macOS."""
    with suppress(OSError):
        return one.samefile(other)
    return one == other


def write_to_file(out: Path, pieces: Iterable[bytes]) -> None:
    try:
        if out.exists() and not out.is_file():
            # A pipe or a device cannot be replaced, and a folder fails here.
            with out.open("wb") as stream:
                stream.writelines(pieces)
        else:
            write_whole(Path(os.path.realpath(out)), pieces)
    except OSError as error:
        raise HistoryError(f"Cannot write {out}: {error.strerror}.") from None


def write_to_stdout(pieces: Iterable[bytes]) -> None:
    try:
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.buffer.flush()
    except OSError as error:
        # What is still buffered would fail again as Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise HistoryError(f"Cannot write the export: {error.strerror}.") from None
