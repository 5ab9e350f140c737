"""Erases our copy of sessions. It never touches a source."""

from index.errors import NoSuchSession
from index.ingest import upkeep
from index.ingest.writer import Writer
from index.store.database import fact, set_fact, transaction
from index.store.facts import ERASURE_PENDING
from index.store.sessions import SessionRow, erase_session, session_key

_READ_BY = "SELECT unit FROM holdings WHERE session = ?"


def erase(writer: Writer, rows: list[SessionRow], keep_out: bool) -> None:
    """When this returns, no file in the data folder holds the sessions' text."""
    store = writer.store
    with writer.data.lock("commit"), transaction(store):
        for row in rows:
            erase_session(store, row)
            # A bookmark holds the session's title.
            store.execute(f"UPDATE units SET bookmark = NULL WHERE id IN ({_READ_BY})", (row.key,))
            if keep_out:
                store.execute(
                    "REPLACE INTO forgotten VALUES (?, ?, ?)",
                    (row.id, row.incarnation, row.parent_id),
                )
        # If this process is killed now, the next pass finishes the job.
        set_fact(store, ERASURE_PENDING, fact(store, ERASURE_PENDING, str) or "sessions")
    upkeep.finish_erasure(writer)


def let_in_again(writer: Writer, session_id: str, dry_run: bool) -> list[str]:
    """Has the session and its subagents read again. Returns the ids that were forgotten."""
    store = writer.store
    with writer.data.lock("commit"), transaction(store):
        ids = [
            found
            for (found,) in store.execute(
                "SELECT id FROM forgotten WHERE ? IN (id, parent_id)", (session_id,)
            )
        ]
        if not ids:
            raise NoSuchSession(
                f"{session_id!r} is not a forgotten session's full id. `status` lists them."
            )
        for found in [] if dry_run else ids:
            store.execute("DELETE FROM forgotten WHERE id = ?", (found,))
            store.execute(
                f"UPDATE units SET fingerprint = '' WHERE id IN ({_READ_BY})", (session_key(found),)
            )
    return ids
