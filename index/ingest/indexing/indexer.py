"""Lets the index follow the store, in segments that span many of the store's commits."""

from collections.abc import Iterable
from contextlib import ExitStack

import numpy as np

from index.inverted.arrays import Array, first_places
from index.inverted.catalog import Catalog, OpenSegment, delete_blocks, live_block_ids
from index.inverted.invert import FULL_OCCURRENCES, Inverter
from index.inverted.segment import SegmentArrays
from index.inverted.vocabulary import Vocabulary
from index.store.blocks import Block, block_with_id
from index.store.database import Store
from index.store.integers import stored_among

# Enough to be worth NumPy's cost for each call.
_CHUNK_CHARACTERS = 500_000
_MESSAGE_CHARACTERS = 200
# With one more chunk, a segment's passage numbers still fit in 16 bits.
_FULL_PASSAGES = 62_000


class Indexer:
    def __init__(self, store: Store, catalog: Catalog) -> None:
        self._store, self._catalog = store, catalog
        self._inverter = Inverter(Vocabulary())
        self._chunk: list[Block] = []
        self._chunk_load = 0
        self._dropped: list[int] = []
        # The first segment is small, so that the newest sessions can be found at once.
        self._share = 1 / 16

    def drop(self, block_ids: list[int]) -> None:
        self._dropped += block_ids

    def add(self, blocks: Iterable[Block]) -> None:
        """Blocks that the store has. They can be found after `flush` at the latest."""
        for block in blocks:
            # Not as soon as it is full: a huge message would still be held while it is sorted.
            if self._is_full():
                self.flush()
            self._chunk.append(block)
            self._chunk_load += sum([len(m.content) + _MESSAGE_CHARACTERS for m in block.messages])
            if self._chunk_load >= _CHUNK_CHARACTERS:
                self._invert_chunk()

    def add_stored(self, block_ids: list[int]) -> None:
        self.add(filter(None, (block_with_id(self._store, key) for key in block_ids)))

    def _invert_chunk(self) -> None:
        chunk, self._chunk, self._chunk_load = self._chunk, [], 0
        if chunk:
            self._inverter.add(chunk)

    def _is_full(self) -> bool:
        return (
            self._inverter.passage_count >= _FULL_PASSAGES * self._share
            or self._inverter.occurrence_count >= FULL_OCCURRENCES * self._share
            or self._inverter.has_many_terms
        )

    def flush(self) -> None:
        self._invert_chunk()
        inverter, dropped = self._inverter, np.array(self._dropped, np.int64)
        self._dropped, self._share = [], 1
        arrays = inverter.finish() if inverter.passage_count else None
        if arrays:
            if not self._adopt(arrays, dropped):
                self.drop(dropped.tolist())
                self.add_stored(arrays.block_ids.tolist())
                self.flush()
        elif len(dropped):
            with self._store.locked():
                self._commit([], dropped)

    def _adopt(self, arrays: SegmentArrays, dropped: Array) -> bool:
        """Fails if another writer changed its sessions: their words may have been erased."""
        with ExitStack() as stack:
            # The file is there before the lock is let go, so that any later erasure removes it.
            with self._store.locked():
                if self._is_outdated(arrays, dropped):
                    return False
                stage = stack.enter_context(self._catalog.staging(arrays))
            staged = stage()
            with self._store.locked():
                if self._is_outdated(arrays, dropped) or not self._catalog.is_staged(staged):
                    return False
                self._commit([staged], dropped)
        return True

    def _is_outdated(self, arrays: SegmentArrays, dropped: Array) -> bool:
        is_gone = ~stored_among(self._store, "blocks", "id", arrays.block_ids)
        return bool(is_gone.any()) and not (
            np.isin(arrays.block_ids[is_gone], dropped).all()
            and stored_among(self._store, "sessions", "key", arrays.block_sessions[is_gone]).all()
        )

    def _commit(self, staged: list[OpenSegment], dropped: Array) -> None:
        # A block can come again: after it was dropped, or through another writer.
        dropped = dropped[~stored_among(self._store, "blocks", "id", dropped)]
        segments, _ = self._catalog.salvage()
        delete_blocks(segments, np.append(dropped, live_block_ids(staged)))
        for entry, arrays in staged:
            is_repeat = np.ones(len(arrays.block_ids), bool)
            is_repeat[first_places(arrays.block_ids)] = False
            entry.delete_blocks(arrays, is_repeat | np.isin(arrays.block_ids, dropped))
        self._catalog.commit(segments + staged)
