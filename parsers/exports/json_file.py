"""Tells which format a file's JSON records are in, and reads them as that."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from typing import Any

from parsers.exports.agents import agent_layout, read_agent_file
from parsers.exports.contract import Format
from parsers.exports.document import Document
from parsers.exports.formats.claude_parts import manifest_parts
from parsers.exports.json_chunks import mended_chunks
from parsers.exports.json_records import JsonRecords
from parsers.exports.registry import FORMATS
from parsers.exports.report import Refused, Report
from parsers.exports.salvage import Damage
from parsers.exports.unrecognised import unrecognised_json
from parsers.records import Problem, Session
from parsers.shapes.json_text import Record, as_dict, as_list
from parsers.shapes.pieces import set_aside
from parsers.shapes.times import is_day_first

# Agents' transcripts open with bookkeeping, and activity logs with other products.
_RECORDS_TRIED = 500
_PIECES_TRIED = 20_000


class Manifest(Refused):
    """A file that names the archives of an export."""

    def __init__(self, names: list[str]) -> None:
        super().__init__(
            "is the manifest of a Claude export and holds no chats; download the ZIP files that"
            " it links to while signed in, put them beside it, and import it again"
        )
        self.names = names


class JsonFile:
    def __init__(self, document: Document, start: int, report: Report, forced: str | None) -> None:
        self._document, self._report, self._forced = document, report, forced
        self._reader = JsonRecords(document, start)
        self._formats = [each for each in FORMATS.values() if forced in (None, each.name)]
        self._damage: list[Damage] = []
        # After damage, a value may be only a piece of a record.
        self._is_broken = False
        # That of the first whole conversation.
        self._format: Format | None = None
        report.is_day_first = cache(lambda: is_day_first(_numeric_dates(document)))

    def read(self) -> Iterator[Session | Problem]:
        records = self._records()
        tried: list[tuple[str, Any]] = []
        found = None
        for place, value in records:
            tried.append((place, value))
            record = as_dict(value)
            if not self._is_broken and (
                layout := agent_layout(record, self._document, self._forced)
            ):
                yield from read_agent_file(layout, self._document, self._report)
                return
            if names := manifest_parts(record):
                raise Manifest(names)
            if whole := self._format_of(record):
                self._format = whole
                yield from self._conversations(whole, self._placed(chain(tried, records)))
                return
            # The pieces of a broken conversation look like a list of messages.
            if not self._is_broken or ("role" in record and self._reader.is_array):
                found = found or next((f for f in self._formats if f.is_entry(record)), None)
            if len(tried) >= (_PIECES_TRIED if self._is_broken else 1 if found else _RECORDS_TRIED):
                break
        rest = self._placed(chain(tried, records))
        if found:
            yield from self._gathered(found, rest)
        elif limit := next((damage for damage in self._damage if damage.is_limit), None):
            raise Refused(limit.reason.removeprefix("skipped: "))
        elif tried or self._damage or not self._reader.is_array:
            values = [value for _, value in tried]
            raise unrecognised_json(values, self._reader.is_array, self._damage, self._forced)

    def _records(self) -> Iterator[tuple[str, Any]]:
        """Each record with its place. Pieces of a broken one have none."""
        number = 0
        for value in self._reader:
            if isinstance(value, Damage):
                self._take_damage(value, number)
                continue
            # ShareGPT has a wrapper's key, and asking every format about its turns is slow.
            is_bare = self._format and self._format.is_conversation(as_dict(value))
            for record in [value] if is_bare else _unwrapped(value, self._formats):
                number += not self._is_broken
                line = self._reader.line
                place = f"line {line}" if line else f"record {number}"
                yield "" if self._is_broken else place, record

    def _take_damage(self, damage: Damage, after: int) -> None:
        is_located = after and not (self._reader.by_line or self._is_broken)
        self._report.place = f"line {damage.line}"
        self._report.place += f", after record {after}" if is_located else ""
        if damage.reason not in (known.reason for known in self._damage):
            self._damage.append(damage)
        self._report.warn(damage.reason)
        self._is_broken |= damage.loses_place

    def _placed(self, records: Iterable[tuple[str, Any]]) -> Iterator[Record]:
        for place, record in records:
            self._report.place = place
            yield as_dict(record)
        self._report.place = ""

    def _format_of(self, record: Record) -> Format | None:
        return next((each for each in self._formats if each.is_conversation(record)), None)

    def _as_filed(self, found: Format) -> Format:
        suffix = self._document.file.path.suffix.lower()
        has_lines = self._reader.by_line or suffix in (".jsonl", ".ndjson")
        return found.by_line if found.by_line and has_lines and not self._forced else found

    def _conversations(self, first: Format, records: Iterable[Record]) -> Iterator[Session]:
        for record in records:
            found = self._format_of(record)
            if not self._report.place and found is not first:
                continue
            if found is None or found.read is None:
                self._report.warn(f"skipped: it has no message list in the {first.label} format")
                continue
            try:
                session = found.read(record, self._report)
            except Refused as refusal:
                self._report.warn(f"skipped: {refusal}")
            except (TypeError, ValueError, LookupError, AttributeError, RecursionError) as error:
                self._report.warn(f"skipped: its structure is unexpected ({type(error).__name__})")
            else:
                # The generators that passed the record on still refer to it.
                record.clear()
                yield _filed(session, self._as_filed(found))

    def _gathered(self, found: Format, records: Iterable[Record]) -> Iterator[Session]:
        entries = (record for record in records if self._report.place or found.is_entry(record))
        for session in set_aside(found.gather(entries, self._report)) if found.gather else ():
            yield _filed(session, self._as_filed(found))


def _numeric_dates(document: Document) -> Iterator[str]:
    """Those that are the value of a field for a time, anywhere in the file."""
    field = rb'(?i)(?:time|stamp|date|dated|created|at|ts)"\s*:\s*"(\d\d?[/-]\d\d?[/-]\d{2,4})'
    for chunk in mended_chunks(document):
        yield from map(bytes.decode, re.findall(field, chunk))


def _filed(session: Session, found: Format) -> Session:
    if found.source:
        session.source, session.id = found.source, f"{found.source}_{session.external_id}"
    return session


def _unwrapped(value: Any, formats: list[Format]) -> list[Any]:
    """The conversations in a wrapper; a bare list of messages as one; else the value itself."""
    if isinstance(value, list):
        lists = [value]
    elif isinstance(value, dict):
        lists = [
            value[key] for key in ("conversations", "chats", "sessions", "data") if key in value
        ]
    else:
        return [value]
    for items in map(as_list, lists):
        if any(f.is_conversation(as_dict(item)) for item in items[:20] for f in formats):
            return items
    return [{"messages": value} if isinstance(value, list) else value]
