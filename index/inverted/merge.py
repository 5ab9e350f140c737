"""Joins segments into one, leaving their deleted blocks out, and decides when to."""

from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from index.inverted.arrays import Array, narrowed, offsets, ranges
from index.inverted.codec import ArraySegment
from index.inverted.invert import dictionary
from index.inverted.segment import BLOCK_COLUMNS, MESSAGE_COLUMNS, SegmentArrays, passage_counts

_FAN_IN = 4
_SMALLEST_TIER = 256 << 10
# Larger segments are left alone, which bounds a merge's memory and time.
_FULL_BYTES = 4 << 20
_MAX_DELETED_SHARE = 0.2


def plan_merge(segments: Sequence[ArraySegment]) -> list[ArraySegment]:
    """Segments worth rewriting as one: several of a size, or one that is much deleted."""
    small = sorted([each for each in segments if each.size < _FULL_BYTES], key=attrgetter("size"))
    for place, smallest in enumerate(small):
        largest = max(smallest.size * _FAN_IN, _SMALLEST_TIER)
        if len(tier := [each for each in small[place:] if each.size <= largest]) >= _FAN_IN:
            return tier[: max(_FAN_IN, 2 * _FULL_BYTES // tier[-1].size)]
    for segment in segments:
        is_large = segment.size >= _SMALLEST_TIER
        if is_large and segment.deleted_count() > _MAX_DELETED_SHARE * segment.doc_count_all():
            return [segment]
    return []


def merge(parts: Sequence[tuple[SegmentArrays, Array]]) -> SegmentArrays:
    """Each part is a segment with a mask of the blocks to keep."""
    terms = np.unique(np.concatenate([arrays.terms for arrays, _ in parts]))
    columns: defaultdict[str, list[Array]] = defaultdict(list)
    first_passage = first_position = 0
    for arrays, live_blocks in parts:
        live = live_blocks.repeat(arrays.block_sizes)
        for names, mask in ((BLOCK_COLUMNS, live_blocks), (MESSAGE_COLUMNS, live)):
            for name in names:
                columns[name].append(getattr(arrays, name)[mask])
        live = live.repeat(passage_counts(arrays.lengths))
        kept = live[arrays.passages]
        ranks = terms.searchsorted(arrays.terms).astype(np.int32)
        columns["ranks"].append(ranks.repeat(np.diff(arrays.starts[:, 0]).astype(np.int64))[kept])
        renumbered = live.cumsum(dtype=np.int32) + (first_passage - 1)
        columns["passages"].append(renumbered[arrays.passages[kept]])
        columns["counts"].append(arrays.counts[kept])
        columns["starts"].append(offsets(arrays.counts)[:-1][kept] + first_position)
        columns["positions"].append(arrays.positions)
        first_passage += int(live.sum())
        first_position += len(arrays.positions)
    joined = {name: np.concatenate(columns.pop(name)) for name in list(columns)}
    order = joined["ranks"].argsort(kind="stable")
    ranks, passages, counts, starts = (
        joined.pop(name).take(order) for name in ("ranks", "passages", "counts", "starts")
    )
    joined["positions"] = joined["positions"].take(ranges(starts, counts))
    posting_starts = ranks.searchsorted(np.arange(len(terms) + 1, dtype=ranks.dtype))
    return SegmentArrays(
        **joined,
        **dictionary(terms, posting_starts, offsets(counts)[posting_starts]),
        passages=narrowed(passages),
        counts=counts,
        file=None,
    )
