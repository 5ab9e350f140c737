"""The commands that change what is stored: `index`, `import` and `repair`."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from index.api.hints import command_line
from mcp_server.cli import options
from mcp_server.cli.semantic import wait_for_vectors
from mcp_server.cli.terminal import print_notice, progress_bar, say, say_json

if TYPE_CHECKING:
    from parsers.records import Problem

_MAX_PROBLEMS_SHOWN = 20


@click.command()
@click.option(
    "--rebuild", is_flag=True, help="Remake the search index from the store. No session is lost."
)
def index(rebuild: bool) -> None:
    """Bring everything up to date, then exit."""
    from index.service import History
    from mcp_server.wording import counted
    from parsers.records import Problem

    started = time.perf_counter()
    with History() as history:
        with progress_bar("Indexing") as progress:
            if rebuild:
                history.discard_index()
            history.catch_up(progress, verify=True)
        wait_for_vectors(history)
        stored, notice = history.stored_status(), history.notice()
    _print_problems([Problem(one.where, one.reason, True) for one in stored.skipped if one.failed])
    if skipped := sum(not one.failed for one in stored.skipped):
        records, status = counted(skipped, "record"), command_line("status")
        print_notice(f"{records} had to be skipped or mended; `{status}` lists each.")
    print_notice(notice)
    held = f"{counted(stored.sessions, 'session')} and {counted(stored.messages, 'message')}"
    say(f"{held} are up to date ({time.perf_counter() - started:.1f} s).")


@click.command("import")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=Path, help="Files, folders or ZIPs."
)
@click.option(
    "--format",
    "format_name",
    metavar="NAME",
    help="Read them as this format, whatever they look like.",
)
@click.option(
    "--watch",
    is_flag=True,
    help="Remember the folder; servers and commands then pick up what is put there.",
)
@click.option("--unwatch", is_flag=True, help="Stop following the folder. What came from it stays.")
@options.as_json
def import_files(
    paths: tuple[Path, ...], format_name: str | None, watch: bool, unwatch: bool, as_json: bool
) -> None:
    """Import exports and conversation files, in any supported format."""
    import msgspec

    from index.service import History

    if watch and (format_name or unwatch or not all(path.is_dir() for path in paths)):
        raise click.UsageError(
            "--watch takes folders that exist, and neither --format nor --unwatch."
        )
    with History() as history:
        if not unwatch:
            with progress_bar("Importing") as progress:
                report = history.import_paths(list(paths), format_name, progress)
        for path in paths if watch or unwatch else ():
            history.watch_folder(path, watch)
            print_notice(f"{'Following' if watch else 'No longer following'} {path}.")
    if unwatch:
        return
    if watch:
        # A folder to follow may well be empty today.
        report.problems = [
            problem for problem in report.problems if problem.where not in report.failed_paths
        ]
        report.failed_paths = []
    if as_json:
        say_json(msgspec.to_builtins(report))
    else:
        _print_problems(report.problems)
        say(
            f"{report.new} new, {report.updated} updated, {report.unchanged} unchanged, "
            f"{report.skipped} skipped."
        )
    if report.failed_paths:
        sys.exit(1)


@click.command()
def repair() -> None:
    """Check the store. If it is damaged, carry all that can be read into a new one."""
    from index.service import History
    from mcp_server.wording import counted

    with History() as history, progress_bar("Repairing") as progress:
        report = history.repair(progress)
        held = counted(history.stored_status().sessions, "session")
    if report.set_aside:
        say(f"The store was damaged. A new one holds {held}.")
        say(f"The old one is kept as {report.set_aside}, until a session is next erased.")
    else:
        say(f"The store {'holds' if report.incomplete else 'is sound, and holds'} {held}.")
    for session_id in report.incomplete:
        print_notice(f"{session_id} lacks some messages, which no source has any more.")
    for session_id in report.nameless:
        undo = command_line("forget", "--undo", session_id)
        print_notice(f"A session lost its name and folder, so it is hidden. To see it: {undo}")


def _print_problems(problems: "list[Problem]") -> None:
    for problem in sorted(problems, key=lambda problem: not problem.failed)[:_MAX_PROBLEMS_SHOWN]:
        print_notice(str(problem))
    if len(problems) > _MAX_PROBLEMS_SHOWN:
        print_notice(f"… and {len(problems) - _MAX_PROBLEMS_SHOWN} more.")
