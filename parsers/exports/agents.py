"""An agent's own history file, given by path, read by that agent's reader."""

import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from parsers.contract import Layout, Unit
from parsers.exports.containers import File, unpacked_path
from parsers.exports.document import Document
from parsers.exports.report import Report
from parsers.exports.unrecognised import unrecognised
from parsers.problems import read_unit
from parsers.records import Parsed, Problem, Session
from parsers.shapes.json_text import Record
from parsers.shapes.sqlite import read_only, table_names
from parsers.sources.registry import SOURCES

SQLITE_MARK = b"SQLite format 3\0"


def _layouts(forced: str | None) -> list[Layout]:
    return [
        layout
        for source in SOURCES.values()
        if forced in (None, source.name, *source.aliases)
        for layout in source.layouts
    ]


def agent_layout(record: Record, document: Document, forced: str | None) -> Layout | None:
    layouts = [layout for layout in _layouts(forced) if not layout.sessions]
    found = next((each for each in layouts if each.recognises and each.recognises(record)), None)
    if found or not forced:
        return found
    # Some agents keep plain lists of messages, which only the person's word makes theirs.
    name = PurePosixPath(document.file.path.name)
    return next(
        (
            layout
            for layout in layouts
            if not layout.recognises
            and any(name.match(pattern.rpartition("/")[2]) for pattern in layout.patterns)
        ),
        None,
    )


def agent_text_layout(head: str, forced: str | None) -> Layout | None:
    layouts = _layouts(forced)
    return next((one for one in layouts if one.recognises_text and one.recognises_text(head)), None)


def read_agent_file(
    layout: Layout, document: Document, report: Report
) -> Iterator[Session | Problem]:
    # Its reader starts from the top, and reports what it meets.
    report.forget_places()
    return _records(read_unit(layout, Unit(document.file.path, opener=document.open)))


def read_database(file: File, forced: str | None) -> Iterator[Session | Problem]:
    with unpacked_path(file) as path:
        with read_only(path) as database:
            tables = table_names(database)
        for layout in _layouts(forced):
            if not (layout.tables and layout.tables <= tables):
                continue
            try:
                keys = list(layout.sessions(path)) if layout.sessions else [""]
            except sqlite3.OperationalError as error:
                if "no such" in str(error):  # Another program's tables, of the same names.
                    continue
                raise
            size = path.stat().st_size
            for key in keys:
                # SQLite reads the file by itself, so each session counts as an equal share.
                file.count(size // len(keys))
                for item in _records(read_unit(layout, Unit(path, key))):
                    if isinstance(item, Problem):
                        item.where = item.where.replace(str(path), str(file.path))
                    yield item
            return
    raise unrecognised(f"It is a database with the tables {sorted(tables)[:8]}.", forced)


def _records(parsed: Iterable[Parsed]) -> Iterator[Session | Problem]:
    return (item for item in parsed if isinstance(item, Session | Problem))
