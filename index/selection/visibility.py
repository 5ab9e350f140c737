"""Which sessions a caller can see, as SQL conditions, and which one an id names."""

import glob
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from index.api.errors import NoSuchSession
from index.api.folders import comparable, is_absolute, project_of
from index.api.requests import Scope
from index.api.source_names import source_list
from index.config.settings import Settings
from index.store.database import Store
from index.store.session_folders import EXCLUDED_IDS
from index.store.sessions import SessionRow, select_rows


class Condition(NamedTuple):
    sql: str
    values: tuple[Any, ...] = ()

    def also(self, sql: str, *values: Any) -> "Condition":
        return self.join("AND", sql, *values)

    def among(self, column: str, values: Sequence[Any]) -> "Condition":
        return self.also(f"{column} IN ({', '.join('?' * len(values))})", *values)

    def join(self, word: str, sql: str, *values: Any) -> "Condition":
        return Condition(f"{self.sql} {word} {sql}", self.values + values)

    def rows(self, store: Store, ending: str = "") -> list[SessionRow]:
        return select_rows(store, f"{self.sql} {ending}", *self.values)


EVERYTHING = Condition("TRUE")


def visible_to(settings: Settings, scope: Scope) -> Condition:
    """A subagent is part of its parent's conversation, and is hidden wherever that is."""
    own = _in_scope(settings, scope)
    hidden = Condition("SELECT id FROM sessions WHERE state = 'withdrawn'")
    if own != EVERYTHING:
        hidden = hidden.join(
            "UNION",
            f"SELECT id FROM sessions WHERE id IN (SELECT parent_id FROM sessions WHERE"
            f" parent_id > '' AND {own.sql}) AND ({own.sql}) IS NOT TRUE",
            *own.values,
            *own.values,
        )
    if regex := settings.any_exclusion:
        hidden = hidden.join("UNION", EXCLUDED_IDS, regex)
        own = own.also(f"id NOT IN ({EXCLUDED_IDS})", regex)
    return own.also(
        "state != 'withdrawn' AND (parent_id IS NULL OR parent_id NOT IN"
        f" (WITH RECURSIVE hidden(id) AS ({hidden.sql} UNION SELECT sessions.id"
        " FROM hidden JOIN sessions ON parent_id = hidden.id) SELECT id FROM hidden))",
        *hidden.values,
    )


def _in_scope(settings: Settings, scope: Scope) -> Condition:
    condition = EVERYTHING
    for source in settings.exclude_sources:
        condition = condition.also("source != ?", source)
    return within(condition, scope.source, scope.working_dir)


def would_show(
    store: Store, settings: Settings, scope: Scope, source: str, working_dir: str | None
) -> bool:
    """Whether a new session of that source and folder would be visible."""
    folder = comparable(working_dir) if working_dir else None
    if folder and settings.excluded_among([folder, project_of(folder)]):
        return False
    own = _in_scope(settings, scope)
    query = f"SELECT 1 FROM (SELECT ? AS source, ? AS folder) WHERE {own.sql}"
    return bool(store.execute(query, (source, folder, *own.values)).fetchall())


def within(condition: Condition, source: str | None, working_dir: str | None) -> Condition:
    if source:
        condition = condition.among("source", source_list(source))
    if working_dir and is_absolute(working_dir):
        return condition.also("instr(folder || '/', ?) = 1", f"{comparable(working_dir)}/")
    if working_dir:
        return condition.also("matches_glob(folder, ?)", glob.escape(working_dir))
    return condition


def find_session(store: Store, visible: Condition, name: str) -> SessionRow:
    """By its id, its source's own id, or a start of either that only it has."""
    name = name.strip()
    starts = (name, f"{name}\U0010ffff")
    for condition in (
        visible.also("id = ?", name),
        visible.also("external_id = ?", name),
        visible.also("(id BETWEEN ? AND ? OR external_id BETWEEN ? AND ?)", *starts, *starts),
    ):
        rows = condition.rows(store, "ORDER BY parent_id IS NOT NULL, id LIMIT 50") if name else []
        # A subagent's id starts with its parent's.
        rows = rows[:1] + [row for row in rows[1:] if row.parent_id != rows[0].id]
        if len(rows) == 1:
            return rows[0]
        if rows:
            raise ambiguous_id(name, [row.id for row in rows])
    shown = re.sub(r"\s+", " ", name[:100])
    raise NoSuchSession(
        f"No session has the id {shown!r}. List or search the sessions to find its id."
    )


def ambiguous_id(start: str, ids: list[str]) -> NoSuchSession:
    return NoSuchSession(
        f"Several sessions have ids that start with {start!r}, such as {', '.join(ids[:4])}. "
        "Give more of it."
    )
