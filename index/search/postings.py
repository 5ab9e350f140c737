"""Reads a range of terms from every segment as one list of postings."""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from index.inverted.arrays import Array, is_among, offsets, ranges, run_starts
from index.inverted.segment import PASSAGE, SegmentArrays
from index.inverted.words import TERM_BYTES, width_of
from index.search.view import View


class Postings(NamedTuple):
    """Documents in order, each once, with how often each matches."""

    docs: Array
    counts: Array

    def where(self, mask: Array) -> "Postings":
        """`mask` is over all documents."""
        kept = mask.take(self.docs)
        return self if kept.all() else Postings(self.docs[kept], self.counts[kept])


NOTHING = Postings(np.zeros(0, np.intp), np.zeros(0, np.int64))


def united(parts: list[Postings], combine: np.ufunc = np.add, ordered: bool = True) -> Postings:
    parts = [part for part in parts if len(part.docs)]
    if not parts or (ordered and len(parts) == 1):
        return parts[0] if parts else NOTHING
    docs = np.concatenate([part.docs for part in parts])
    order = docs.argsort(kind="stable")
    docs = docs.take(order)
    counts = np.concatenate([part.counts for part in parts], dtype=np.int64).take(order)
    starts = run_starts(docs)
    return Postings(docs.take(starts), combine.reduceat(counts, starts))


class _Piece(NamedTuple):
    segment: SegmentArrays
    first_passage: int
    first_term: int
    end_term: int
    start: int
    end: int


class TermRange:
    """Its postings are in order by segment, term and passage: by passage, if it is one term."""

    def __init__(self, view: View) -> None:
        self._view = view
        self.pieces: list[_Piece] = []
        self.size = 0

    @cached_property
    def passages(self) -> Array:
        passages = np.empty(self.size, np.int32)
        filled = 0
        for segment, first_passage, _, _, start, end in self.pieces:
            own = passages[filled : filled + end - start]
            own[:] = segment.passages[start:end]
            own += first_passage
            filled += end - start
        return passages

    @cached_property
    def _counts(self) -> Array:
        return np.concatenate([piece.segment.counts[piece.start : piece.end] for piece in self.pieces])

    @cached_property
    def _position_starts(self) -> Array:
        return offsets(self._counts)

    @cached_property
    def postings(self) -> Postings:
        """A document may come again for each term."""
        if not self.size:
            return NOTHING
        docs = self._view.passage_docs.take(self.passages)
        starts = run_starts(docs)
        bounds = self._position_starts.take(np.append(starts, self.size))
        return Postings(docs.take(starts).astype(np.intp), bounds[1:] - bounds[:-1])

    def terms(self) -> list[bytes]:
        found = [piece.segment.terms[piece.first_term : piece.end_term] for piece in self.pieces]
        return list(set(np.concatenate(found).tolist())) if found else []

    def addresses(self, chosen: Array) -> tuple[Array, Array]:
        """Of the occurrences in the postings with these numbers, and how many each posting has."""
        counts = self._counts.take(chosen).astype(np.intp)
        wanted = ranges(self._position_starts.take(chosen), counts)
        piece_starts = [0]
        for piece in self.pieces:
            piece_starts.append(piece_starts[-1] + piece.end - piece.start)
        skipped = self._position_starts.take(piece_starts)
        bounds = wanted.searchsorted(skipped).tolist()
        positions = [np.zeros(0, np.uint8)]
        for piece, before, start, end in zip(self.pieces, skipped.tolist(), bounds, bounds[1:], strict=False):
            if start < end:
                first = piece.segment.position_starts.item(piece.first_term)
                positions.append(piece.segment.positions.take(wanted[start:end] + (first - before)))
        starts = self.passages.take(chosen).astype(np.int64) * PASSAGE
        return starts.repeat(counts) + np.concatenate(positions), counts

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
    keys = np.array(bounds, f"S{TERM_BYTES}")
    found = [TermRange(view) for _ in bounds]
    for segment, first_passage in zip(view.segments, view.segment_passages, strict=False):
        numbers = segment.terms.searchsorted(keys)
        spans = zip(found, numbers.tolist(), segment.posting_starts.take(numbers).tolist(), strict=True)
        for term_range, (first_term, end_term), (start, end) in spans:
            if start < end:
                term_range.pieces.append(_Piece(segment, first_passage, first_term, end_term, start, end))
                term_range.size += end - start
    return found


class WordPostings:
    """A word wherever it stands alone, and wherever an identifier spells it (`GitHub`)."""

    def __init__(self, view: View, plain: TermRange, joined: TermRange) -> None:
        self._view, self._plain, self._joined = view, plain, joined
        self.size = plain.size + joined.size

    @cached_property
    def postings(self) -> Postings:
        if not self._joined.size:
            return self._plain.postings
        return united([self._plain.postings, self._joined.postings], ordered=False)

    def among(self, docs: Array) -> Array:
        """Those of `docs` that hold the word."""
        first, end = self._bounds(docs)
        holds = end > first
        if self._joined.size:
            holds |= is_among(docs, np.sort(self._joined.postings.docs))
        result: Array = docs[holds]
        return result

    def _bounds(self, docs: Array) -> tuple[Array, Array]:
        own, first_passages = self._plain.passages, self._view.first_passages
        return own.searchsorted(first_passages.take(docs)), own.searchsorted(first_passages.take(docs + 1))

    def spans(self, docs: Array) -> tuple[Array, Array]:
        """The address at which each occurrence in these documents starts, in order, and ends."""
        starts = NOTHING.docs
        if self._plain.size:
            first, end = self._bounds(docs)
            starts, _ = self._plain.addresses(ranges(first, end - first))
        if not self._joined.size:
            return starts, starts + 1
        chosen = is_among(self._view.passage_docs.take(self._joined.passages), docs).nonzero()[0]
        if not len(chosen):
            return starts, starts + 1
        joined, counts = self._joined.addresses(chosen)
        ends = np.concatenate([starts + 1, joined + self._joined.widths().take(chosen).repeat(counts)])
        starts = np.concatenate([starts, joined])
        order = starts.argsort(kind="stable")
        return starts.take(order), ends.take(order)
