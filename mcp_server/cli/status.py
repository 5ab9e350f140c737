"""The `status` command."""

import sys

import click

from mcp_server import VERSION
from mcp_server.cli import options
from mcp_server.cli.terminal import progress_bar, say_json


@click.command()
@options.as_json
def status(as_json: bool) -> None:
    """Show what history was found, and which clients are set up."""
    import msgspec

    from index.service import History
    from mcp_server.cli import status_text
    from mcp_server.cli.advice import export_advice, problems
    from mcp_server.clients.known import CLIENTS
    from mcp_server.clients.registration import client_status

    with History() as history, progress_bar("Indexing") as progress:
        facts = history.status(progress)
    clients = [client_status(client, history.home) for client in CLIENTS.values()]
    if as_json:
        report = {
            "version": VERSION,
            **msgspec.to_builtins(facts),
            "clients": msgspec.to_builtins(clients),
            "exports": export_advice(facts),
            "problems": list(problems(facts, clients)),
        }
        say_json(report)
    else:
        status_text.print_status(facts, clients)
    if facts.faults:
        sys.exit(1)
