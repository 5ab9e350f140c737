"""One generation of the index as arrays over all of its messages and passages."""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, pairwise, starmap
from typing import NamedTuple

import numpy as np

from index.inverted.arrays import Array, narrowed, offsets, ranges, run_sizes, run_starts
from index.inverted.catalog import OpenSegment
from index.inverted.segment import SegmentArrays, passage_counts
from index.search.lexicon import Lexicon
from index.search.reading_order import ReadingOrder
from index.store.blocks import TITLE_INDEX


class BySession(NamedTuple):
    """Some passages as runs of one session each. Reducing a run at once is many times quicker."""

    starts: Array
    sessions: Array
    session_count: int

    def reduce(self, combine: np.ufunc, values: Array, dtype: type) -> Array:
        """Each session's values combined, starting from 0."""
        result: Array = np.zeros(self.session_count, dtype)
        combine.at(result, self.sessions, combine.reduceat(values, self.starts, dtype=dtype))
        return result

    def spread(self, values: Array, total: int) -> Array:
        """Each session's value, for each of the `total` passages."""
        result: Array = values[self.sessions].repeat(run_sizes(self.starts, total))
        return result


class View:
    """Sessions are numbered by the order of their keys; messages and passages across segments.

    The long arrays are filled a segment at a time, since a server keeps the memory that it used.
    """

    def __init__(self, segments: list[OpenSegment]) -> None:
        self.segments = [arrays for _, arrays in segments]
        # Where the vectors belong, once a search by meaning has worked that out.
        self.placement: object = None
        self.session_keys, sessions = np.unique(
            self.column("block_sessions", np.int64), return_inverse=True
        )
        firsts, sizes = self.column("block_firsts", np.int64), self.column("block_sizes", np.int64)
        live = np.concatenate([np.zeros(0, bool), *(segment.live_blocks for segment in segments)])
        self.first_passages = offsets(np.array([entry.doc_total for entry, _ in segments]))
        self.lexicon = Lexicon(self.segments, self.first_passages[:-1])
        # Signed, for a title's index.
        index_type = np.min_scalar_type(-int((firsts + sizes).max(initial=1)))
        self.indexes = np.empty(sizes.sum(), index_type)
        self.messages = np.empty(self.first_passages[-1], np.int32)
        block_times = self._number_messages()

        first_messages = offsets(sizes).astype(np.int32)
        starts = self.messages.searchsorted(first_messages)
        self.live_blocks, self._block_passages = live, np.diff(starts)
        self.sessions = narrowed(sessions).repeat(self._block_passages)
        self.order = ReadingOrder(starts, sessions, firsts, live)
        runs = run_starts(sessions)
        self._run_sessions, self._run_starts = sessions[runs], np.append(starts[runs], starts[-1])
        self.everything = BySession(starts[runs], self._run_sessions, len(self.session_keys))
        self.last_times = np.zeros(len(self.session_keys), np.uint32)
        np.maximum.at(self.last_times, sessions, block_times * live)
        self.newest_first = (~self.last_times).argsort(kind="stable")

        # Forks share a title too, which has no id: the message after it stands in for it.
        self.identities = self.column("identities", np.uint64)
        blocks, following = self.order.blocks[:-1], self.order.blocks[1:]
        is_title = (firsts[blocks] == TITLE_INDEX) & (sessions[blocks] == sessions[following])
        openings = self.identities[first_messages[following[is_title]]]
        self.identities[first_messages[blocks[is_title]]] = openings

    def _number_messages(self) -> Array:
        """Fills `indexes` and `messages`. Returns the time of each block's latest message."""
        first, block_times = 0, [np.zeros(0, np.uint32)]
        for segment, passages in self.parts():
            numbers = np.arange(first, first + len(segment.lengths), dtype=np.int32)
            self.messages[passages] = numbers.repeat(passage_counts(segment.read("lengths")))
            indexes = ranges(segment.block_firsts, segment.block_sizes)
            self.indexes[first : first + len(numbers)] = indexes
            first += len(numbers)
            block_starts = offsets(segment.block_sizes)[:-1]
            block_times.append(np.maximum.reduceat(segment.read("times"), block_starts))
        return np.concatenate(block_times)

    def live(self) -> Array:
        """A mask of the passages that are not deleted."""
        return self.live_blocks.repeat(self._block_passages)

    def parts(self) -> Iterator[tuple[SegmentArrays, slice]]:
        """Each segment with its passages."""
        return zip(self.segments, starmap(slice, pairwise(self.first_passages)), strict=True)

    def column(self, name: str, dtype: type) -> Array:
        sizes = [len(getattr(segment, name)) for segment in self.segments]
        whole: Array = np.empty(sum(sizes), dtype)
        for segment, end, size in zip(self.segments, accumulate(sizes), sizes, strict=True):
            whole[end - size : end] = segment.read(name)
        return whole

    @cached_property
    def times(self) -> Array:
        return self.column("times", np.uint32)

    def by_session(self, passages: Array) -> BySession:
        """`passages` are in order."""
        if len(passages) < 8 * len(self._run_sessions):
            sessions = self.sessions[passages]
            starts = run_starts(sessions)
            return BySession(starts, sessions[starts].astype(np.intp), len(self.session_keys))
        bounds = passages.searchsorted(self._run_starts)
        filled = (bounds[1:] > bounds[:-1]).nonzero()[0]
        return BySession(bounds[filled], self._run_sessions[filled], len(self.session_keys))

    def places_in(self, session: int, passages: Array) -> Array:
        """Which of `passages`, which are in order, are that session's."""
        runs = (self._run_sessions == session).nonzero()[0]
        starts = passages.searchsorted(self._run_starts[runs])
        return ranges(starts, passages.searchsorted(self._run_starts[runs + 1]) - starts)
