"""A segment's arrays, and the one file that holds them."""

import mmap
import os
import sys
import threading
import weakref
from dataclasses import dataclass, fields, replace
from io import FileIO
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from xxhash import xxh3_64

from index.errors import IndexDamaged
from index.inverted.arrays import Array

_HEADER_BYTES = 1024
_ALIGNMENT = 8
# A message is cut into passages of this many words, so that a position and a count each take one
# byte. An address counts words from the first passage on, and runs on from one into the next.
PASSAGE = 255


@dataclass(frozen=True, slots=True)
class SegmentArrays:
    """A block's messages are consecutive, and so are a message's passages: Whoosh's documents."""

    # For each block of the store.
    block_ids: Array
    block_sessions: Array
    block_firsts: Array
    block_sizes: Array
    # For each message.
    lengths: Array
    categories: Array
    times: Array
    identities: Array
    # For each term, in order; the two `starts` have one more value, where the last term ends.
    terms: Array
    posting_starts: Array
    position_starts: Array
    # For each term and each passage that holds it.
    passages: Array
    counts: Array
    # For each occurrence.
    positions: Array
    file: "_File | None"

    def read(self, column: str) -> Array:
        return self.read_into(column, 0, np.empty_like(getattr(self, column)))

    def read_into(self, column: str, start: int, out: Array) -> Array:
        """Copies from the file: mapped pages would stay in the memory of a long-lived server."""
        assert self.file
        file, lock, offsets = self.file
        offset = offsets[column] + start * out.itemsize
        if sys.platform == "win32":
            with lock:
                file.seek(offset)
                size = file.readinto(out.data)
        else:
            size = os.preadv(file.fileno(), (out.data,), offset)
        if size != out.nbytes:
            raise IndexDamaged
        return out


class _File(NamedTuple):
    file: FileIO
    lock: threading.Lock
    offsets: dict[str, int]


_COLUMNS = [field.name for field in fields(SegmentArrays)][:-1]


def passage_counts(lengths: Array) -> Array:
    """A message never fills its last passage, so no phrase runs on into the next message."""
    return lengths.astype(np.int64) // PASSAGE + 1


def passage_lengths(lengths: Array) -> Array:
    counts = passage_counts(lengths)
    result = np.full(counts.sum(), PASSAGE, np.uint8)
    result[counts.cumsum() - 1] = lengths.astype(np.int64) % PASSAGE
    return result


BLOCK_COLUMNS = ("block_ids", "block_sessions", "block_firsts", "block_sizes")
MESSAGE_COLUMNS = ("lengths", "categories", "times", "identities")


def write_segment(arrays: SegmentArrays, path: Path) -> int:
    """Returns the file's checksum."""
    columns: list[Array] = [getattr(arrays, name) for name in _COLUMNS]
    header = msgspec.json.encode([(column.dtype.str, len(column)) for column in columns])
    pieces: list[bytes | memoryview] = [header.ljust(_HEADER_BYTES)]
    for column in columns:
        pieces += [
            np.ascontiguousarray(column).view(np.uint8).data,
            bytes(-column.nbytes % _ALIGNMENT),
        ]
    checksum = xxh3_64()
    with path.open("wb") as file:
        for piece in pieces:
            file.write(piece)
            checksum.update(piece)
        file.flush()
        os.fsync(file.fileno())
    return checksum.intdigest()


def checksum_of(path: Path) -> int:
    checksum = xxh3_64()
    with path.open("rb", buffering=0) as file:
        while data := file.read(1 << 18):
            checksum.update(data)
    return checksum.intdigest()


def map_segment(path: Path) -> SegmentArrays:
    """The file stays mapped for as long as any of its arrays is in use. Raises ValueError."""
    file = FileIO(path)
    try:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except BaseException:
        file.close()
        raise
    weakref.finalize(data, file.close)
    columns, offsets, offset = {}, {}, _HEADER_BYTES
    header = msgspec.json.decode(file.read(_HEADER_BYTES), type=list[tuple[str, int]])
    for name, (dtype, size) in zip(_COLUMNS, header, strict=True):
        columns[name], offsets[name] = np.frombuffer(data, dtype, size, offset), offset
        offset += columns[name].nbytes + -columns[name].nbytes % _ALIGNMENT
    arrays = SegmentArrays(**columns, file=_File(file, threading.Lock(), offsets))
    # Every commit looks at these, and touching a mapping brings in far more than was touched.
    return replace(arrays, **{name: arrays.read(name) for name in BLOCK_COLUMNS}, file=arrays.file)
