"""The commands `install` and `uninstall`."""

import shlex
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from index.errors import HistoryError
from mcp_server.cli import options
from mcp_server.cli.progress import progress_bar

if TYPE_CHECKING:
    from mcp_server.clients.known import Client
    from mcp_server.clients.registration import Registration

Clients = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="CLIENT...",
        help="claude-desktop, goose, claude-code, codex, cursor or gemini. With none, "
        "those that are found are offered.",
    ),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Take every client that is offered.")]

_QUESTIONS = (
    '"What was I working on last week?"',
    '"Search my past conversations: have I met this error before?"',
)


def install(names: Clients = None, dry_run: options.DryRun = False, yes: Yes = False) -> None:
    """Add this server to a client's configuration, and build the first index."""
    from mcp_server.clients.known import CLIENTS, client_named
    from mcp_server.clients.launch import Launch
    from parsers.contract import Home

    home = Home.current()
    clients = [client_named(name) for name in names or ()]
    launch = Launch.current(home)
    if not clients:
        found = [client for client in CLIENTS.values() if client.is_found(home)]
        if not found:
            raise HistoryError(f"No client was found. Name one to set it up: {', '.join(CLIENTS)}.")
        clients = found if yes or dry_run else _offered(found, "install")
    done = _change_each(clients, lambda entry: entry.add(launch), "install", dry_run)
    if done and dry_run:
        _say(f"Command: {launch.command}")
        for name, value in launch.env.items():
            _say(f"Environment: {name}={shlex.quote(value)}")
    elif done:
        _welcome(done)
    if len(done) < len(clients):
        raise typer.Exit(1)


def uninstall(names: Clients = None, dry_run: options.DryRun = False, yes: Yes = False) -> None:
    """Take this server out of a client's configuration. What is stored stays."""
    from index.data_folder import DataFolder
    from mcp_server.clients.known import CLIENTS, client_named
    from mcp_server.clients.registration import client_status
    from parsers.contract import Home

    clients = [client_named(name) for name in names or ()]
    if not clients:
        found = [one for one in CLIENTS.values() if client_status(one, Home.current()).command]
        if not found:
            return _say("No client is set up.")
        clients = found if yes or dry_run else _offered(found, "uninstall")
    done = _change_each(clients, lambda entry: entry.remove(), "uninstall", dry_run)
    if done and not dry_run and (data := DataFolder.default().path).exists():
        _say(f"Stored sessions stay in {data}. Delete that folder to erase them.")
    if len(done) < len(clients):
        raise typer.Exit(1)
    return None


def _offered(found: "list[Client]", command: str) -> "list[Client]":
    if sys.stdin.isatty():
        verb = "Set up" if command == "install" else "Remove from"
        return [one for one in found if typer.confirm(f"{verb} {one.label}?", command == "install")]
    for client in found:
        _say(f"Found {client.label}: chat-history-mcp {command} {client.name}")
    _say("Nothing was changed. Run one of these, or add --yes for all of them.")
    return []


def _change_each(
    clients: "list[Client]", change: "Callable[[Registration], None]", command: str, dry_run: bool
) -> "list[Client]":
    """Returns the clients that are now as asked. One that fails does not stop the others."""
    from mcp_server.cli.terminal import styled
    from mcp_server.clients.registration import Registration
    from parsers.contract import Home

    would, did, already = {
        "install": ("would be set up in", "set up in", "already set up in"),
        "uninstall": ("would be removed from", "removed from", "nothing to remove from"),
    }[command]
    done = []
    for client in clients:
        try:
            registration = Registration(client, Home.current())
            change(registration)
            config = registration.config
            backup = config.save(command) if config.is_changed and not dry_run else None
        except HistoryError as error:
            typer.echo(styled(f"Error: {client.label}: {error}"), err=True)
            continue
        outcome = already if not config.is_changed else would if dry_run else did
        _say(f"{client.label}: {outcome} {config.path}")
        if backup:
            _say(f"  The previous file is kept as {backup}")
        done.append(client)
    return done


def _welcome(clients: "list[Client]") -> None:
    from index.service import History
    from index.status import gather_status
    from mcp_server.cli.advice import export_advice, problems
    from mcp_server.cli.status_text import print_section, source_summary

    with History() as history, progress_bar("Indexing") as progress:
        facts = gather_status(history, progress)
    typer.echo()
    print_section("Indexed", [source_summary(one) for one in facts.sources if one.newest])
    print_section("Problems", problems(facts, []), "yellow")
    if facts.faults:
        raise typer.Exit(1)
    print_section("Web chats", export_advice(facts))
    restarts = [client.restart for client in clients]
    print_section("Next", [*restarts, "Then ask the agent:", *(f"  {one}" for one in _QUESTIONS)])


def _say(text: str) -> None:
    from mcp_server.cli.terminal import styled

    typer.echo(styled(text))
