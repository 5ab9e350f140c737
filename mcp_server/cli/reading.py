"""The commands `search`, `list` and `show`: the three reading tools."""

import re
import sys
from pathlib import Path
from typing import Any

import click

from mcp_server.cli import options
from mcp_server.cli.opening import fresh_history


def _given(arguments: dict[str, Any]) -> dict[str, Any]:
    """As a tool would get them: without those left out, and with repeated ones as one text."""
    return {
        name: " ".join(value) if isinstance(value, tuple) else value
        for name, value in arguments.items()
        if value not in (None, ())
    }


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("query", nargs=-1, required=True, help='Words, "exact phrases" and prefix*.')
@click.option("--match", default="any", help="any, or all: every word must occur in the session.")
@click.option("--exclude", help="Leave out sessions that hold any of these words.")
@options.filters
@options.file
@click.option("--session-id", help="Search inside this session only.")
@click.option("--exclude-session-id", help="Leave out this session.")
@click.option("--role", help="user, assistant, system or tool.")
@click.option(
    "--kind", help="text, thinking, tool_call, tool_result, attachment, alternate or context."
)
@click.option("--sort", default="relevance", help="relevance or recent.")
@click.option("--limit", default=10, help="Sessions per page.")
@options.cursor
@options.as_json
def search(as_json: bool, **arguments: Any) -> None:
    """Find the sessions that best match a query."""
    from index.arguments import read_request
    from index.requests import SearchRequest
    from index.search.caller import Caller
    from mcp_server.cli import result_text

    # Alone, `--force` can only be the query. After a word it may be a misspelt option.
    unknown = [word for word in arguments["query"][1:] if re.fullmatch(r"--[\w=-]+", word)]
    if unknown and "--" not in sys.argv:
        raise click.UsageError(
            f"No such option: {unknown[0]}. To search for it, quote the whole query."
        )
    request = read_request(SearchRequest, _given(arguments))
    with fresh_history() as history:
        result = history.search(request, Caller(working_dir=str(Path.cwd())))
    (result_text.print_json if as_json else result_text.print_hits)(result)


@click.command("list")
@options.filters
@options.file
@click.option("--limit", default=20, help="Sessions per page.")
@options.cursor
@options.as_json
def list_sessions(as_json: bool, **arguments: Any) -> None:
    """List sessions from every source, most recently updated first."""
    from index.arguments import read_request
    from index.requests import ListRequest
    from mcp_server.cli import result_text

    request = read_request(ListRequest, _given(arguments))
    limit = request.limit
    with fresh_history() as history:
        result = history.list_sessions(request)
        # A terminal takes more than one reply can.
        while not as_json and result.next_cursor and len(result.sessions) < limit:
            request.cursor, request.limit = result.next_cursor, limit - len(result.sessions)
            earlier, result = result.sessions, history.list_sessions(request)
            result.sessions[:0] = earlier
    (result_text.print_json if as_json else result_text.print_sessions)(result)


@click.command()
@click.argument("session_id", metavar="ID", help="A session's id, or a unique start of it.")
@click.option("--around", type=int, help="A message index: show it and its neighbours.")
@click.option("--query", help="Centre long messages on these words.")
@click.option("--start", type=int, help="The first message's index; -10 shows the last ten.")
@click.option("--limit", type=int, help="The most messages to show.")
@click.option("--include", multiple=True, help="Kinds to show in full, or all. May be repeated.")
@options.cursor
@options.as_json
def show(as_json: bool, **arguments: Any) -> None:
    """Read a session. With --json, one page of it."""
    from index.arguments import read_request
    from index.requests import GetRequest
    from mcp_server.cli import result_text

    request = read_request(GetRequest, _given(arguments))
    reads_to_the_end = request.around is None and not (request.limit or request.query)
    with fresh_history() as history:
        page = history.get_session(request)
        if as_json:
            result_text.print_json(page)
            return
        result_text.print_header(page)
        result_text.print_messages(page, request.query)
        while page.next_cursor and reads_to_the_end:
            request.cursor = page.next_cursor
            page = history.get_session(request)
            result_text.print_messages(page, request.query)
        result_text.print_footer(None, page.next_cursor)
