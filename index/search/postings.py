"""Reads a range of terms from every segment as one list of postings."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from index.inverted.arrays import Array, is_among, ranges, run_sizes, run_starts
from index.inverted.segment import PASSAGE, SegmentArrays
from index.inverted.words import TERM_BYTES, width_of
from index.search.view import View


class Postings(NamedTuple):
    """Passages in order, each once, with how often each matches."""

    passages: Array
    counts: Array


NOTHING = Postings(np.zeros(0, np.intp), np.zeros(0, np.uint8))


def united(parts: list[Postings], combine: np.ufunc = np.add) -> Postings:
    """A part need not be in order, and may name a passage again."""
    passages = np.concatenate([part.passages for part in parts])
    order = passages.argsort(kind="stable")
    passages = passages[order]
    counts = np.concatenate([part.counts for part in parts], dtype=np.int16)[order]
    is_first = np.ones(len(passages), bool)
    np.not_equal(passages[1:], passages[:-1], out=is_first[1:])
    again = (~is_first).nonzero()[0]
    result = Postings(passages[is_first], counts[is_first])
    combine.at(result.counts, again - np.arange(1, len(again) + 1), counts[again])
    return result


class _Piece(NamedTuple):
    segment: SegmentArrays
    first_passage: int
    first_term: int
    end_term: int
    start: int
    end: int


class TermRange:
    """Its postings are in order by segment, term and passage: by passage, if it is one term."""

    __slots__ = ("_positions", "_postings", "pieces", "size")

    def __init__(self) -> None:
        self.pieces: list[_Piece] = []
        self.size = 0
        self._postings = NOTHING
        self._positions: Array | None = None

    @property
    def postings(self) -> Postings:
        if self._postings is NOTHING and self.size:
            passages, counts = np.empty(self.size, np.intp), np.empty(self.size, np.uint8)
            filled = 0
            for segment, first_passage, _, _, start, end in self.pieces:
                own = slice(filled, filled := filled + end - start)
                segment.read_into("counts", start, counts[own])
                local = np.empty(end - start, segment.passages.dtype)
                passages[own] = segment.read_into("passages", start, local)
                passages[own] += first_passage
            self._postings = Postings(passages, counts)
        return self._postings

    def terms(self) -> list[bytes]:
        found = [piece.segment.terms[piece.first_term : piece.end_term] for piece in self.pieces]
        return list(set(np.concatenate(found).tolist())) if found else []

    def addresses(self, chosen: Array | None) -> Array:
        """Of the occurrences in the postings with these numbers, which are in order, or in all."""
        passages, counts = self.postings
        if not self.size or (chosen is not None and not len(chosen)):
            return NOTHING.passages
        positions = self._read_positions()
        if chosen is not None:
            # Summing the stretches between the chosen postings beats a running sum of them all.
            starts = np.add.reduceat(counts, chosen, dtype=np.uint32)[::-1].cumsum(dtype=np.intp)[
                ::-1
            ]
            passages, counts = passages[chosen], counts[chosen].astype(np.intp)
            positions = positions[ranges(len(positions) - starts, counts)]
        addresses: Array = (passages * PASSAGE).repeat(counts)
        addresses += positions
        return addresses

    def _read_positions(self) -> Array:
        if self._positions is None:
            spans = [
                (segment, segment.position_starts.item(first), segment.position_starts.item(end))
                for segment, _, first, end, _, _ in self.pieces
            ]
            self._positions = np.empty(sum([end - start for _, start, end in spans]), np.uint8)
            filled = 0
            for segment, start, end in spans:
                segment.read_into(
                    "positions", start, self._positions[filled : (filled := filled + end - start)]
                )
        return self._positions

    def widths(self) -> Array:
        """For each posting, the positions that its term covers."""
        widths: list[int] = []
        sizes: list[int] = []
        for segment, _, first, end, _, _ in self.pieces:
            widths += map(width_of, segment.terms[first:end].tolist())
            bounds = segment.posting_starts[first : end + 1].tolist()
            sizes += [after - before for before, after in pairwise(bounds)]
        return np.repeat(widths, sizes)


def term_ranges(view: View, bounds: list[tuple[bytes, bytes]]) -> list[TermRange]:
    """For each pair, the terms from the first up to the second."""
    keys = np.array(bounds, f"S{TERM_BYTES}").ravel()
    found = [TermRange() for _ in bounds]
    for segment, first_passage in zip(view.segments, view.segment_starts, strict=False):
        numbers = segment.terms.searchsorted(keys)
        terms, starts = numbers.tolist(), segment.posting_starts[numbers].tolist()
        for term_range, first, end, start, stop in zip(
            found, terms[::2], terms[1::2], starts[::2], starts[1::2], strict=True
        ):
            if first < end:
                term_range.pieces.append(_Piece(segment, first_passage, first, end, start, stop))
                term_range.size += stop - start
    return found


class WordPostings:
    """A word wherever it stands alone, and wherever an identifier spells it (`GitHub`)."""

    __slots__ = ("_joined", "_plain", "size")

    def __init__(self, plain: TermRange, joined: TermRange) -> None:
        self._plain, self._joined = plain, joined
        self.size = plain.size + joined.size

    def postings(self) -> Postings:
        if not self._joined.size:
            return self._plain.postings
        (passages, counts), few = self._plain.postings, united([self._joined.postings])
        if len(few.passages) * 8 > len(passages):
            return united([self._plain.postings, few])
        # Putting a few into many beats sorting them all.
        places = passages.searchsorted(few.passages)
        is_new = passages.take(places, mode="clip") != few.passages
        counts = counts.astype(np.int16)
        counts[places[~is_new]] += few.counts[~is_new]
        places = places[is_new]
        return Postings(
            np.insert(passages, places, few.passages[is_new]),
            np.insert(counts, places, few.counts[is_new]),
        )

    def alone(self, passages: Array | None) -> Array:
        """The addresses at which it stands alone, in these ordered passages or in all."""
        chosen, own = None, self._plain.postings.passages
        if passages is not None and len(own):
            places = own.searchsorted(passages)
            chosen = places[own.take(places, mode="clip") == passages]
        return self._plain.addresses(chosen)

    def spans(self, passages: Array | None) -> tuple[Array, Array]:
        """The addresses at which all occurrences start and end, likewise."""
        starts = self.alone(passages)
        if not self._joined.size:
            return starts, starts + 1
        own, counts = self._joined.postings
        chosen = np.arange(len(own))
        if passages is not None:
            # An identifier may start in the passage before the one that it ends in.
            chosen = (is_among(own, passages) | is_among(own + 1, passages)).nonzero()[0]
        if not len(chosen):
            return starts, starts + 1
        joined = self._joined.addresses(chosen)
        ends = np.concatenate(
            [starts + 1, joined + self._joined.widths()[chosen].repeat(counts[chosen])]
        )
        starts = np.concatenate([starts, joined])
        order = starts.argsort(kind="stable")
        return starts[order], ends[order]


def passages_holding(addresses: Array) -> Postings:
    """`addresses` are in order."""
    passages = addresses // PASSAGE
    firsts = run_starts(passages)
    return Postings(passages[firsts], run_sizes(firsts, len(passages)))
