"""The order of passages, against a plain list of them."""

import random

import numpy as np
import pytest

from index.inverted.arrays import offsets
from index.search.reading_order import REACH, ReadingOrder


@pytest.mark.parametrize("seed", range(20))
def test_a_passage_has_the_neighbours_of_its_own_session_wherever_they_lie(seed):
    rng = random.Random(seed)
    # A session, the index of its first message, its passages, and whether it is live.
    blocks = [
        (session, first, rng.randint(1, 3), rng.random() < 0.8)
        for session in range(5)
        for first in range(-1, rng.randint(0, 4))
    ]
    rng.shuffle(blocks)
    sessions, firsts, sizes, live = map(np.array, zip(*blocks, strict=True))
    starts = offsets(sizes)
    order = ReadingOrder(starts, sessions, firsts, live)
    for session in range(5):
        own = sorted((b[1], n) for n, b in enumerate(blocks) if b[0] == session and b[3])
        passages = [passage for _, n in own for passage in range(starts[n], starts[n + 1])]
        assert order.passages_of(session).tolist() == passages
        padded = [-1] * REACH + passages + [-1] * REACH
        windows = [padded[place : place + 2 * REACH + 1] for place in range(len(passages))]
        assert order.around(np.array(passages, np.intp)).T.tolist() == windows
