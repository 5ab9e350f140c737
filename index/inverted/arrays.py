"""Operations on runs of values within an array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def offsets(sizes: Array) -> Array:
    """Where each run starts, then where the last one ends."""
    result = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(dtype=np.int64, out=result[1:])
    return result


def ranges(starts: Array, sizes: Array, dtype: type = np.int64) -> Array:
    """`range(start, start + size)` for each pair, joined."""
    bounds = offsets(sizes)
    result: Array = (starts - bounds[:-1]).astype(dtype, copy=False).repeat(sizes)
    result += np.arange(bounds[-1], dtype=dtype)
    return result


def is_run_start(values: Array) -> Array:
    """Whether each value differs from the one before."""
    differs = np.empty(len(values), bool)
    differs[:1] = True
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs


def run_starts(values: Array) -> Array:
    return is_run_start(values).nonzero()[0]


def run_sizes(starts: Array, total: int) -> Array:
    sizes = np.empty(len(starts), np.int64)
    np.subtract(starts[1:], starts[:-1], out=sizes[:-1])
    sizes[-1:] = total - starts[-1:]
    return sizes


def distinct(ordered: Array) -> Array:
    result: Array = ordered[run_starts(ordered)]
    return result


def first_places(values: Array) -> Array:
    """Where each value first stands, without the stable sort that makes `np.unique` slow."""
    order = values.argsort()
    places: Array = np.minimum.reduceat(order, run_starts(values[order]))
    return places


def is_among(values: Array, ordered: Array) -> Array:
    """`np.isin` for a sorted second argument, without its set-up cost."""
    if not len(ordered):
        return np.zeros(len(values), bool)
    result: Array = ordered.take(ordered.searchsorted(values), mode="clip") == values
    return result


def maybe_among(values: Array, others: Array) -> Array:
    """The places of the values that are among `others`, and of a few more, without a search."""
    low_bits = (1 << min(len(others).bit_length() + 6, 19)) - 1
    is_taken = np.zeros(low_bits + 1, bool)
    is_taken[others & low_bits] = True
    return is_taken.take(values & low_bits).nonzero()[0]


def narrowed(values: Array) -> Array:
    """Non-negative integers in the smallest type that holds them."""
    return values.astype(np.min_scalar_type(int(values.max(initial=0))), copy=False)
