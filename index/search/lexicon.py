"""Finds terms in every segment at once, and reads their postings as one list."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from index.inverted.arrays import Array, ranges
from index.inverted.segment import PASSAGE, SegmentArrays, read_all
from index.search.dictionary import Dictionary
from index.text.words import TERM_BYTES, width_of

_COLUMNS = ("passages", "counts", "positions")
_PASSAGES, _COUNTS, _POSITIONS = range(len(_COLUMNS))
# Which of a term's two starts applies to each column.
_STARTS = np.array([0, 0, 1])


class Postings(NamedTuple):
    """Passages in order, each once, with how often each matches."""

    passages: Array
    counts: Array


NOTHING = Postings(np.zeros(0, np.intp), np.zeros(0, np.uint8))


class Lexicon:
    """Passages are numbered across the segments, each segment's from its `first_passages` on."""

    def __init__(self, segments: list[SegmentArrays], first_passages: Array) -> None:
        self.segments = segments
        self._dictionaries = list(map(Dictionary, segments))
        files = [segment.file for segment in segments if segment.file]
        self.descriptors = [file.descriptor for file in files]
        self.passage_types = [segment.passages.dtype for segment in segments]
        self.first_passages = list(first_passages)
        self._offsets = np.array(
            [[file.offsets[name] for file in files] for name in _COLUMNS], np.int64
        )
        self._item_bytes = np.array(
            [[getattr(segment, name).itemsize for segment in segments] for name in _COLUMNS],
            np.int64,
        )

    def between(self, bounds: Sequence[bytes]) -> "Stretches":
        """The terms from each bound up to the next."""
        keys = np.array(bounds, f"S{TERM_BYTES}")
        found = [dictionary.find(keys) for dictionary in self._dictionaries]
        numbers = [own for own, _ in found]
        starts = np.array([own for _, own in found], np.int64).reshape(len(found), len(keys), 2)
        offsets = starts.transpose(1, 2, 0).take(_STARTS, 1) * self._item_bytes + self._offsets
        sizes = offsets[1:] - offsets[:-1]
        return Stretches(self, numbers, offsets, sizes, sizes[:, _COUNTS].sum(1).tolist())


class Stretches(NamedTuple):
    """`offsets` and `sizes` are in bytes: for each stretch of terms, each column, each segment."""

    lexicon: Lexicon
    # For each segment, the number of the first term of each stretch.
    numbers: list[Array]
    offsets: Array
    sizes: Array
    posting_counts: list[int]


class TermRange:
    """Its postings are in order by segment, term and passage: by passage, if it is one term."""

    __slots__ = ("_found", "_number", "_positions", "_postings", "size")

    def __init__(self, found: Stretches, number: int) -> None:
        self._found, self._number = found, number
        self.size = found.posting_counts[number]
        self._postings = NOTHING
        self._positions: Array | None = None

    def _read(self, column: int) -> list[bytes]:
        lexicon, _, offsets, sizes, _ = self._found
        place = self._number, column
        return read_all(lexicon.descriptors, sizes[place].tolist(), offsets[place].tolist())

    @property
    def postings(self) -> Postings:
        if self._postings is NOTHING and self.size:
            lexicon, end = self._found.lexicon, 0
            parts = list(map(np.frombuffer, self._read(_PASSAGES), lexicon.passage_types))
            passages = np.concatenate(parts, dtype=np.intp)
            for size, first in zip(map(len, parts), lexicon.first_passages, strict=True):
                if size and first:
                    passages[end : end + size] += first
                end += size
            counts = np.frombuffer(b"".join(self._read(_COUNTS)), np.uint8)
            self._postings = Postings(passages, counts)
        return self._postings

    def addresses(self, chosen: Array | None) -> Array:
        """Of the occurrences in the postings with these numbers, which are in order, or in all."""
        passages, counts = self.postings
        if not self.size or (chosen is not None and not len(chosen)):
            return NOTHING.passages
        if self._positions is None:
            self._positions = np.frombuffer(b"".join(self._read(_POSITIONS)), np.uint8)
        positions = self._positions
        if chosen is not None:
            # Summing the stretches between the chosen postings beats a running sum of them all.
            between = np.add.reduceat(counts, chosen, dtype=np.uint32)
            from_end = between[::-1].cumsum(dtype=np.intp)[::-1]
            passages, counts = passages[chosen], counts[chosen].astype(np.intp)
            positions = positions[ranges(len(positions) - from_end, counts)]
        addresses: Array = (passages * PASSAGE).repeat(counts)
        addresses += positions
        return addresses

    def _pieces(self) -> list[tuple[SegmentArrays, int, int]]:
        """Each segment that has any of the terms, with the number of the first, and how many."""
        lexicon, numbers, *_ = self._found
        bounds = [own[self._number : self._number + 2].tolist() for own in numbers]
        return [
            (segment, first, end - first)
            for segment, (first, end) in zip(lexicon.segments, bounds, strict=True)
            if first < end
        ]

    def terms(self) -> list[bytes]:
        found = [each.read_runs("terms", [first], count) for each, first, count in self._pieces()]
        return list(set(np.concatenate(found).tolist())) if found else []

    def widths(self) -> Array:
        """For each posting, the positions that its term covers."""
        widths: list[int] = []
        sizes = []
        for segment, first, count in self._pieces():
            widths += map(width_of, segment.read_runs("terms", [first], count).tolist())
            sizes.append(np.diff(segment.read_runs("starts", [first], count + 1)[:, 0]))
        return np.repeat(widths, np.concatenate(sizes, dtype=np.intp))
