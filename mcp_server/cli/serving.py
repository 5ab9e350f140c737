"""The `serve` command."""

import logging
import os
import sys
from typing import Annotated

import typer

from mcp_server.cli.options import folder_as_meant

DEFAULT_PORT = 8421


def serve(
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Hide the three tools that write.")
    ] = False,
    source: Annotated[
        list[str] | None, typer.Option(help="Show only this source. May be repeated.")
    ] = None,
    working_dir: Annotated[
        str | None,
        typer.Option(
            help="Show only sessions in or below this folder, or of the project with this name."
        ),
    ] = None,
    http: Annotated[
        bool,
        typer.Option("--http", help="Serve streamable HTTP on loopback, behind a bearer token."),
    ] = False,
    port: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=65535,
            help=f"The port for --http; 0 takes a free one.  [default: {DEFAULT_PORT}]",
        ),
    ] = None,
) -> None:
    """Serve MCP over stdio, and follow the sources while running."""
    if port is not None and not http:
        raise typer.BadParameter("--port goes with --http.")
    # An unset shell variable must not lift a limit.
    if working_dir is not None and not working_dir.strip():
        raise typer.BadParameter("--working-dir is empty.")
    from index.service import History
    from index.sight import Scope, source_list

    scope = Scope(
        ",".join(source_list(",".join(source))) if source else None, folder_as_meant(working_dir)
    )
    logging.basicConfig(level=logging.WARNING, format="chat-history-mcp: %(message)s")
    with History(scope=scope) as history:
        if http:
            from mcp_server.protocol.http import serve_http

            serve_http(history, read_only, DEFAULT_PORT if port is None else port)
        else:
            from mcp_server.protocol.stdio import serve_stdio

            serve_stdio(history, read_only)
    end_without_waiting(history.is_busy)


def end_without_waiting(is_indexing: bool) -> None:
    """A pass may be cut short at any moment, and nobody should wait for it."""
    if is_indexing:
        sys.stderr.flush()
        os._exit(0)
