"""Part of a session for a person to read: every kind of message, and no limit on a reply's size."""

from itertools import islice

from index.api.results import MessageRange, SessionInfo, message_info
from index.selection.visibility import Condition, find_session
from index.store.blocks import messages_from
from index.store.database import Store
from index.store.sessions import session_info
from index.work.keeping import failed_indexes


def read_range(store: Store, visible: Condition, session_id: str, indexes: range) -> MessageRange:
    row = find_session(store, visible, session_id)
    pairs = islice(messages_from(store, row.key, indexes.start), len(indexes))
    messages, failed = [message_info(*pair) for pair in pairs], failed_indexes(store, row.key)
    for message in messages:
        message.failed = message.index in failed
    children = visible.also("parent_id = ?", row.id).rows(store, "ORDER BY created_at, id")
    return MessageRange(
        session_info(row),
        row.size,
        messages,
        next(iter(sessions_with_ids(store, visible, [row.parent_id or ""]).values()), None),
        [session_info(child) for child in children],
    )


def sessions_with_ids(store: Store, visible: Condition, ids: list[str]) -> dict[str, SessionInfo]:
    rows = visible.among("id", ids).rows(store)
    return {row.id: session_info(row) for row in rows}
