"""A made-up goose database, kept open in WAL mode as a running goose keeps it."""

import json
import sqlite3
from datetime import UTC, datetime
from pathlib import Path

from parsers.contract import Home
from parsers.sources.goose.source import SOURCE

_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE sessions (id TEXT PRIMARY KEY, name TEXT, session_type TEXT, working_dir TEXT,
    created_at TIMESTAMP, updated_at TIMESTAMP, parent_session_id TEXT);
CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, message_id TEXT, session_id TEXT,
    role TEXT, content_json TEXT, created_timestamp INTEGER, metadata_json TEXT);
"""


class GooseStore:
    def __init__(self, home):
        self.path = next(iter(SOURCE.roots(Home(home)))) / "sessions.db"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.database = sqlite3.connect(self.path, isolation_level=None)
        self.database.executescript(_SCHEMA)

    def session(self, session_id, *texts, name="", start="2026-03-02 10:00:00", cwd="/work/notes"):
        values = (session_id, name, cwd, start, start)
        self.database.execute("INSERT INTO sessions VALUES (?, ?, 'user', ?, ?, ?, NULL)", values)
        for number, text in enumerate(texts):
            self.say(session_id, text, "assistant" if number % 2 else "user")
        return session_id

    def say(self, session_id, text, role="user"):
        start, count = self.database.execute(
            "SELECT created_at, (SELECT count(*) FROM messages WHERE session_id = sessions.id)"
            " FROM sessions WHERE id = ?",
            (session_id,),
        ).fetchone()
        time = datetime.fromisoformat(start).replace(tzinfo=UTC).timestamp() + count
        content = json.dumps([{"type": "text", "text": text}])
        self.database.execute(
            "INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, NULL)",
            (f"msg_{session_id}_{count}", session_id, role, content, time),
        )

    def delete(self, session_id):
        self.database.execute("DELETE FROM messages WHERE session_id = ?", (session_id,))
        self.database.execute("DELETE FROM sessions WHERE id = ?", (session_id,))

    def close(self):
        self.database.close()

    def uninstall(self):
        self.close()
        for ending in ("", "-wal", "-shm"):
            Path(f"{self.path}{ending}").unlink(missing_ok=True)
