"""Writes sessions in the format that is asked for, and imports no other's libraries."""

from collections.abc import Iterable, Iterator
from itertools import starmap

from index.results import message_info, session_info
from index.store.blocks import messages_from
from index.store.database import Store
from index.store.sessions import SessionRow


def rendered(format_name: str, store: Store, rows: Iterable[SessionRow]) -> Iterator[bytes]:
    if format_name == "json":
        from mcp_server.export.backup import backup_json

        return backup_json(store, rows)
    if format_name == "html":
        from mcp_server.viewer.standalone import standalone_html as render
    else:
        from mcp_server.export.markdown import markdown as render
    sessions = (
        (session_info(row), starmap(message_info, messages_from(store, row.key, 0))) for row in rows
    )
    return (piece.encode(errors="replace") for piece in render(sessions))
