"""The `semantic` command, and what `index` and `status` say of search by meaning."""

from typing import TYPE_CHECKING, Literal

import click

from index.api.hints import command_line
from mcp_server.cli.terminal import print_notice, progress_bar, say

if TYPE_CHECKING:
    from index.api.semantic import SemanticStatus
    from index.service import History


@click.command()
@click.argument(
    "state",
    type=click.Choice(["on", "off"], case_sensitive=False),
    help="on fetches the model, once. off removes it and the vectors.",
)
@click.option(
    "--model",
    metavar="NAME or FOLDER",
    help="An ONNX model on the Hugging Face hub, or in a folder. "
    "Default: Xenova/all-MiniLM-L6-v2 (23 MB, English).",
)
def semantic(state: Literal["on", "off"], model: str | None) -> None:
    """Search by meaning as well as by words. Needs the `semantic` extra."""
    from index.service import History

    if state == "off" and model:
        raise click.UsageError("--model goes with `on`.")
    with History() as history:
        if state == "off":
            history.turn_semantic_off()
            say("Search by meaning is off. Its model and vectors are removed.")
            return
        name = history.turn_semantic_on(model)
    say(f"Search by meaning is on, with {name}.")
    say(f"Vectors are made in the background. `{command_line('index')}` waits for them.")


def wait_for_vectors(history: "History") -> None:
    with progress_bar("Making vectors") as progress:
        status = history.wait_for_vectors(progress)
    if status and status.problem:
        print_notice(status.problem)
    elif status:
        say(f"Search by meaning: {summary(status)}.")


def summary(status: "SemanticStatus | None") -> str:
    from rich.filesize import decimal

    from mcp_server.wording import counted

    if not status:
        return "off"
    if status.problem:
        return "on, but not working"
    done = "" if status.share == 1 else f", {min(status.share, 0.99):.0%} done, newest first"
    return f"{counted(status.vectors, 'vector')} ({decimal(status.bytes)}){done}; {status.model}"
