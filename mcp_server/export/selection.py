"""Which sessions an export holds, and in what order."""

from collections.abc import Iterable, Iterator

from index.requests import Filters
from index.sight import Condition, filtered, find_session
from index.store.database import Store
from index.store.sessions import SessionRow, with_subagents


def named_ids(store: Store, sight: Condition, names: Iterable[str]) -> list[str]:
    return [find_session(store, sight, name).id for name in names]


def matching_ids(store: Store, sight: Condition, filters: Filters) -> list[str]:
    """Newest first. Subagents come last, which matters for those whose parent is not here."""
    wanted = filtered(sight, filters)
    rows = store.execute(
        f"SELECT id FROM sessions WHERE {wanted.sql}"
        " ORDER BY parent_id IS NOT NULL, iif(parent_id IS NULL, -updated_at, created_at), id",
        wanted.values,
    )
    return [session_id for (session_id,) in rows]


def families(store: Store, sight: Condition, ids: list[str]) -> Iterator[SessionRow]:
    """Each session once, followed by its subagents."""
    done = set()
    for session_id in ids:
        for row in with_subagents(store, sight.also("id = ?", session_id).rows(store)):
            if row.id not in done and sight.also("id = ?", row.id).rows(store):
                done.add(row.id)
                yield row


def hidden_count(store: Store, sight: Condition) -> int:
    query = f"SELECT count(*) FROM sessions WHERE NOT ({sight.sql})"
    return int(store.execute(query, sight.values).fetchone()[0])
