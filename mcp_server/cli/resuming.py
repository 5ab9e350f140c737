"""The `resume` command."""

import shutil
import signal
import subprocess
import sys
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from index.api.errors import HistoryError, NoSuchSession
from index.api.hints import command_line
from mcp_server.cli import options
from mcp_server.cli.opening import fresh_history
from mcp_server.cli.terminal import say, say_aside
from mcp_server.current_folder import current_folder

if TYPE_CHECKING:
    from index.api.results import SessionInfo
    from index.service import History
    from mcp_server.reopening import ResumeCommand

_CHOICES = 9


@click.command()
@click.argument(
    "words",
    metavar="[ID or QUERY]",
    nargs=-1,
    help="By default, the latest sessions of this project.",
)
@options.filters
@click.option("--dry-run", is_flag=True, help="Print the command, and run nothing.")
def resume(words: tuple[str, ...], dry_run: bool, **filters: Any) -> None:
    """Reopen a session in its own program and folder. In a terminal, offers a choice."""
    from mcp_server.reopening import ResumeCommand, way_back

    with fresh_history() as history:
        sessions = _candidates(history, " ".join(words), options.given(filters))
    if not sessions:
        raise NoSuchSession(f"No session matches. `{command_line('list')}` shows what there is.")
    session = _chosen([each for each in sessions if each.resume][:_CHOICES] or sessions[:1])
    way = way_back(session)
    if dry_run:
        say(session.resume or "")
    elif isinstance(way, ResumeCommand):
        _run(way, session.id)
    else:
        say(way)
        webbrowser.open(way)


def _candidates(history: "History", asked: str, filters: dict[str, Any]) -> list["SessionInfo"]:
    from index.api.requests import ListRequest
    from index.api.search import Caller, SearchRequest

    here = current_folder()
    if not asked:
        if not filters and here and (standing := history.standing(here)):
            filters = {"working_dir": standing.latest.project or standing.latest.working_dir}
        return history.list_sessions(ListRequest(**filters)).sessions
    try:
        ids = [history.message_range(asked, range(0)).session.id]
    except NoSuchSession:
        if history.session_ids(asked) and "_" in asked:
            raise
        request = SearchRequest(query=asked, **filters)
        found = history.search(request, Caller(working_dir=here, interface="command"))
        if found.confidence == "low" and not _can_ask():
            return []
        ids = [hit.session.id for hit in found.results]
    sessions = history.sessions_with_ids(ids)
    # A subagent is reopened through the session that started it.
    parents = history.sessions_with_ids([each.parent_id or "" for each in sessions.values()])
    chosen = [parents.get(sessions[i].parent_id or "", sessions[i]) for i in ids if i in sessions]
    return list({session.id: session for session in chosen}.values())


def _can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def _chosen(sessions: list["SessionInfo"]) -> "SessionInfo":
    from mcp_server.cli.result_text import session_rows

    if len(sessions) == 1 or not _can_ask():
        return sessions[0]
    for number, row in enumerate(session_rows(sessions, [], indent=3), 1):
        click.echo(f"{number}  {row}", err=True)
    choice: int = click.prompt("Resume", 1, type=click.IntRange(1, len(sessions)), err=True)
    return sessions[choice - 1]


def _run(command: "ResumeCommand", session_id: str) -> None:
    name, *arguments = command.words
    read_it = f"read the session with `{command_line('show', session_id)}`"
    if (program := shutil.which(name)) is None:
        raise HistoryError(f"{name} is not on PATH. Install it, or {read_it}.")
    if command.folder and not Path(command.folder).is_dir():
        raise HistoryError(
            f"The session's folder is not on this machine: {command.folder}. Restore it, or "
            f"{read_it}."
        )
    say_aside(" ".join(command.words), dim=True)
    # Ctrl+C is the agent's. A handler, unlike SIG_IGN, is not passed on to it.
    signal.signal(signal.SIGINT, lambda *_: None)
    words = [str(Path(program).absolute()), *arguments]
    sys.exit(subprocess.run(words, cwd=command.folder, check=False).returncode)
