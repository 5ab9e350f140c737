"""BM25 over arrays."""

from math import log
from typing import SupportsInt

import numpy as np

from index.inverted.arrays import Array
from index.search.weights import Bm25


def idf(holding: SupportsInt, total: int) -> float:
    return log((total + 1) / (int(holding) + 0.5))


def average_length(lengths: Array, total: int) -> float:
    """Of the `total` documents that count. The others' lengths are 0."""
    return max(int(lengths.sum(dtype=np.int64)), 1) / max(total, 1)


def count_scales(lengths: Array, average: float, setting: Bm25) -> Array:
    """What turns a count into one that is normal for its length."""
    scales = np.maximum(lengths, 1, dtype=np.float32)
    scales *= np.float32(setting.b / average)
    scales += np.float32(1 - setting.b)
    inverse: Array = np.reciprocal(scales, out=scales)
    return inverse


def saturated(counts: Array, k1: float) -> Array:
    """From 0 towards 1. BM25's constant factor, k1 + 1, changes no order and is left out."""
    result: Array = counts / (counts + k1)
    return result
