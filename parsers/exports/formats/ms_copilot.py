"""Microsoft Copilot's activity history, a table with a row for each message, newest first."""

import csv
import io
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from parsers.exports.contract import Format
from parsers.exports.limits import MAX_RECORD_BYTES
from parsers.exports.report import Report
from parsers.exports.speakers import role_of
from parsers.exports.turns import sittings
from parsers.records import Session
from parsers.shapes.messages import said, with_images
from parsers.shapes.times import is_day_first
from parsers.shapes.tree import Node, by_time

if TYPE_CHECKING:
    from parsers.exports.document import Document

# The columns of the title, the time, the text and the author. The last table has only prompts.
_TABLES = (
    ("conversation", "time", "message", "author"),
    ("chatname", "createdat", "messagecontent", "author"),
    ("clientapp", "timestamp", "prompt"),
)
_SEPARATORS = ",;\t|"
_MAX_LINES_ABOVE = 10
_DAYS_TO_1970 = 25_569


class _Header(NamedTuple):
    line: int
    separator: str
    columns: list[int]
    width: int


class _Row(msgspec.Struct, gc=False):
    line: int
    title: str
    time: str
    text: str
    author: str = "Human"


def _header(head: str) -> _Header | None:
    """A spreadsheet may have saved it with another separator, below a title, or rearranged."""
    for number, line in enumerate(re.split(r"\r\n?|\n", head[:8192])[: _MAX_LINES_ABOVE + 1]):
        # This is a transcript that quotes a table.
        if role_of(line.partition(":")[0].strip("#*[] ")):
            break
        for separator in _SEPARATORS:
            names = [re.sub(r"[\W_]", "", name).lower() for name in line.split(separator)]
            for table in _TABLES:
                if set(table) <= set(names):
                    return _Header(number, separator, list(map(names.index, table)), len(names))
    return None


def _read(document: "Document", report: Report) -> Iterator[Session]:
    header = _header(document.head)
    assert header
    chats: defaultdict[str, list[_Row]] = defaultdict(list)
    for row in _rows(document, header, report):
        chats[row.title].append(row)
    day_first = is_day_first(row.time for rows in chats.values() for row in rows)
    has_titles = len(header.columns) == len(_TABLES[0])
    for title in list(chats):
        nodes = _in_order([_node(row, day_first, report) for row in chats.pop(title)])
        report.place = ""
        for run in [nodes] if title and has_titles else sittings(nodes):
            if messages := [message for node in run for message in node.messages]:
                yield Session(
                    source=FORMAT.source,
                    external_id="",
                    title=title if title and has_titles else None,
                    messages=messages,
                    metadata={"grouped_by_time": not (title and has_titles)},
                )


def _rows(document: "Document", header: _Header, report: Report) -> Iterator[_Row]:
    csv.field_size_limit(MAX_RECORD_BYTES)
    with io.TextIOWrapper(document.open(), encoding="utf-8") as file:
        lines = islice(file, header.line + 1, None)
        table = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
        while True:
            line = header.line + table.line_num + 2
            report.place = f"line {line}"
            try:
                cells = [cell.strip() for cell in next(table)]
            except StopIteration:
                return
            except csv.Error:
                report.warn(
                    "skipped: a row's quotation marks do not pair up, or the file is cut short"
                )
                continue
            if len(cells) > max(header.columns) and not any(cells[header.width :]):
                if any(cells) and not _header(header.separator.join(cell[:20] for cell in cells)):
                    title, time, text, *author = (cells[column] for column in header.columns)
                    # Every row is held until the last is read, and these two repeat.
                    yield _Row(line, sys.intern(title), time, text, *map(sys.intern, author))
            elif any(cells):
                report.warn("skipped: a row does not have the columns of the header")


def _node(row: _Row, day_first: bool | None, report: Report) -> Node:
    report.place = f"line {row.line}"
    time, role = _time(row.time, day_first, report), report.role(row.author)
    # A prompt that was only a photo is an empty cell.
    is_image = not row.text and role == "user"
    messages = with_images(said(role, "text", row.text, time, {}), int(is_image), time, {})
    return Node("", None, time, messages)


def _time(cell: str, day_first: bool | None, report: Report) -> float | None:
    """Microsoft writes UTC, without saying so. A spreadsheet may have made it a count of days."""
    if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
        return float(round((float(cell.replace(",", ".")) - _DAYS_TO_1970) * 86_400))
    return report.time(cell, day_first)


def _in_order(nodes: list[Node]) -> list[Node]:
    """The rows reversed, unless a spreadsheet has sorted them oldest first."""
    times = [node.time for node in nodes if node.time]
    if times and times[0] > times[-1]:
        return nodes[::-1]
    return by_time(nodes if len(set(times)) > 1 else nodes[::-1])


FORMAT = Format(
    name="ms_copilot",
    source="ms_copilot",
    label="Microsoft Copilot",
    is_text=lambda head: _header(head) is not None,
    read_text=_read,
)
