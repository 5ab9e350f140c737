"""The commands that change what is stored: `index`, `import` and `forget`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mcp_server.cli import options
from mcp_server.cli.progress import progress_bar
from mcp_server.cli.reading import fresh_history

if TYPE_CHECKING:
    from parsers.records import Problem

_MAX_PROBLEMS_SHOWN = 20


def index(
    rebuild: Annotated[
        bool,
        typer.Option(
            "--rebuild", help="Remake the search index from the store. No session is lost."
        ),
    ] = False,
) -> None:
    """Bring everything up to date, then exit."""
    from index.service import History
    from index.store import units

    started = time.perf_counter()
    with History() as history:
        with progress_bar("Indexing") as progress:
            if rebuild:
                history.discard_index()
            history.catch_up(progress, verify=True)
        with history.snapshot() as (store, sight):
            sessions, messages = store.execute(
                f"SELECT total(parent_id IS NULL), total(size) FROM sessions WHERE {sight.sql}",
                sight.values,
            ).fetchone()
            problems = [problem for _, problem in units.problems(store)]
            notice = history.notice(store)
    from mcp_server.cli import terminal

    _print_problems([problem for problem in problems if problem.failed])
    if skipped := sum(not problem.failed for problem in problems):
        terminal.print_footer(
            f"{skipped} records were skipped or mended; `chat-history-mcp status` lists them."
        )
    terminal.print_footer(notice)
    typer.echo(
        f"{sessions:,.0f} sessions and {messages:,.0f} messages are up to date "
        f"({time.perf_counter() - started:.1f} s)."
    )


def import_files(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, folders or ZIPs.")],
    format_name: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="NAME", help="Read them as this format, whatever they look like."
        ),
    ] = None,
    watch: Annotated[
        bool,
        typer.Option(
            "--watch",
            help="Remember the folder; servers and commands then pick up what is put there.",
        ),
    ] = False,
    unwatch: Annotated[
        bool, typer.Option("--unwatch", help="Stop following the folder. What came from it stays.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Import exports and conversation files, in any supported format."""
    from index.service import History
    from mcp_server.cli import terminal

    if watch and (format_name or unwatch or not all(path.is_dir() for path in paths)):
        raise typer.BadParameter(
            "--watch takes folders that exist, and neither --format nor --unwatch."
        )
    with History() as history:
        if not unwatch:
            with progress_bar("Importing") as progress:
                report = history.import_paths(paths, format_name, progress)
        for path in paths if watch or unwatch else ():
            history.watch_folder(path, watch)
            terminal.print_footer(f"{'Following' if watch else 'No longer following'} {path}.")
    if unwatch:
        return
    if watch:
        # A folder to follow may well be empty today.
        report.problems = [
            problem for problem in report.problems if problem.where not in report.failed_paths
        ]
        report.failed_paths = []
    if as_json:
        terminal.print_json(report)
    else:
        _print_problems(report.problems)
        typer.echo(
            f"{report.new} new, {report.updated} updated, {report.unchanged} unchanged, "
            f"{report.skipped} skipped."
        )
    if report.failed_paths:
        raise typer.Exit(1)


def forget(
    session_ids: Annotated[
        list[str], typer.Argument(metavar="ID...", help="Sessions, each with its subagents.")
    ],
    dry_run: options.DryRun = False,
    undo: Annotated[
        bool,
        typer.Option("--undo", help="Let the sessions in again, if their source still has them."),
    ] = False,
) -> None:
    """Erase our copy of sessions and keep them out. Their source is not touched."""
    from mcp_server.cli.terminal import styled

    with fresh_history() as history:
        if undo:
            for session_id in session_ids:
                for found in history.undo_forget(session_id, dry_run):
                    typer.echo(styled(f"{'Would let' if dry_run else 'Let'} {found} in again."))
            history.catch_up()
        else:
            for session in history.forget(session_ids, dry_run):
                typer.echo(
                    styled(
                        f"{'Would forget' if dry_run else 'Forgot'} {session.id}: {session.name}"
                    )
                )


def _print_problems(problems: "list[Problem]") -> None:
    from mcp_server.cli.terminal import print_footer

    for problem in sorted(problems, key=lambda problem: not problem.failed)[:_MAX_PROBLEMS_SHOWN]:
        print_footer(str(problem))
    if len(problems) > _MAX_PROBLEMS_SHOWN:
        print_footer(f"… and {len(problems) - _MAX_PROBLEMS_SHOWN} more.")
