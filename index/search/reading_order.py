"""Which passage follows which. An appended session lies in several segments, in any order."""

import numpy as np

from index.inverted.arrays import Array, offsets, ranges

# How far `around` looks to either side.
REACH = 2
_STEPS = np.arange(-REACH, REACH + 1)[:, None]


class ReadingOrder:
    """Gives each live passage a slot, by session and message, with empty slots between sessions.

    The arguments are by block. `starts` are first passages, then where the last block ends.
    """

    def __init__(self, starts: Array, sessions: Array, firsts: Array, live: Array) -> None:
        order = np.lexsort((firsts, sessions))
        self.blocks = order = order[live[order]]
        self._sessions = sessions[order]
        self._starts, self._sizes = starts[order], np.diff(starts)[order]
        self._slots = offsets(self._sizes)[:-1] + REACH * self._sessions
        self._ends = starts[1:]
        self._shifts = np.zeros(len(live), np.int64)
        self._shifts[order] = self._slots - self._starts

    def around(self, passages: Array) -> Array:
        """A column for each live passage, with it in the middle. -1 lies beyond its session."""
        slots = passages + self._shifts[self._ends.searchsorted(passages, "right")] + _STEPS
        blocks = self._slots.searchsorted(slots, "right") - 1
        steps = slots - self._slots[blocks]
        is_filled = (blocks >= 0) & (steps < self._sizes[blocks])
        return np.where(is_filled, self._starts[blocks] + steps, -1)

    def passages_of(self, session: int) -> Array:
        first, end = self._sessions.searchsorted([session, session + 1])
        return ranges(self._starts[first:end], self._sizes[first:end])
