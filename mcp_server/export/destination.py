"""Where an export goes: the file that `--out` names, or standard output."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from index.api.errors import HistoryError
from index.service import History
from mcp_server.whole_file import write_whole
from parsers.discovery import real_path


def check_destination(out: Path, history: History) -> None:
    """Refuses any place that history is read from or kept in."""
    places = dict.fromkeys(history.source_paths(), "where history is read from")
    places[str(real_path(history.data.path))] = "in the data folder"
    target = real_path(out)
    target_and_above = (target, *target.parents)
    existing = [path.stat() for path in target_and_above if os.access(path, os.F_OK)]
    for place, what in places.items():
        try:
            # One file can have several names, as it does in each letter case on macOS.
            status = os.stat(place)
            holds_target = any(os.path.samestat(status, each) for each in existing)
        except OSError:
            holds_target = Path(place) in target_and_above
        if holds_target:
            raise HistoryError(f"Nothing was written: {out} is {what}. Give --out another path.")


def write_to_file(out: Path, pieces: Iterable[bytes]) -> None:
    try:
        if out.exists() and not out.is_file():
            # A pipe or a device cannot be replaced, and a folder fails here.
            with out.open("wb") as stream:
                stream.writelines(pieces)
        else:
            write_whole(real_path(out), pieces)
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
