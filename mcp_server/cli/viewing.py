"""The `web` command."""

import logging
import socket
import sys
import threading
from contextlib import suppress
from typing import Annotated

import typer

from mcp_server.cli.serving import end_without_waiting

DEFAULT_PORT = 8422


def web(
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, help=f"The port; 0 takes a free one.  [default: {DEFAULT_PORT}]"
        ),
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
) -> None:
    """Browse and search your conversations in a browser, on this machine alone."""
    import webbrowser

    from index.service import History
    from mcp_server import loopback
    from mcp_server.viewer.app import make_app
    from mcp_server.viewer.gate import Gate
    from mcp_server.viewer.typesetter import Typesetter

    logging.basicConfig(level=logging.WARNING, format="chat-history-mcp: %(message)s")
    with History() as history, _listen(port) as listener, Typesetter() as typesetter:
        gate = Gate(history.data.token(), listener.getsockname()[1])
        app = make_app(history, gate, typesetter)
        history.keep_fresh()
        print(gate.address(), flush=True)
        print("That address holds your token, so keep it private. Ctrl+C stops.", file=sys.stderr)
        if not no_open:
            # Some browsers return only when they are closed.
            address = gate.single_use_address()
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with suppress(KeyboardInterrupt):
            loopback.run(app, listener)
    end_without_waiting(history.is_busy)


def _listen(port: int | None) -> socket.socket:
    """The usual port keeps bookmarks working, but the viewer is of use without it."""
    from index.errors import HistoryError
    from mcp_server.loopback import listen

    try:
        return listen(DEFAULT_PORT if port is None else port)
    except HistoryError:
        if port is not None:
            raise
        return listen(0)
