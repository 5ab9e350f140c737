"""Keeps the index level with the store, and its segments few."""

from collections.abc import Iterator

import numpy as np

from index.ingest.writer import Writer
from index.inverted.catalog import OpenSegment, delete_blocks, live_block_ids
from index.inverted.merge import merge, plan_merge
from index.store.database import Store, fact, set_fact
from index.store.facts import ERASURE_PENDING, UNINDEXED_SINCE
from index.store.integers import integers


def reconcile(writer: Writer, verify: bool = False) -> list[tuple[int, int]]:
    """Drops what the store no longer has.

    Returns the blocks that the index lacks, newest first, each with its compressed size.
    """
    with writer.data.lock("commit"):
        segments, is_sound = writer.catalog.salvage(verify)
        stored, indexed = integers(writer.store, "id", "blocks"), live_block_ids(segments)
        extra = np.setdiff1d(indexed, stored)
        if len(extra) or not is_sound:
            delete_blocks(segments, extra)
            writer.catalog.commit(segments)
        missing = _newest_first(writer.store, set(np.setdiff1d(stored, indexed).tolist()))
        if not missing and fact(writer.store, UNINDEXED_SINCE, float) is not None:
            set_fact(writer.store, UNINDEXED_SINCE, None)
    return missing


def _newest_first(store: Store, block_ids: set[int]) -> list[tuple[int, int]]:
    if not block_ids:
        return []
    blocks = store.execute(
        "SELECT blocks.id, length(dialogue) + length(rest) FROM sessions"
        " JOIN blocks ON session = key ORDER BY updated_at DESC, key, first"
    )
    return [(block_id, size) for block_id, size in blocks if block_id in block_ids]


def planned_merges(writer: Writer) -> Iterator[list[OpenSegment]]:
    while True:
        segments = _current(writer)
        chosen = plan_merge([entry for entry, _ in segments])
        if not chosen:
            return
        yield [segment for segment in segments if segment.entry in chosen]


def merge_named(writer: Writer, names: list[str]) -> None:
    """Rewrites segments as one. Gives way if another writer replaced any of them meanwhile."""
    parts = [segment for segment in _current(writer) if segment.entry.file_name in names]
    if len(parts) < len(names):
        return
    merged = merge([(part.arrays, part.live_blocks) for part in parts])
    with writer.catalog.staged(merged) as staged, writer.data.lock("commit"):
        segments, _ = writer.catalog.salvage()
        parts = [segment for segment in segments if segment.entry.file_name in names]
        if len(parts) == len(names) and writer.catalog.is_staged(staged):
            delete_blocks([staged], np.setdiff1d(merged.block_ids, live_block_ids(parts)))
            others = [segment for segment in segments if segment.entry.file_name not in names]
            writer.catalog.commit([*others, staged])


def _current(writer: Writer) -> list[OpenSegment]:
    with writer.data.lock("commit"):
        return writer.catalog.salvage()[0]


def finish_erasure(writer: Writer) -> None:
    """Rewrites each segment that holds erased words, and empties the store's log."""
    if (pending := fact(writer.store, ERASURE_PENDING, str)) is None:
        return
    deleted_too = pending == "secrets"
    reconcile(writer)
    while True:
        sessions = integers(writer.store, "key", "sessions")
        stale = [
            entry.file_name
            for entry, arrays in _current(writer)
            if entry.deleted
            and (
                deleted_too
                or not np.isin(arrays.block_sessions[list(entry.deleted)], sessions).all()
            )
        ]
        if not stale:
            break
        for name in stale:
            merge_named(writer, [name])
    with writer.data.lock("commit"):
        writer.catalog.sweep(older_than=-1)
        writer.catalog.commit(writer.catalog.salvage()[0])
        (is_blocked, _, _) = writer.store.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if not is_blocked:
            set_fact(writer.store, ERASURE_PENDING, None)
