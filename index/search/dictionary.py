"""Finds terms in one segment, holding only a sample of them in memory."""

from index.inverted.arrays import Array
from index.inverted.segment import SegmentArrays

_PAGE_TERMS = 128
# A page is read with the first row of the next, where a key past its last term belongs.
_ROWS_READ = _PAGE_TERMS + 1


class Dictionary:
    def __init__(self, segment: SegmentArrays) -> None:
        self._segment = segment
        self._page_ends = segment.read("terms")[_PAGE_TERMS::_PAGE_TERMS].copy()

    def find(self, keys: Array) -> tuple[Array, Array]:
        """For each key, the number of the first term that is not before it, and its `starts`."""
        pages = self._page_ends.searchsorted(keys)
        firsts = [page * _PAGE_TERMS for page in sorted(set(pages.tolist()))]
        places = self._segment.read_runs("terms", firsts, _ROWS_READ).searchsorted(keys)
        starts = self._segment.read_runs("starts", firsts, _ROWS_READ).take(places, 0)
        return pages * _PAGE_TERMS + places % _ROWS_READ, starts
