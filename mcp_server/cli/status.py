"""The `status` command."""

import json

import typer

from mcp_server.cli import options
from mcp_server.cli.progress import progress_bar


def status(as_json: options.Json = False) -> None:
    """Show where history was looked for, what was found, and which clients are set up."""
    import msgspec

    from index.service import History
    from index.status import gather_status
    from mcp_server import VERSION
    from mcp_server.cli import status_text
    from mcp_server.cli.advice import export_advice, problems
    from mcp_server.clients.known import CLIENTS
    from mcp_server.clients.registration import client_status

    with History() as history, progress_bar("Indexing") as progress:
        facts = gather_status(history, progress)
    clients = [client_status(client, history.workspace.home) for client in CLIENTS.values()]
    if as_json:
        report = {
            "version": VERSION,
            **msgspec.to_builtins(facts),
            "clients": msgspec.to_builtins(clients),
            "exports": export_advice(facts),
            "problems": list(problems(facts, clients)),
        }
        # A path may hold bytes that are no text, which the stream replaces.
        typer.echo(json.dumps(report, ensure_ascii=False))
    else:
        status_text.print_status(facts, clients)
    if facts.faults:
        raise typer.Exit(1)
