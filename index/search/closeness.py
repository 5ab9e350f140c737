"""Evidence that the query's words belong together, worked out for the best few messages only."""

import numpy as np

from index.inverted.arrays import Array, run_sizes, run_starts
from index.search import weights
from index.search.bm25 import saturated
from index.search.view import REACH, View

_CLAUSE_BITS = 8
_ADDRESS_BITS = 40
_STEPS = np.arange(-REACH, REACH + 1)[:, None]


def window_scores(
    view: View, docs: Array, clauses: list[tuple[Array, Array]], idfs: Array
) -> Array:
    """BM25 of each message with its neighbours. A clause is its documents and their scaled counts."""
    window = view.doc_at(view.sessions.take(docs), view.indexes.take(docs) + _STEPS).astype(np.intp)
    counts = np.zeros((len(clauses), *window.shape), np.float32)
    for row, (holding, scaled) in zip(counts, clauses, strict=True):
        if len(holding):
            places = holding.searchsorted(window)
            np.multiply(
                scaled.take(places, mode="clip"),
                holding.take(places, mode="clip") == window,
                out=row,
            )
    totals = (counts * weights.NEIGHBOURS[:, None]).sum(axis=1)
    scores: Array = (saturated(totals, weights.MESSAGE.k1) * idfs[:, None]).sum(axis=0)
    return scores


def pair_scores(view: View, docs: Array, occurrences: list[Array], idfs: Array, scales: Array) -> Array:
    """BM25 over pairs of query words that stand close. A pair is worth its commoner word."""
    addresses = np.concatenate(occurrences)
    ranks = docs.searchsorted(view.docs_holding(addresses))
    numbers = np.arange(len(occurrences)).repeat([len(own) for own in occurrences])
    ordered = np.sort((ranks << _ADDRESS_BITS | addresses) << _CLAUSE_BITS | numbers)
    # Each occurrence with the next one, and with the one after that.
    left = np.concatenate([ordered[:-1], ordered[:-2]])
    right = np.concatenate([ordered[1:], ordered[2:]])
    distances = (right >> _CLAUSE_BITS) - (left >> _CLAUSE_BITS)
    mask = (1 << _CLAUSE_BITS) - 1
    close = (
        (distances <= weights.PAIR_DISTANCE) & (distances > 0) & ((left ^ right) & mask != 0)
    ).nonzero()[0]
    if not len(close):
        return np.zeros(len(docs))
    left = left.take(close)
    first, second = left & mask, right.take(close) & mask
    pairs = left >> (_ADDRESS_BITS + _CLAUSE_BITS) << _CLAUSE_BITS | np.minimum(first, second)
    pairs = pairs << _CLAUSE_BITS | np.maximum(first, second)
    pairs = np.sort(np.concatenate([pairs, pairs[second == first + 1]]))
    starts = run_starts(pairs)
    counts, pairs = run_sizes(starts, len(pairs)), pairs.take(starts)
    ranks = pairs >> 2 * _CLAUSE_BITS
    worth = np.minimum(idfs.take(pairs & mask), idfs.take(pairs >> _CLAUSE_BITS & mask))
    return np.bincount(
        ranks, worth * saturated(counts * scales.take(ranks), weights.PAIR_K1), len(docs)
    )
