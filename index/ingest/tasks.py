"""The pieces of work in a pass. Each runs the same in this process and in a worker."""

import msgspec

from index.ingest import upkeep
from index.ingest.readings import Reading
from index.ingest.writer import Writer
from index.store.units import UnitRow
from parsers.records import Session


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
        writer.indexer.add_stored(self.block_ids)
        writer.indexer.flush()


class Merging(msgspec.Struct):
    segment_names: list[str]
    size: int

    def run(self, writer: Writer) -> None:
        upkeep.merge_named(writer, self.segment_names)


class Storing(msgspec.Struct):
    """Sessions that were parsed from an imported file."""

    unit: UnitRow
    sessions: list[Session]
    size: int

    def run(self, writer: Writer) -> None:
        writer.take(self.unit, self.sessions, whole=False)


Task = Storing | Readings | Indexing | Merging
