"""Part of a session for a person to read: every kind of message, and no limit on a reply's size."""

from dataclasses import dataclass
from itertools import islice

from index.results import MessageInfo, SessionInfo, message_info, session_info
from index.sight import Condition, find_session
from index.store.blocks import messages_from
from index.store.database import Store


@dataclass
class Stretch:
    """`size` counts all the session's messages, of any kind."""

    session: SessionInfo
    size: int
    messages: list[MessageInfo]
    parent: SessionInfo | None
    subagents: list[SessionInfo]


def read_stretch(store: Store, sight: Condition, session_id: str, indexes: range) -> Stretch:
    row = find_session(store, sight, session_id)
    pairs = islice(messages_from(store, row.key, indexes.start), len(indexes))
    children = sight.also("parent_id = ?", row.id).rows(store, "ORDER BY created_at, id")
    return Stretch(
        session_info(row),
        row.size,
        [message_info(*pair) for pair in pairs],
        next(iter(sessions_with_ids(store, sight, [row.parent_id or ""]).values()), None),
        [session_info(child) for child in children],
    )


def sessions_with_ids(store: Store, sight: Condition, ids: list[str]) -> dict[str, SessionInfo]:
    rows = sight.also(f"id IN ({', '.join('?' * len(ids))})", *ids).rows(store)
    return {row.id: session_info(row) for row in rows}
