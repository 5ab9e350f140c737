"""Where everything is kept, and the locks that order its writers."""

import os
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from index.config.default_folder import default_folder

if TYPE_CHECKING:
    from filelock import BaseFileLock

# Raised with any change to the terms or the segment format; the index is then built anew.
INDEX_VERSION = 2
REPAIR_PREFIX = "chat-history-repair-"
DATA_VARIABLE = "CHAT_HISTORY_DIR"


@dataclass(frozen=True)
class DataFolder:
    path: Path

    @classmethod
    def default(cls) -> "DataFolder":
        if chosen := os.environ.get(DATA_VARIABLE):
            return cls(Path(chosen).expanduser().absolute())
        return cls(default_folder())

    @property
    def store(self) -> Path:
        return self.path / "store.db"

    @property
    def settings(self) -> Path:
        return self.path / "config.toml"

    @property
    def forgotten(self) -> Path:
        return self.path / "forgotten.jsonl"

    @property
    def marker(self) -> Path:
        """An empty file that is as old as the folder's use, and shows when that began anew."""
        return self.path / "chat-history-folder"

    def remove_damaged_copies(self) -> None:
        """The stores that `repair` set aside, and what it left if it was killed."""
        for path in self.path.glob("store.db.damaged-????????T??????*"):
            path.unlink()
        for folder in self.path.glob(f"{REPAIR_PREFIX}????????"):
            shutil.rmtree(folder)

    @property
    def index(self) -> Path:
        return self.path / f"index-{INDEX_VERSION}"

    def create(self) -> None:
        """Makes the folder the user's alone: it holds private text, and a pickle that is loaded."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.name == "posix" and self.path.stat().st_mode & 0o077:
            self.path.chmod(0o700)
        if not self.marker.exists():
            with suppress(FileExistsError):
                self.marker.touch(mode=0o600, exist_ok=False)

    def lock(self, name: str) -> "BaseFileLock":
        """A lock that dies with its holder.

        A process that needs several takes them in this order, so that none waits for ever:
        `watch-*`, held by the one server that follows a set of folders; `ingest`, for a pass over
        the sources; `saved`, while a session is saved or erased; `commit`, for the moment of a
        write. `vectors`, held by the one process that makes them, comes before `commit`.
        `token` is never held with another.
        """
        from filelock import FileLock

        # The lock would make every folder above it, and so bring back one that was removed.
        (self.path / "locks").mkdir(mode=0o700, exist_ok=True)
        return FileLock(self.path / "locks" / name, mode=0o600, poll_interval=0.005)

    def token(self) -> str:
        """The secret that HTTP clients and the viewer must show."""
        self.create()
        path = self.path / "token"
        with self.lock("token"):
            if not path.exists() or not path.read_text(encoding="utf-8").strip():
                path.touch(mode=0o600)
                path.write_text(secrets.token_urlsafe(32), encoding="utf-8")
            return path.read_text(encoding="utf-8").strip()
