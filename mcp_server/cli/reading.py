"""The commands `list` and `show`."""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import click

from mcp_server.cli import options
from mcp_server.cli.opening import fresh_history

if TYPE_CHECKING:
    from index.service import History

# A narrower terminal has no room for whole ids.
_WIDE_TERMINAL = 150


@click.command("list")
@options.filters
@options.file
@click.option(
    "--view",
    default="sessions",
    help="sessions; overview, with what came of each; or projects.",
)
@click.option("--limit", type=int, help="Sessions per page. Default: 20.")
@options.cursor
@options.as_json
def list_sessions(as_json: bool, **arguments: Any) -> None:
    """List sessions from every source, most recently updated first."""
    from index.api.requests import ListRequest
    from mcp_server.cli import result_text

    request = ListRequest.model_validate(options.given(arguments))
    limit = request.limit
    with fresh_history() as history:
        result = history.list_sessions(request)
        if as_json:
            result_text.print_json(result)
            return
        # A terminal takes more than one reply can.
        while result.next_cursor and 0 < len(result.sessions) < limit:
            request = request.replace(cursor=result.next_cursor, limit=limit - len(result.sessions))
            earlier, result = result.sessions, history.list_sessions(request)
            result.sessions[:0] = earlier
        if result.outcomes:
            outcomes = history.outcomes([session.id for session in result.outcomes], request)
            sessions = history.sessions_with_ids(list(outcomes))
            result_text.print_outcomes(
                [
                    (sessions[each.id], outcomes[each.id])
                    for each in result.outcomes
                    if each.id in sessions
                ]
            )
            result.notice = history.notice()
        ids = [session.id for session in result.sessions]
        if result_text.terminal_width() < _WIDE_TERMINAL:
            ids = [_unique_start(history, session_id) for session_id in ids]
    result_text.print_list(result, ids)


def _unique_start(history: "History", session_id: str) -> str:
    """A short start of the id that no other session has, apart from its own subagents."""
    for length in range(session_id.rfind("_") + 9, len(session_id), 5):
        if all(other.startswith(session_id) for other in history.session_ids(session_id[:length])):
            return session_id[:length]
    return session_id


@click.command()
@click.argument("session_id", metavar="ID", help="A session's id, or a unique start of it.")
@click.option("--view", default="messages", help="messages, or overview: what the session did.")
@click.option("--role", help="Only this side's messages: user, assistant, system or tool.")
@click.option("--around", type=int, help="A message index: show it and its neighbours.")
@click.option("--query", help="Centre long messages on these words.")
@click.option("--start", type=int, help="The first message's index; -10 shows the last ten.")
@click.option("--limit", type=int, help="The most messages to show.")
@click.option("--include", multiple=True, help="Kinds to show in full, or all. May be repeated.")
@options.cursor
@options.as_json
def show(as_json: bool, **arguments: Any) -> None:
    """Read a session, through a pager in a terminal. With --json, one page of it."""
    from index.api.requests import GetRequest
    from mcp_server.cli import result_text

    request = GetRequest.model_validate(options.given(arguments))
    reads_to_the_end = request.around is None and not (request.limit or request.query)
    with fresh_history() as history:
        page = history.get_session(request)
        if as_json:
            result_text.print_json(page)
            return
        if request.view == "overview":
            whole = history.message_range(page.session.id, range(0))
            overview = history.overview(page.session.id)
            header = result_text.header_text(whole.session, whole.subagents)
            _page([header, result_text.overview_text(overview, whole.session.working_dir)])
            return

        def pieces() -> Iterator[str]:
            nonlocal page
            yield result_text.header_text(page.session, page.subagents)
            yield result_text.messages_text(page, request.query)
            while page.next_cursor and reads_to_the_end:
                page = history.get_session(request.replace(cursor=page.next_cursor))
                yield result_text.messages_text(page, request.query)

        _page(pieces())
        result_text.print_footer(None, None if reads_to_the_end else page.next_cursor)


def _page(pieces: Iterable[str]) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        for piece in pieces:
            click.echo(piece, nl=False)
        return
    # As git has it: `less` keeps the colours, and steps aside when all fits on the screen.
    os.environ.setdefault("LESS", "FRX")
    click.echo_via_pager(pieces)
