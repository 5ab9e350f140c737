"""Lets the index follow the store, in segments that span many of the store's commits."""

from collections.abc import Iterable
from contextlib import ExitStack

import numpy as np

from index.data_folder import DataFolder
from index.inverted.arrays import first_places
from index.inverted.catalog import Catalog, OpenSegment, delete_blocks, live_block_ids
from index.inverted.documents import Block
from index.inverted.invert import FULL_OCCURRENCES, Inverter
from index.inverted.vocabulary import Vocabulary
from index.store.blocks import block_with_id
from index.store.database import Store
from index.store.integers import integers

# Small enough for the arrays of its words to stay in the processor's cache.
_CHUNK_CHARACTERS = 300_000
_MESSAGE_CHARACTERS = 200
# With one more chunk, a segment's passage numbers still fit in 16 bits.
_FULL_PASSAGES = 63_000
# Bounds a vocabulary's memory.
_MAX_TOKENS = 400_000


class Indexer:
    def __init__(self, data: DataFolder, store: Store, catalog: Catalog) -> None:
        self._data, self._store, self._catalog = data, store, catalog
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
            self._chunk.append(block)
            self._chunk_load += sum([len(m.content) + _MESSAGE_CHARACTERS for m in block.messages])
            if self._chunk_load >= _CHUNK_CHARACTERS:
                self._invert_chunk()
                if self._is_full():
                    self.flush()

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
            or len(self._inverter.vocabulary) > _MAX_TOKENS
        )

    def flush(self) -> None:
        self._invert_chunk()
        inverter, dropped = self._inverter, self._dropped
        self._dropped, self._share = [], 1
        parts = [inverter.finish()] if inverter.passage_count else []
        if len(inverter.vocabulary) > _MAX_TOKENS * 3 // 4:
            inverter.vocabulary = Vocabulary()
        if parts or dropped:
            with ExitStack() as stack:
                staged = [stack.enter_context(self._catalog.staged(part)) for part in parts]
                if self._commit(staged, dropped):
                    return
                block_ids = live_block_ids(staged).tolist()
            self.drop(dropped)
            self.add_stored(block_ids)
            self.flush()

    def _commit(self, staged: list[OpenSegment], dropped: list[int]) -> bool:
        """Fails if another writer took out any of the blocks: their words may be erased ones."""
        with self._data.lock("commit"):
            added, stored = live_block_ids(staged), integers(self._store, "id", "blocks")
            gone = added[~np.isin(added, stored)]
            if not np.isin(gone, dropped).all() or not all(map(self._catalog.is_staged, staged)):
                return False
            segments, _ = self._catalog.salvage()
            # A block can come again, through another writer or after it was dropped.
            delete_blocks(
                segments, np.append(added, np.setdiff1d(np.array(dropped, np.int64), stored))
            )
            for entry, arrays in staged:
                is_repeat = np.ones(len(added), bool)
                is_repeat[first_places(added)] = False
                entry.delete_blocks(arrays, is_repeat | np.isin(added, gone))
            self._catalog.commit(segments + staged)
            return True
