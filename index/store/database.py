"""Opens the store, at this release's format or not at all, and orders its writers."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from xxhash import xxh3_64_intdigest

from index.api.errors import StoreDamaged, StoreUnusable
from index.api.folders import matches_glob
from index.config.data_folder import DataFolder
from index.config.exclusions import is_excluded
from index.store.schema import MIGRATIONS

_BUSY_MILLISECONDS = 30_000
_USUAL_TUNING = "PRAGMA cache_size = -800; PRAGMA synchronous = FULL"
_OWN_TABLES = "'holdings', 'touched_files', 'forgotten'"


class Store(sqlite3.Connection):
    """A connection for one thread at a time. It can write only while it holds the commit lock.

    SQLite up to 3.51.2 can corrupt its log when two processes write or checkpoint at once.
    """

    def __init__(self, data: DataFolder) -> None:
        super().__init__(
            data.store,
            timeout=_BUSY_MILLISECONDS / 1000,
            isolation_level=None,
            check_same_thread=False,
        )
        self.data = data
        # The keys of sessions in which a read met damage that is not on record yet.
        self.damage_met: set[int] = set()
        self._path = str(data.store)
        self._file = file_identity(self._path)
        self._is_locked = False

    @property
    def is_in_place(self) -> bool:
        """An open file lives on when it is removed or replaced, and would take writes unseen."""
        return file_identity(self._path) == self._file

    def format_version(self) -> int:
        (version,) = self.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise StoreUnusable(
                f"{self._path} was written by a newer release (format {version}; this one reads "
                f"up to {len(MIGRATIONS)}). It was left untouched. Upgrade chat-history-mcp, and "
                "restart the client."
            )
        return int(version)

    def own_version(self) -> int:
        """As `format_version`, for a file that may not be a store at all."""
        with self.reading():
            version = self.format_version()
            tables, own_tables = self.execute(
                f"SELECT count(*), total(name IN ({_OWN_TABLES})) FROM sqlite_master"
            ).fetchone()
        if tables and not own_tables:
            raise StoreUnusable(
                f"{self._path} belongs to another program, and was left untouched. Give "
                "CHAT_HISTORY_DIR a folder of its own."
            )
        if tables and version <= 0:
            raise StoreDamaged(self._path, "it has no format version")
        return version

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Holds the commit lock, which orders writes to the store and to the index. It nests."""
        if self._is_locked:
            yield
            return
        with self.data.lock("commit"):
            self._check_in_place()
            self.format_version()
            self.execute("PRAGMA query_only = OFF")
            self._is_locked = True
            try:
                yield
            finally:
                self._is_locked = False
                self.execute("PRAGMA query_only = ON")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction, or a part of the one that is being written."""
        if self._is_locked and self.in_transaction:
            yield
            return
        with self.locked(), self._transaction("IMMEDIATE"):
            yield
            self._check_in_place()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """The store as of one moment. Keep it short: erasing has to outwait it."""
        with self._transaction("DEFERRED"):
            self.format_version()
            yield

    @contextmanager
    def _transaction(self, mode: str) -> Iterator[None]:
        self.execute(f"BEGIN {mode}")
        try:
            yield
            self.execute("COMMIT")
        finally:
            if self.in_transaction:
                self.execute("ROLLBACK")

    def _check_in_place(self) -> None:
        if not self.is_in_place:
            raise StoreUnusable(f"{self._path} was removed or replaced, so nothing was written.")

    @contextmanager
    def tuned_for_batches(self, is_durable: bool) -> Iterator[None]:
        """Unless `is_durable`, a power cut may take back the last commits."""
        # Keys are hashes, so a batch of many sessions touches most pages of their indexes.
        self.execute("PRAGMA cache_size = -16000")
        self.execute(f"PRAGMA synchronous = {'FULL' if is_durable else 'NORMAL'}")
        try:
            yield
        finally:
            self.executescript(_USUAL_TUNING)

    def empty_log(self) -> bool:
        """Moves the write-ahead log into the store. False if a reader still needs it."""
        with self.locked():
            # Every writer waits while this does.
            self.execute("PRAGMA busy_timeout = 50")
            try:
                is_blocked, _, _ = self.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            finally:
                self.execute(f"PRAGMA busy_timeout = {_BUSY_MILLISECONDS}")
        return not is_blocked


def file_identity(path: str | Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_dev, status.st_ino


def create_store(data: DataFolder) -> None:
    """Makes the folder and an empty file, where they are lacking."""
    data.create()
    if not data.store.exists():
        data.store.touch(mode=0o600)


def open_store(data: DataFolder) -> Store:
    if not data.store.exists():
        raise StoreUnusable(f"{data.store} was removed. Restart the client to begin a new one.")
    store = Store(data)
    try:
        is_outdated = store.own_version() < len(MIGRATIONS)
        # Freed pages are zeroed, so that what is erased leaves no trace in the file.
        store.executescript(
            "PRAGMA secure_delete = ON; PRAGMA query_only = ON; PRAGMA temp_store = MEMORY;"
            f"PRAGMA journal_size_limit = 4000000; {_USUAL_TUNING}"
        )
        store.create_function("matches_glob", 2, matches_glob, deterministic=True)
        store.create_function("is_excluded", 2, is_excluded)
        if is_outdated:
            _migrate(store)
    except BaseException:
        store.close()
        raise
    return store


def _migrate(store: Store) -> None:
    with store.locked():
        version = store.own_version()
        store.execute("PRAGMA journal_mode = WAL")
        for number, (script, convert) in enumerate(MIGRATIONS[version:], version + 1):
            store.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}")
            if convert:
                convert(store)
            store.execute("COMMIT")


def data_version(store: Store) -> int:
    """Changes whenever another connection commits."""
    return int(store.execute("PRAGMA data_version").fetchone()[0])


def key_of(data: bytes) -> int:
    """Keys are hashes, so that processes need not agree on numbers."""
    return xxh3_64_intdigest(data) >> 1


def as_json(value: Any) -> str:
    return msgspec.json.encode(value).decode()
