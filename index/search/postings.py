"""Reads a range of terms from every segment as one list of postings."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from index.inverted.arrays import Array, is_among, offsets, ranges, run_starts
from index.inverted.segment import LARGE_COUNT, SegmentArrays
from index.inverted.words import TERM_BYTES, width_of
from index.search.view import View

# An occurrence is its document, shifted by this, plus its position.
DOC_SHIFT = 32


class Postings(NamedTuple):
    """Documents in order, each once, with how often each matches."""

    docs: Array
    counts: Array

    def where(self, mask: Array) -> "Postings":
        """`mask` is over all documents."""
        kept = mask.take(self.docs)
        return self if kept.all() else Postings(self.docs[kept], self.counts[kept])


NOTHING = Postings(np.zeros(0, np.intp), np.zeros(0, np.uint8))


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
    first_doc: int
    first_term: int
    end_term: int
    start: int
    end: int


class TermRange:
    def __init__(self) -> None:
        self.pieces: list[_Piece] = []
        self.size = 0

    @cached_property
    def postings(self) -> Postings:
        """In order by segment, term and document: by document, if the range is one term."""
        pieces = self.pieces
        if not pieces:
            return NOTHING
        docs = np.empty(self.size, np.intp)
        filled = 0
        for segment, first_doc, _, _, start, end in pieces:
            np.add(
                segment.docs[start:end],
                first_doc,
                out=docs[filled : filled + end - start],
                dtype=np.intp,
            )
            filled += end - start
        counts = np.concatenate([piece.segment.counts[piece.start : piece.end] for piece in pieces])
        if counts.max() == LARGE_COUNT:
            counts = np.concatenate(
                [piece.segment.exact_counts(piece.start, piece.end) for piece in pieces]
            )
        return Postings(docs, counts)

    def terms(self) -> list[bytes]:
        found = [piece.segment.terms[piece.first_term : piece.end_term] for piece in self.pieces]
        return np.unique(np.concatenate(found)).tolist() if found else []

    @cached_property
    def _position_starts(self) -> Array:
        return offsets(self.postings.counts)

    def occurrences(self, chosen: Array) -> Array:
        """Those of the postings with these numbers, which are in order."""
        docs, counts = self.postings
        counts = counts.take(chosen).astype(np.intp)
        wanted = ranges(self._position_starts.take(chosen), counts)
        piece_starts = self._position_starts.take(
            np.cumsum([0] + [piece.end - piece.start for piece in self.pieces])
        )
        bounds = wanted.searchsorted(piece_starts).tolist()
        found: Array = (docs.take(chosen) << DOC_SHIFT).repeat(counts)
        for piece, skipped, start, end in zip(
            self.pieces, piece_starts.tolist(), bounds, bounds[1:], strict=False
        ):
            if start < end:
                shift = int(piece.segment.position_starts[piece.first_term]) - skipped
                found[start:end] += piece.segment.positions.take(wanted[start:end] + shift)
        return found

    def widths(self) -> Array:
        """For each posting, the positions that its term covers."""
        return np.concatenate(
            [
                np.repeat(
                    [width_of(term) for term in segment.terms[first:end].tolist()],
                    np.diff(segment.posting_starts[first : end + 1]).astype(np.intp),
                )
                for segment, _, first, end, _, _ in self.pieces
            ]
        )


def term_ranges(view: View, bounds: list[tuple[bytes, bytes]]) -> list[TermRange]:
    """For each pair, the terms from the first up to the second."""
    keys = np.array(bounds, f"S{TERM_BYTES}")
    found = [TermRange() for _ in bounds]
    for segment, first_doc in zip(view.segments, view.first_docs, strict=False):
        numbers = segment.terms.searchsorted(keys)
        spans = zip(
            found, numbers.tolist(), segment.posting_starts.take(numbers).tolist(), strict=True
        )
        for term_range, (first_term, end_term), (start, end) in spans:
            if start < end:
                term_range.pieces.append(
                    _Piece(segment, first_doc, first_term, end_term, start, end)
                )
                term_range.size += end - start
    return found


class WordPostings:
    """A word wherever it stands alone, and wherever an identifier spells it (`GitHub`)."""

    def __init__(self, plain: TermRange, joined: TermRange) -> None:
        self._plain, self._joined = plain, joined
        self.size = plain.size + joined.size

    @cached_property
    def postings(self) -> Postings:
        if not self._joined.size:
            return self._plain.postings
        return united([self._plain.postings, self._joined.postings], ordered=False)

    def spans(self, docs: Array) -> tuple[Array, Array]:
        """Where each occurrence in these documents starts, in order, and where it ends."""
        own = self._plain.postings.docs
        starts = own[:0]
        if len(own):
            numbers = own.searchsorted(docs)
            starts = self._plain.occurrences(numbers[own.take(numbers, mode="clip") == docs])
        if not self._joined.size or not len(
            chosen := is_among(self._joined.postings.docs, docs).nonzero()[0]
        ):
            return starts, starts + 1
        joined = self._joined.occurrences(chosen)
        widths = (
            self._joined.widths().take(chosen).repeat(self._joined.postings.counts.take(chosen))
        )
        all_starts = np.concatenate([starts, joined])
        order = all_starts.argsort(kind="stable")
        return all_starts.take(order), np.concatenate([starts + 1, joined + widths]).take(order)
