"""The entry point: the list of commands, and what becomes of their failures."""

import gc
import os
import sys
from typing import Annotated

import typer

from index.errors import BadRequest, HistoryError
from mcp_server import VERSION
from mcp_server.cli import exporting, installing, reading, serving, status, storing, viewing

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

app.command("serve")(serving.serve)
app.command("search", context_settings={"ignore_unknown_options": True})(reading.search)
app.command("list")(reading.list_sessions)
app.command("show")(reading.show)
app.command("web")(viewing.web)
app.command("index")(storing.index)
app.command("import")(storing.import_files)
app.command("forget")(storing.forget)
app.command("export")(exporting.export)
app.command("status")(status.status)
app.command("install")(installing.install)
app.command("uninstall")(installing.uninstall)


@app.callback(invoke_without_command=True)
def overview(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Let an AI agent list, search and read your past conversations.

    With no command, serves MCP over stdio.
    """
    if version:
        print(VERSION)
        raise typer.Exit


def main() -> None:
    # NumPy's thread pool is never used here, and starting it takes time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing and parsing make many containers and few cycles.
    gc.set_threshold(100_000)
    arguments = sys.argv[1:]
    if not arguments or (
        arguments[0].startswith("-") and arguments[0] not in ("-h", "--help", "--version")
    ):
        arguments.insert(0, "serve")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        app(arguments, prog_name="chat-history-mcp")
    except HistoryError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, BadRequest) else 1)
