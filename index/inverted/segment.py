"""A segment's arrays, and the one file that holds them."""

import mmap
import os
import sys
import threading
import weakref
from dataclasses import dataclass, fields, replace
from io import FileIO
from math import prod
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec
import numpy as np
from xxhash import xxh3_64

from index.api.errors import IndexDamaged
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
    # For each term, in order: where its postings and its positions start. One more row ends them.
    terms: Array
    starts: Array
    # For each term and each passage that holds it.
    passages: Array
    counts: Array
    # For each occurrence.
    positions: Array
    file: "SegmentFile | None"

    def read(self, column: str) -> Array:
        return self.read_runs(column, [0], len(getattr(self, column)))

    def read_runs(self, column: str, firsts: list[int], count: int) -> Array:
        """`count` rows from each of `firsts` on, or as many as there are, joined."""
        assert self.file
        mapped: Array = getattr(self, column)
        start, total, row_bytes = self.file.offsets[column], len(mapped), mapped.strides[0]
        pieces = read_all(
            [self.file.descriptor] * len(firsts),
            [min(count, total - first) * row_bytes for first in firsts],
            [start + first * row_bytes for first in firsts],
        )
        return np.frombuffer(b"".join(pieces), mapped.dtype).reshape(-1, *mapped.shape[1:])


class SegmentFile(NamedTuple):
    descriptor: int
    offsets: dict[str, int]


if sys.platform == "win32":
    _seeking = threading.Lock()

    def _pread(descriptor: int, size: int, offset: int) -> bytes:
        with _seeking:
            os.lseek(descriptor, offset, os.SEEK_SET)
            return os.read(descriptor, size)
else:
    _pread = os.pread


def read_all(descriptors: list[int], sizes: list[int], offsets: list[int]) -> list[bytes]:
    """Copies from the files: mapped pages would stay in the memory of a long-lived server."""
    pieces = [
        _pread(descriptor, size, offset) if size else b""
        for descriptor, size, offset in zip(descriptors, sizes, offsets, strict=True)
    ]
    if sum(map(len, pieces)) != sum(sizes):
        raise IndexDamaged
    return pieces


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


def write_segment(arrays: SegmentArrays, file: BinaryIO) -> int:
    """Returns the file's checksum."""
    columns: list[Array] = [getattr(arrays, name) for name in _COLUMNS]
    header = msgspec.json.encode([(column.dtype.str, column.shape) for column in columns])
    pieces: list[bytes | memoryview] = [header.ljust(_HEADER_BYTES)]
    for column in columns:
        pieces += [
            column.ravel().view(np.uint8).data,
            bytes(-column.nbytes % _ALIGNMENT),
        ]
    checksum = xxh3_64()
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
    header = msgspec.json.decode(file.read(_HEADER_BYTES), type=list[tuple[str, list[int]]])
    for name, (dtype, shape) in zip(_COLUMNS, header, strict=True):
        columns[name] = np.frombuffer(data, dtype, prod(shape), offset).reshape(shape)
        offsets[name] = offset
        offset += columns[name].nbytes + -columns[name].nbytes % _ALIGNMENT
    arrays = SegmentArrays(**columns, file=SegmentFile(file.fileno(), offsets))
    # Every commit looks at these, and touching a mapping brings in far more than was touched.
    return replace(arrays, **{name: arrays.read(name) for name in BLOCK_COLUMNS}, file=arrays.file)
