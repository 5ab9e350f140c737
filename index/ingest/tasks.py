"""The pieces of work in a pass. Each runs the same in this process and in a worker."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from index.ingest import upkeep
from index.ingest.writer import Writer
from index.redaction import rules
from index.store import units
from index.store.units import UnitRow
from parsers.contract import Layout, Source, Unit
from parsers.reading import read_unit
from parsers.records import Parsed, Session
from parsers.sources.registry import SOURCES


def _read_export(unit: Unit) -> Iterator[Parsed]:
    from parsers.exports.importer import read_path

    return read_path(unit.path)


# Files that were imported, and folders that are followed for more.
IMPORTS = Source(
    name="import",
    label="Imports",
    roots=lambda _: (),
    layouts=(
        Layout(
            tuple(f"**/*.{ending}" for ending in ("zip", "json", "jsonl", "md", "txt")),
            _read_export,
        ),
    ),
)


def versions(source: Source, redacts: bool) -> str:
    """Starts each fingerprint, so that a new parser or redactor reads everything again."""
    return f"{source.version}.{rules.VERSION if redacts else 0} "


class Reading(msgspec.Struct):
    """A unit that has changed. `size` is roughly the bytes to read."""

    unit: UnitRow
    layout: int
    size: int
    modified: float
    is_new: bool

    def run(self, writer: Writer) -> None:
        unit = self.unit
        source = SOURCES.get(unit.source, IMPORTS)
        bookmark = units.stored_bookmark(
            writer.store, unit, versions(source, writer.settings.redact)
        )
        parsed = read_unit(source.layouts[self.layout], Unit(Path(unit.path), unit.key, bookmark))
        writer.take(unit, map(self._placed, parsed), whole=bookmark is None)

    def _placed(self, item: Parsed) -> Parsed:
        if isinstance(item, Session):
            item.metadata.setdefault("path", self.unit.path)
            item.file_time = item.file_time or self.modified
        return item


class Readings(msgspec.Struct):
    """Enough readings to be worth a message to a worker."""

    readings: list[Reading]
    size: int

    def run(self, writer: Writer) -> None:
        for reading in self.readings:
            reading.run(writer)


class Indexing(msgspec.Struct):
    block_ids: list[int]
    size: int

    def run(self, writer: Writer) -> None:
        upkeep.index_blocks(writer, self.block_ids)


class Merging(msgspec.Struct):
    segment_names: list[str]
    size: int

    def run(self, writer: Writer) -> None:
        upkeep.merge_named(writer, self.segment_names)


Task = Readings | Indexing | Merging
