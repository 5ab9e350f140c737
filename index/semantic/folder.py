"""What search by meaning keeps in the data folder. All of it is fetched or derived."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from index.api.errors import HistoryError
from index.api.hints import command_line
from index.config.data_folder import DataFolder
from index.store.database import Store

# Raised with any change to the chunks or the shards' format; the vectors are then made anew.
_VECTORS_VERSION = 1


class ModelUnusable(HistoryError):
    """Its one argument is the cause, worded to follow "since"."""

    def __str__(self) -> str:
        remedy = command_line("semantic", "on")
        return f"Only words are searched, since {self.args[0]}. Run `{remedy}`."


class Model(msgspec.Struct, frozen=True):
    """`digest` is that of its files. `baseline` is the similarity that it gives unrelated texts."""

    name: str
    digest: str
    pools_first_token: bool = False
    query_prefix: str = ""
    passage_prefix: str = ""
    baseline: float = 0


class SemanticFolder:
    """Search by meaning is on while `record` exists."""

    def __init__(self, data: DataFolder) -> None:
        self.data = data
        self.path = data.path / "semantic"
        self.record = self.path / "model.json"
        self._record_path = str(self.record)

    def switch_stamp(self) -> tuple[int, int] | None:
        """None when it is off. It changes each time that it is turned on."""
        try:
            status = os.stat(self._record_path)
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns

    def model(self) -> Model:
        try:
            return msgspec.json.decode(self.record.read_bytes(), type=Model)
        except (OSError, ValueError):
            raise ModelUnusable(f"{self.record} cannot be read") from None

    def model_files(self, model: Model) -> Path:
        return self.path / f"model-{model.digest}"

    def vectors(self, model: Model) -> Path:
        return self.path / f"vectors-{_VECTORS_VERSION}-{model.digest}"

    def all_vectors(self) -> list[Path]:
        return list(self.path.glob("vectors-*"))

    def mark_complete(self, model: Model, blocks: str) -> None:
        (self.path / "complete").write_text(self._state(model, blocks), encoding="utf-8")

    def is_complete(self, model: Model, store: Store) -> bool:
        """Without reading a vector, so that a server can ask."""
        with suppress(OSError, ValueError):
            marked = (self.path / "complete").read_text(encoding="utf-8")
            return marked == self._state(model, blocks_stamp(store))
        return False

    def _state(self, model: Model, blocks: str) -> str:
        vectors = self.vectors(model)
        return f"{blocks} {vectors.name} {sorted(path.name for path in vectors.iterdir())}"


def blocks_stamp(store: Store) -> str:
    """Ids are hashes, so this changes with any block."""
    return str(store.execute("SELECT count(*), sum(id & 0xFFFFFFFF) FROM blocks").fetchone())


def write_whole(path: Path, data: bytes) -> None:
    """A kill leaves the old file or the new one."""
    unfinished = path.with_suffix(".new")
    unfinished.write_bytes(data)
    unfinished.replace(path)
