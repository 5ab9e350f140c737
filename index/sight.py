"""Which sessions a caller can see, and which a filter leaves, as SQL conditions."""

import glob
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from index.errors import BadRequest, NoSuchSession
from index.folders import comparable, is_absolute
from index.requests import Filters
from index.settings import Settings
from index.source_names import source_named
from index.store.database import Store
from index.store.sessions import SessionRow, select_rows


class Condition(NamedTuple):
    sql: str
    values: tuple[Any, ...] = ()

    def also(self, sql: str, *values: Any) -> "Condition":
        return Condition(f"{self.sql} AND {sql}", self.values + values)

    def rows(self, store: Store, ending: str = "") -> list[SessionRow]:
        return select_rows(store, f"{self.sql} {ending}", *self.values)


@dataclass(frozen=True)
class Scope:
    """All that one server may show. `source` may name several, with commas."""

    source: str | None = None
    working_dir: str | None = None


def in_sight(settings: Settings, scope: Scope) -> Condition:
    condition = Condition("state != 'withdrawn'")
    for source in settings.exclude_sources:
        condition = condition.also("source != ?", source)
    for pattern in settings.exclude_projects:
        condition = condition.also("NOT matches_glob(folder, ?)", pattern)
    return _placed(condition, scope.source, scope.working_dir)


def source_list(names: str) -> list[str]:
    return [source_named(name) for name in names.split(",")]


def _placed(condition: Condition, source: str | None, working_dir: str | None) -> Condition:
    if source:
        names = source_list(source)
        condition = condition.also(f"source IN ({', '.join('?' * len(names))})", *names)
    if working_dir and is_absolute(working_dir):
        return condition.also("instr(folder || '/', ?) = 1", f"{comparable(working_dir)}/")
    if working_dir:
        return condition.also("matches_glob(folder, ?)", glob.escape(working_dir))
    return condition


def date_range(filters: Filters) -> tuple[float | None, float | None]:
    if not filters.after_date and not filters.before_date:
        return None, None
    from index.search.dates import filter_span

    after = filter_span(filters.after_date, "after_date").start if filters.after_date else None
    before = filter_span(filters.before_date, "before_date").end if filters.before_date else None
    if after and before and after > before:
        raise BadRequest("after_date is later than before_date, so nothing could match. Swap them.")
    return after, before


def filtered(condition: Condition, filters: Filters) -> Condition:
    condition = _placed(condition, filters.source, filters.working_dir)
    after, before = date_range(filters)
    if after is not None:
        condition = condition.also("updated_at >= ?", after)
    if before is not None:
        # Times are shown to the second, and a time that was shown must match itself.
        condition = condition.also("created_at < ?", int(before) + 1)
    if filters.file:
        touched = touching(filters.file)
        condition = condition.also(touched.sql, *touched.values)
    return condition


def touching(file: str, edits_only: bool = False) -> Condition:
    """Sessions that touched the file or anything in the folder, and their parents."""
    path = re.sub(r"[%_!]", r"!\g<0>", comparable(file).removeprefix("./"))
    patterns = [path] if is_absolute(file) else [f"%/{path}", path]
    patterns += [f"{pattern}/%" for pattern in patterns]
    matches = " OR ".join(["path LIKE ? ESCAPE '!'"] * len(patterns))
    # The first test is one pass over a path, and rules out nearly all of them.
    return Condition(
        "id IN (SELECT iif(own, id, coalesce(parent_id, id))"
        " FROM sessions, (SELECT 0 AS own UNION SELECT 1) WHERE key IN"
        f" (SELECT session FROM touched_files WHERE edited >= {edits_only:d}"
        f" AND path LIKE ? ESCAPE '!' AND ({matches})))",
        (f"%{path}%", *patterns),
    )


def find_session(store: Store, sight: Condition, name: str) -> SessionRow:
    """By its id, its source's own id, or a start of either that only it has."""
    name = name.strip()
    starts = (name, f"{name}\U0010ffff")
    for condition in (
        sight.also("id = ?", name),
        sight.also("external_id = ?", name),
        sight.also("(id BETWEEN ? AND ? OR external_id BETWEEN ? AND ?)", *starts, *starts),
    ):
        rows = condition.rows(store, "ORDER BY parent_id IS NOT NULL, id LIMIT 50") if name else []
        # A subagent's id starts with its parent's.
        rows = rows[:1] + [row for row in rows[1:] if row.parent_id != rows[0].id]
        if len(rows) == 1:
            return rows[0]
        if rows:
            examples = ", ".join(row.id for row in rows[:4])
            raise NoSuchSession(
                f"Several sessions have ids that start with {name!r}, such as {examples}. "
                "Give more of it."
            )
    shown = re.sub(r"\s+", " ", name[:100])
    raise NoSuchSession(
        f"No session has the id {shown!r}. List or search the sessions to find its id."
    )
