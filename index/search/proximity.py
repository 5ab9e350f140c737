"""Evidence that the query's words belong together, worked out for the best few passages only."""

import numpy as np

from index.inverted.arrays import Array, run_sizes, run_starts
from index.inverted.segment import PASSAGE
from index.search import weights
from index.search.bm25 import saturated
from index.search.lexicon import Postings
from index.search.view import View

_CLAUSE_BITS = 8
_CLAUSE = (1 << _CLAUSE_BITS) - 1


def window_counts(view: View, passages: Array, clauses: list[Postings]) -> Array:
    """Each clause's count in each passage with its neighbours. A clause has scaled counts."""
    window = view.order.around(passages)
    # Searching is several times quicker for values that are in order.
    wanted, back = np.unique(window, return_inverse=True)
    counts = np.empty((len(clauses), len(wanted)), np.float32)
    for row, (holding, scaled) in zip(counts, clauses, strict=True):
        places = holding.searchsorted(wanted)
        np.multiply(
            scaled.take(places, mode="clip"), holding.take(places, mode="clip") == wanted, out=row
        )
    totals: Array = (counts.take(back, 1) * weights.NEIGHBOURS[:, None]).sum(axis=1)
    return totals


def pair_scores(
    passages: Array, occurrences: dict[int, Array], idfs: Array, follows: Array, scales: Array
) -> Array:
    """BM25 over pairs of query words that stand close. A pair is worth its commoner word.

    `occurrences` are by clause, and `follows` says which clause comes next in some wording.
    """
    ordered = np.concatenate([own << _CLAUSE_BITS | number for number, own in occurrences.items()])
    ordered.sort()
    # Each occurrence with the next one, and with the one after that.
    left, right = (
        np.concatenate([ordered[:-1], ordered[:-2]]),
        np.concatenate([ordered[1:], ordered[2:]]),
    )
    distances = (right >> _CLAUSE_BITS) - (left >> _CLAUSE_BITS)
    close = ((distances <= weights.PAIR_DISTANCE) & (distances > 0)).nonzero()[0]
    left, right = left[close], right[close]
    first, second, own = left & _CLAUSE, right & _CLAUSE, (left >> _CLAUSE_BITS) // PASSAGE
    ranks = passages.searchsorted(own)
    is_pair = (
        (first != second)
        & (own == (right >> _CLAUSE_BITS) // PASSAGE)
        & (passages.take(ranks, mode="clip") == own)
    )
    pairs = (ranks << _CLAUSE_BITS | np.minimum(first, second)) << _CLAUSE_BITS | np.maximum(
        first, second
    )
    pairs = np.concatenate([pairs[is_pair], pairs[is_pair & follows[first, second]]])
    pairs.sort()
    starts = run_starts(pairs)
    counts, pairs = run_sizes(starts, len(pairs)), pairs[starts]
    ranks = pairs >> 2 * _CLAUSE_BITS
    worth = np.minimum(idfs[pairs & _CLAUSE], idfs[pairs >> _CLAUSE_BITS & _CLAUSE])
    return np.bincount(
        ranks, worth * saturated(counts * scales[ranks], weights.PAIR_K1), len(passages)
    )
