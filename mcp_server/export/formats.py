"""Writes sessions in the format that is asked for, and loads only that format's libraries."""

from collections.abc import Collection, Iterable, Iterator

from index.api.results import MessageInfo, WholeSession, message_info


def rendered(
    format_name: str, sessions: Iterable[WholeSession], kinds: Collection[str] = ()
) -> Iterator[bytes]:
    """With `kinds`, Markdown and HTML hold only those kinds of message."""
    if format_name == "json":
        from mcp_server.export.backup import backup_json

        return backup_json(sessions)
    if format_name == "html":
        from mcp_server.viewer.standalone import standalone_html as render
    else:
        from mcp_server.export.markdown import markdown as render
    shown = ((each.session, _messages(each, kinds)) for each in sessions)
    return (piece.encode(errors="replace") for piece in render(shown))


def _messages(whole: WholeSession, kinds: Collection[str]) -> Iterator[MessageInfo]:
    for index, message in enumerate(whole.messages):
        if not kinds or message.kind in kinds:
            yield message_info(index, message)
