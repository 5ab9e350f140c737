"""The `forget` command."""

from typing import TYPE_CHECKING

import click

from index.api.errors import HistoryError
from index.api.hints import command_line
from mcp_server.cli import options
from mcp_server.cli.opening import fresh_history
from mcp_server.cli.terminal import print_notice, say

if TYPE_CHECKING:
    from index.api.forgetting import Erasure


@click.command()
@click.argument(
    "session_ids", metavar="[ID]...", nargs=-1, help="Sessions, each with its subagents."
)
@click.option(
    "--working-dir",
    callback=options.path_as_meant,
    help="Every session that worked in or below this folder, or in the project with this name.",
)
@click.option("--source", help="Every session of this source, or of these, with commas.")
@click.option("--withdrawn", is_flag=True, help="Every session that was deleted in its own tool.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before erasing them all.")
@options.dry_run
@click.option(
    "--undo",
    is_flag=True,
    help="Bring back withdrawn sessions, or forgotten ones that their source still has.",
)
def forget(
    session_ids: tuple[str, ...],
    working_dir: str | None,
    source: str | None,
    withdrawn: bool,
    yes: bool,
    dry_run: bool,
    undo: bool,
) -> None:
    """Erase our copy of sessions and keep them out. Their source is not touched."""
    from index.api.forgetting import ForgetRequest
    from mcp_server.wording import counted

    # An unset shell variable must not widen what is erased.
    if any(value is not None and not value.strip() for value in (working_dir, source)):
        raise click.UsageError("--working-dir or --source is empty.")
    if undo and not session_ids:
        raise click.UsageError("--undo takes session ids.")
    request = ForgetRequest(
        session_ids=session_ids, working_dir=working_dir, source=source, withdrawn=withdrawn
    )
    with fresh_history() as history:
        if undo:
            for session_id in session_ids:
                for found in history.undo_forget(session_id, dry_run):
                    say(f"{'Would let' if dry_run else 'Let'} {found} in again.")
            history.catch_up()
            return
        if not (session_ids or yes or dry_run):
            plan = history.forget(request, dry_run=True)
            _report(plan, "Would forget")
            if not plan.sessions:
                return
            question = f"Erase {counted(len(plan.sessions), 'session')} for good?"
            click.confirm(question, abort=True, err=True)
            # What was agreed to, and nothing that has arrived since.
            request = ForgetRequest(session_ids=tuple(session.id for session in plan.sessions))
        erasure = history.forget(request, dry_run)
    _report(erasure, "Would forget" if dry_run else "Forgot" if erasure.is_complete else "Hid")
    if not erasure.is_complete:
        raise HistoryError(
            "The text is still in files that another program has open. Close that, then run "
            f"`{command_line('index')}` to finish."
        )


def _report(erasure: "Erasure", verb: str) -> None:
    for session in erasure.sessions:
        say(f"{verb} {session.id}: {session.name}")
    if not erasure.sessions:
        say("No session matches.")
    for fork in erasure.forks:
        print_notice(f"{fork.id} holds some of the same messages, and stays: {fork.name}")
