"""The store's format. Its version counts the migrations applied; a released one never changes."""

import sqlite3
from collections.abc import Callable
from typing import NamedTuple

import msgspec
import zstandard

from index.store.packing import Packed, compress, encode
from parsers.records import Message


class Migration(NamedTuple):
    """`convert` runs after the script, in the same transaction."""

    script: str
    convert: Callable[[sqlite3.Connection], None] | None = None


_TABLES = """
CREATE TABLE sessions (
    key INTEGER NOT NULL UNIQUE,  -- a hash of id
    id TEXT NOT NULL UNIQUE,
    external_id TEXT NOT NULL,
    source TEXT NOT NULL,
    title TEXT,
    opening TEXT NOT NULL,        -- the first prompt, cut short
    working_dir TEXT,
    folder TEXT,                  -- working_dir, as filters compare it
    created_at REAL NOT NULL,
    updated_at REAL NOT NULL,
    message_count INTEGER NOT NULL,
    size INTEGER NOT NULL,        -- messages of every kind
    state TEXT NOT NULL,          -- live, archived, or withdrawn: deleted in its own tool
    parent_id TEXT,
    resume TEXT,
    metadata TEXT NOT NULL,
    incarnation TEXT NOT NULL,
    redactor INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    ledger BLOB NOT NULL          -- what the next write needs to know of the last
);
CREATE INDEX sessions_listed ON sessions (parent_id, updated_at, id, state);
CREATE INDEX sessions_external ON sessions (external_id);
CREATE INDEX sessions_redactor ON sessions (redactor);

CREATE TABLE blocks (
    id INTEGER NOT NULL UNIQUE,
    session INTEGER NOT NULL,
    first INTEGER NOT NULL,
    size INTEGER NOT NULL,
    data BLOB NOT NULL,           -- zstandard over a MessagePack list of messages
    UNIQUE (session, first)
);

CREATE TABLE touched_files (
    session INTEGER NOT NULL,
    path TEXT NOT NULL,
    edited INTEGER NOT NULL,
    PRIMARY KEY (session, path)
) WITHOUT ROWID;

-- Each file, and each session of a database, that has been read.
CREATE TABLE units (
    id INTEGER NOT NULL UNIQUE,
    source TEXT NOT NULL,
    path BLOB NOT NULL,
    key TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    has_content INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    problems TEXT NOT NULL,
    bookmark BLOB
);
CREATE INDEX units_path ON units (path);
CREATE INDEX units_failed ON units (source) WHERE failed;

CREATE TABLE holdings (
    unit INTEGER NOT NULL,
    session INTEGER NOT NULL,
    PRIMARY KEY (unit, session)
) WITHOUT ROWID;
CREATE INDEX holdings_session ON holdings (session);

CREATE TABLE titles (session_id TEXT PRIMARY KEY, title TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE forgotten (
    id TEXT PRIMARY KEY,
    incarnation TEXT NOT NULL,
    parent_id TEXT
) WITHOUT ROWID;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
"""

# `packing` says what a block's two columns hold.
_DIALOGUE_APART = """
ALTER TABLE blocks RENAME COLUMN data TO dialogue;
ALTER TABLE blocks ADD COLUMN rest BLOB NOT NULL DEFAULT x'';
CREATE INDEX sessions_counted
    ON sessions (parent_id, source, folder, state, created_at, updated_at);
"""


def _repack_blocks(store: sqlite3.Connection) -> None:
    """They keep their ids. One statement for them all would hold the whole store in memory."""
    for (key,) in store.execute("SELECT rowid FROM blocks").fetchall():
        (data,) = store.execute("SELECT dialogue FROM blocks WHERE rowid = ?", (key,)).fetchone()
        try:
            messages = msgspec.msgpack.decode(zstandard.decompress(data), type=list[Message])
            packed = compress(encode(messages))
        except zstandard.ZstdError:
            # Its bytes are kept, and it still reads as damaged.
            packed = Packed(b"", data)
        store.execute("UPDATE blocks SET dialogue = ?, rest = ? WHERE rowid = ?", (*packed, key))


MIGRATIONS = (Migration(_TABLES), Migration(_DIALOGUE_APART, _repack_blocks))
