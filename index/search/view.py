"""One generation of the index as arrays over all of its documents."""

import numpy as np

from index.inverted.arrays import Array, offsets, ranges
from index.inverted.catalog import OpenSegment
from index.inverted.segment import PASSAGE, passage_counts

# How far `doc_at` may look past either end of a session.
REACH = 2
NO_DOC = -1


class View:
    """Sessions are numbered by the order of their keys, and documents across segments."""

    def __init__(self, generation: int, segments: list[OpenSegment]) -> None:
        self.generation = generation
        self.segments = [arrays for _, arrays in segments]
        passages = passage_counts(self.column("lengths", np.int64))
        self.passage_docs = np.arange(len(passages), dtype=np.int32).repeat(passages)
        self.first_passages = offsets(passages).astype(np.int32)
        first_docs = offsets(np.array([len(each.lengths) for each in self.segments], np.int64))
        self.segment_passages: list[int] = self.first_passages.take(first_docs).tolist()
        self.categories = self.column("categories", np.uint8)
        self.times = self.column("times", np.uint32)
        self.identities = self.column("identities", np.uint64)
        firsts, sizes = self.column("block_firsts", np.int64), self.column("block_sizes", np.int64)
        self.session_keys, sessions = np.unique(
            self.column("block_sessions", np.int64), return_inverse=True
        )
        self.sessions = sessions.repeat(sizes)
        self.indexes = ranges(firsts, sizes).astype(np.int32)
        live = np.concatenate([np.zeros(0, bool), *(segment.live_blocks for segment in segments)])
        self.live = live.repeat(sizes)
        self.block_count = int(live.sum())

        # An appended session lies in several segments, so neighbours are found through a table.
        ends = np.zeros(len(self.session_keys), np.int64)
        np.maximum.at(ends, sessions, firsts + sizes)
        self._first_slots = offsets(ends + 2 * REACH + 1) + REACH + 1
        self._docs = np.full(self._first_slots[-1], NO_DOC, np.int32)
        slots = ranges((self._first_slots.take(sessions) + firsts)[live], sizes[live])
        self._docs[slots] = self.live.nonzero()[0]

    def column(self, name: str, dtype: type) -> Array:
        parts = [getattr(segment, name) for segment in self.segments]
        return np.concatenate([np.zeros(0, dtype), *parts], dtype=dtype)

    def docs_holding(self, addresses: Array) -> Array:
        docs: Array = self.passage_docs.take(addresses // PASSAGE).astype(np.intp)
        return docs

    def doc_at(self, sessions: Array, indexes: Array) -> Array:
        docs: Array = self._docs.take(self._first_slots.take(sessions) + indexes)
        return docs
