"""The `brief` command."""

from contextlib import suppress

import click

from index.api.errors import StoreUnusable
from mcp_server.cli import options
from mcp_server.cli.terminal import say
from mcp_server.current_folder import current_folder


@click.command()
@click.option(
    "--working-dir",
    metavar="FOLDER",
    callback=options.path_as_meant,
    help="A folder of the project. By default, the current one.",
)
@click.option("--source", help="Only this source, or these, with commas.")
@click.option(
    "--hook",
    metavar="CLIENT",
    help="Answer this client's session-start event, within its entry's scope. Never fails.",
)
def brief(working_dir: str | None, source: str | None, hook: str | None) -> None:
    """Say where work in this project stood, if there was any."""
    if hook:
        from mcp_server.cli.session_hook import answer_hook

        answer_hook(hook)
    from index.api.requests import Scope
    from index.service import History
    from mcp_server.replies.brief_text import brief_text

    with History(scope=Scope(source)) as history:
        # A store that cannot be written, as on a full disk, can still be read.
        with suppress(StoreUnusable):
            history.catch_up_to_read(only_if_quick=True)
        standing = history.standing(working_dir or current_folder() or "")
    if standing:
        say(brief_text(standing))
