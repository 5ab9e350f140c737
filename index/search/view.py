"""One generation of the index as arrays over all of its documents."""

import numpy as np

from index.inverted.arrays import Array, offsets, ranges
from index.inverted.catalog import OpenSegment


class View:
    """Sessions are numbered by the order of their keys, and documents across segments."""

    def __init__(self, generation: int, segments: list[OpenSegment]) -> None:
        self.generation = generation
        self.segments = [arrays for _, arrays in segments]
        self.first_docs: list[int] = offsets(
            np.array([len(s.lengths) for s in self.segments], np.int64)
        ).tolist()
        self.lengths = self._joined("lengths", np.float32)
        self.categories = self._joined("categories", np.uint8)
        self.times = self._joined("times", np.uint32)
        self.identities = self._joined("identities", np.uint64)
        sizes = self._joined("block_sizes", np.int64)
        self.session_keys, sessions = np.unique(
            self._joined("block_sessions", np.int64), return_inverse=True
        )
        self.sessions = sessions.astype(np.int32).repeat(sizes)
        self.indexes = ranges(self._joined("block_firsts", np.int64), sizes).astype(np.int32)
        live_blocks = [segment.live_blocks for segment in segments]
        self.live = np.concatenate([np.zeros(0, bool), *live_blocks]).repeat(sizes)

    def _joined(self, column: str, dtype: type) -> Array:
        parts = [getattr(segment, column) for segment in self.segments]
        return np.concatenate([np.zeros(0, dtype), *parts], dtype=dtype)
