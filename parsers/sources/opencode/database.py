"""Reads the history tables of an OpenCode database. Others in it hold credentials."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from parsers.contract import Home, Unit
from parsers.records import Parsed, Problem
from parsers.shapes.json_text import Record, json_or_text
from parsers.shapes.pieces import emptying, in_pieces
from parsers.shapes.sqlite import column_names, read_only, table_names
from parsers.sources.opencode.turns import Generation, session

# Rows change in place only while a reply streams, so indexes and the last turns tell all.
_V1_STAMPS = """
    (SELECT count(*) FROM message WHERE session_id = s.id) AS turns,
    (SELECT count(*) || ':' || max(rowid) FROM part WHERE session_id = s.id) AS parts,
    (SELECT group_concat(time_updated || ':' || coalesce(
         (SELECT max(time_updated) || ':' || total(length(data))
          FROM part WHERE message_id = m.id), ''))
     FROM (SELECT id, time_updated FROM message WHERE session_id = s.id
           ORDER BY time_created DESC, id DESC LIMIT 3) m) AS latest_parts
"""
_V2_STAMPS = """
    (SELECT count(*) FROM session_message WHERE session_id = s.id) AS entries,
    (SELECT group_concat(time_updated || ':' || length(data))
     FROM (SELECT time_updated, data FROM session_message WHERE session_id = s.id
           ORDER BY seq DESC LIMIT 3)) AS latest_entries
"""


def places(home: Home, program: str = "opencode") -> Iterator[Path]:
    folder = home.xdg_data / program
    yield folder
    if (named := home.env.get(f"{program.upper()}_DB")) and named != ":memory:":
        yield folder / named


def _session_tables(tables: set[str]) -> list[str]:
    """Oldest first."""
    found: list[str] = [table for table in ("session", "session_v2") if table in tables]
    if tables and not (found and ({"message", "part"} <= tables or "session_message" in tables)):
        raise sqlite3.OperationalError("no such session tables: probably a newer format")
    return found


def fingerprints(path: Path) -> dict[str, str]:
    stamps: dict[str, str] = {}
    with read_only(path) as database:
        tables = table_names(database)
        columns = ["id, title, directory, time_updated"]
        if "part" in tables:
            columns.append(_V1_STAMPS)
        if "session_message" in tables:
            columns.append(_V2_STAMPS)
        for table in _session_tables(tables):
            for row in database.execute(f"SELECT {', '.join(columns)} FROM {table} s"):
                if row.get("turns") or row.get("entries"):
                    stamps[row["id"]] = repr(list(row.values()))
    return stamps


@in_pieces
def read(unit: Unit, program: str = "opencode") -> Iterator[Parsed]:
    problems: list[Problem] = []

    def rows(table: str, order: str) -> Iterator[Record]:
        """Each row with the fields of its JSON, if the table exists."""
        query = f"SELECT * FROM {table} WHERE session_id = ? ORDER BY {order}"
        for row in database.execute(query, (unit.key,)) if table in tables else ():
            if isinstance(data := json_or_text(row.pop("data")), dict):
                yield data | row
            else:
                problems.append(Problem(unit.where, f"{table} {row['id']} skipped: not valid JSON"))

    header: Record = {}
    with read_only(unit.path) as database:
        tables = table_names(database)
        for table in _session_tables(tables):
            header |= (
                database.execute(f"SELECT * FROM {table} WHERE id = ?", (unit.key,)).fetchone()
                or {}
            )
        if "worktree" in column_names(database, "project"):
            project = "SELECT worktree FROM project WHERE id = ?"
            header |= database.execute(project, (header.get("project_id"),)).fetchone() or {}
        generation = Generation.V2
        turns = [row | {"role": row["type"]} for row in rows("session_message", "seq")]
        # 1.x notes its changes of model and agent in the 2.x table too.
        if not any(turn["role"] in ("user", "assistant") for turn in turns):
            parts: defaultdict[str, list[Record]] = defaultdict(list)
            for part in rows("part", "id"):
                parts[part["message_id"]].append(part)
            if old := [
                row | {"content": parts.pop(row["id"], [])}
                for row in rows("message", "time_created, id")
            ]:
                generation, turns = Generation.V1, old
    yield from problems
    if "id" in header:
        yield from session(header, emptying(turns), generation, unit.where, program)
