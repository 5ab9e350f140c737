"""The process that makes the vectors which the store's blocks lack, newest first."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from index.api.errors import HistoryError
from index.config.data_folder import DATA_VARIABLE, DataFolder
from index.inverted.arrays import Array
from index.semantic.chunks import Chunk, chunks_of
from index.semantic.encoder import Encoder
from index.semantic.folder import SemanticFolder, blocks_stamp
from index.semantic.launch import LINGERS_VARIABLE, LOCK, TIED_VARIABLE
from index.semantic.shards import CHUNK, Shard, Shards, in_bytes, scales_of
from index.store.blocks import block_with_id, sizes_newest_first
from index.store.database import Store, open_store
from index.store.integers import integers, stored_among

# A kill loses at most this many, which take a few seconds.
_BATCH_CHUNKS = 300
_BATCH_BLOCKS = 2000
_MAX_THREADS = 4
# A session that is going on appends again soon, and starting anew costs more than waiting.
_LINGER_SECONDS, _LOOK_SECONDS = 60, 2
# Others take the lock for a moment, to see whether it is free.
_LOCK_SECONDS = 0.5
_NICENESS = 10

_Batch = dict[int, list[Chunk]]


class Maker:
    """Hold the lock while using it."""

    def __init__(self, folder: SemanticFolder, store: Store) -> None:
        self._folder, self._store = folder, store
        self._switch, self._model = folder.switch_stamp(), folder.model()
        self._encoder = Encoder(self._model, folder.model_files(self._model))
        self._shards = Shards(folder.vectors(self._model))
        self._width = len(self._encoder.passage(""))

    @property
    def is_wanted(self) -> bool:
        return self._folder.switch_stamp() == self._switch

    @property
    def is_complete(self) -> bool:
        return self._folder.is_complete(self._model, self._store)

    def make(self) -> None:
        """For the blocks that the store has now."""
        store, shards = self._store, self._shards
        with store.reading():
            stamp, newest_first = blocks_stamp(store), [key for key, _ in sizes_newest_first(store)]
        done = set(shards.blocks().tolist())
        # Blocks that an append replaced are still here, so their chunks are not embedded again.
        known = {
            text: vector
            for shard in shards.read().values()
            for text, vector in zip(shard.chunks["text"].tolist(), shard.vectors, strict=True)
        }
        cores = os.cpu_count() or 1
        with ThreadPoolExecutor(min(cores, max(cores // 2, 2), _MAX_THREADS)) as threads:
            for batch in self._batches([key for key in newest_first if key not in done]):
                texts = {_hash(chunk): chunk.text for own in batch.values() for chunk in own}
                new = [key for key in texts if key not in known]
                vectors = threads.map(self._encoder.passage, [texts[key] for key in new])
                known.update(zip(new, map(in_bytes, vectors), strict=True))
                if not self._keep(self._shard(batch, known)):
                    return
        with store.locked():
            if self.is_wanted:
                self._folder.vectors(self._model).mkdir(exist_ok=True)
                # A block that came meanwhile may still need the vectors of the one it replaced.
                if blocks_stamp(store) == stamp:
                    shards.drop_all_but(integers(store, "id", "blocks"))
                    self._folder.mark_complete(self._model, stamp)

    def _batches(self, block_ids: list[int]) -> Iterator[_Batch]:
        batch: _Batch = {}
        size = 0
        for key in block_ids:
            if block := block_with_id(self._store, key):
                batch[key] = list(chunks_of(block))
                size += len(batch[key])
            if size >= _BATCH_CHUNKS or len(batch) >= _BATCH_BLOCKS:
                yield batch
                batch, size = {}, 0
        if batch:
            yield batch

    def _shard(self, batch: _Batch, known: dict[int, Array]) -> Shard:
        rows = [
            (key, _hash(chunk), chunk.place, chunk.start, chunk.end)
            for key, own in batch.items()
            for chunk in own
        ]
        vectors = np.array([known[row[1]] for row in rows], np.int8).reshape(-1, self._width)
        blocks = np.array(list(batch), np.int64)
        return Shard(blocks, np.array(rows, CHUNK), scales_of(vectors), vectors)

    def _keep(self, shard: Shard) -> bool:
        """Under the lock that erasing takes, so nothing erased meanwhile gets a vector."""
        with self._store.locked():
            if not self.is_wanted:
                return False
            self._folder.vectors(self._model).mkdir(exist_ok=True)
            is_stored = stored_among(self._store, "blocks", "id", shard.blocks)
            self._shards.add(shard.of_blocks(shard.blocks[is_stored]))
            self._shards.merge_small()
        return True


def _hash(chunk: Chunk) -> int:
    return xxh3_64_intdigest(chunk.text.encode())


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main() -> None:
    if sys.platform != "win32":
        os.nice(_NICENESS)
    data = DataFolder(Path(os.environ[DATA_VARIABLE]))
    patience = _LINGER_SECONDS if os.environ[LINGERS_VARIABLE] else 0
    try:
        with (
            suppress(TimeoutError),
            data.lock(LOCK).acquire(timeout=_LOCK_SECONDS),
            closing(open_store(data)) as store,
        ):
            maker = Maker(SemanticFolder(data), store)
            # Only now: on Windows, loading a library hangs while a thread reads standard input.
            if os.environ[TIED_VARIABLE]:
                threading.Thread(target=_end_with_parent, daemon=True).start()
            last_work = time.monotonic()
            while maker.is_wanted and store.is_in_place:
                if not maker.is_complete:
                    maker.make()
                    last_work = time.monotonic()
                elif time.monotonic() - last_work >= patience:
                    return
                if patience:
                    time.sleep(_LOOK_SECONDS)
    except (HistoryError, OSError) as error:
        sys.exit(str(error))
