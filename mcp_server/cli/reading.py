"""The commands `search`, `list` and `show`: the three reading tools."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mcp_server.cli import options
from mcp_server.cli.progress import progress_bar

if TYPE_CHECKING:
    from index.service import History

# Past this, a first index that a server is building is not waited for, and the result says so.
_PATIENCE_SECONDS = 15


@contextmanager
def fresh_history() -> Iterator["History"]:
    """The history, caught up with its sources."""
    from index.service import History

    with History() as history:
        with progress_bar("Indexing") as progress:
            history.catch_up(progress, patience=_PATIENCE_SECONDS)
        yield history


def _arguments(context: typer.Context) -> dict[str, Any]:
    arguments = {
        name: value
        for name, value in context.params.items()
        if name != "as_json" and value not in (None, ())
    }
    for name in arguments.keys() & {"working_dir", "file"}:
        arguments[name] = options.folder_as_meant(arguments[name])
    for name in arguments.keys() & {"query", "include"}:
        if not isinstance(arguments[name], str):
            arguments[name] = " ".join(arguments[name])
    return arguments


def search(
    context: typer.Context,
    query: Annotated[
        list[str],
        typer.Argument(help='Words, "exact phrases" and prefix*.'),
    ],
    match: Annotated[
        str, typer.Option(help="any, or all: every word must occur in the session.")
    ] = "any",
    exclude: Annotated[
        str | None, typer.Option(help="Leave out sessions that hold any of these words.")
    ] = None,
    source: options.Source = None,
    working_dir: options.WorkingDir = None,
    after_date: options.AfterDate = None,
    before_date: options.BeforeDate = None,
    file: options.File = None,
    session_id: Annotated[str | None, typer.Option(help="Search inside this session only.")] = None,
    exclude_session_id: Annotated[str | None, typer.Option(help="Leave out this session.")] = None,
    role: Annotated[str | None, typer.Option(help="user, assistant, system or tool.")] = None,
    kind: Annotated[
        str | None,
        typer.Option(
            help="text, thinking, tool_call, tool_result, attachment, alternate or context."
        ),
    ] = None,
    sort: Annotated[str, typer.Option(help="relevance or recent.")] = "relevance",
    limit: Annotated[int, typer.Option(help="Sessions per page.")] = 10,
    cursor: options.Cursor = None,
    as_json: options.Json = False,
) -> None:
    """Find the sessions that best match a query."""
    from index.requests import SearchRequest, read_request
    from index.search.caller import Caller
    from mcp_server.cli import terminal

    # Alone, `--force` can only be the query. After a word it may be a misspelt option.
    unknown = [word for word in query[1:] if re.fullmatch(r"--[\w=-]+", word)]
    if unknown and "--" not in sys.argv:
        raise typer.BadParameter(
            f"No such option: {unknown[0]}. To search for it, quote the whole query."
        )
    request = read_request(SearchRequest, _arguments(context))
    with fresh_history() as history:
        result = history.search(request, Caller(working_dir=str(Path.cwd())))
    (terminal.print_json if as_json else terminal.print_hits)(result)


def list_sessions(
    context: typer.Context,
    source: options.Source = None,
    working_dir: options.WorkingDir = None,
    after_date: options.AfterDate = None,
    before_date: options.BeforeDate = None,
    file: options.File = None,
    limit: Annotated[int, typer.Option(help="Sessions per page.")] = 20,
    cursor: options.Cursor = None,
    as_json: options.Json = False,
) -> None:
    """List sessions from every source, most recently updated first."""
    from index.requests import ListRequest, read_request
    from mcp_server.cli import terminal

    request = read_request(ListRequest, _arguments(context))
    with fresh_history() as history:
        result = history.list_sessions(request)
        # A terminal takes more than one reply can.
        while not as_json and result.next_cursor and len(result.sessions) < limit:
            request.cursor, request.limit = result.next_cursor, limit - len(result.sessions)
            earlier, result = result.sessions, history.list_sessions(request)
            result.sessions[:0] = earlier
    (terminal.print_json if as_json else terminal.print_sessions)(result)


def show(
    context: typer.Context,
    session_id: Annotated[
        str, typer.Argument(metavar="ID", help="A session's id, or a unique start of it.")
    ],
    around: Annotated[
        int | None, typer.Option(help="A message index: show it and its neighbours.")
    ] = None,
    query: Annotated[str | None, typer.Option(help="Centre long messages on these words.")] = None,
    start: Annotated[
        int | None, typer.Option(help="The first message's index; -10 shows the last ten.")
    ] = None,
    limit: Annotated[int | None, typer.Option(help="The most messages to show.")] = None,
    include: Annotated[
        list[str] | None, typer.Option(help="Kinds to show in full, or all. May be repeated.")
    ] = None,
    cursor: options.Cursor = None,
    as_json: options.Json = False,
) -> None:
    """Read a session. With --json, one page of it."""
    from index.requests import GetRequest, read_request
    from mcp_server.cli import terminal

    request = read_request(GetRequest, _arguments(context))
    with fresh_history() as history:
        page = history.get_session(request)
        if as_json:
            return terminal.print_json(page)
        terminal.print_header(page)
        terminal.print_messages(page, query)
        while page.next_cursor and around is None and not (limit or query):
            request.cursor = page.next_cursor
            page = history.get_session(request)
            terminal.print_messages(page, query)
        return terminal.print_footer(None, page.next_cursor)
