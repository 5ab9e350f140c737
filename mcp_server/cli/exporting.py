"""The `export` command."""

import sys
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mcp_server.cli import options
from mcp_server.cli.reading import fresh_history

if TYPE_CHECKING:
    from index.store.database import Store
    from index.store.sessions import SessionRow


class Format(StrEnum):
    markdown = "markdown"
    json = "json"
    html = "html"


_ENDINGS = {".json": Format.json, ".html": Format.html, ".htm": Format.html}


def export(
    session_ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="ID...", help="Sessions, each with its subagents."),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Every session, or every one that the filters leave.")
    ] = False,
    chosen: Annotated[
        Format | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="markdown, json (which imports back without loss) or html. By default it "
            "follows the ending of --out, and is otherwise markdown.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", "-o", metavar="FILE", help="Write a private file, not standard output."
        ),
    ] = None,
    source: options.Source = None,
    working_dir: options.WorkingDir = None,
    after_date: options.AfterDate = None,
    before_date: options.BeforeDate = None,
) -> None:
    """Write whole sessions as Markdown, JSON or one HTML file."""
    if everything == bool(session_ids):
        raise typer.BadParameter("Give either session ids or --all.")
    if session_ids and (source or working_dir or after_date or before_date):
        raise typer.BadParameter("The filters go with --all.")
    from index.requests import Filters
    from mcp_server.cli.terminal import print_footer
    from mcp_server.export import destination, selection

    filters = Filters(
        source=source,
        working_dir=options.folder_as_meant(working_dir),
        after_date=after_date,
        before_date=before_date,
    )
    out = None if out is None or str(out) == "-" else out.expanduser()
    chosen = chosen or _ENDINGS.get(out.suffix.lower() if out else "", Format.markdown)
    with fresh_history() as history, history.snapshot() as (store, sight):
        if session_ids:
            ids = selection.named_ids(store, sight, session_ids)
        else:
            ids = selection.matching_ids(store, sight, filters)
        pieces = _rendered(chosen, store, selection.families(store, sight, ids))
        if out:
            destination.check_destination(out, history.workspace)
            destination.write_to(out, pieces)
            print_footer(f"Wrote {out}.")
        else:
            destination.write_out(map(_printable, pieces) if sys.stdout.isatty() else pieces)
        print_footer(history.notice(store))
        if everything and (hidden := selection.hidden_count(store, sight)):
            print_footer(f"Hidden sessions left out: {hidden}. `chat-history-mcp status` says why.")


def _printable(piece: bytes) -> bytes:
    from mcp_server.cli.terminal import styled

    return styled(piece.decode()).encode()


def _rendered(chosen: Format, store: "Store", rows: "Iterable[SessionRow]") -> Iterator[bytes]:
    if chosen is Format.json:
        from mcp_server.export.backup import backup_json

        return backup_json(store, rows)
    from index.results import message_info, session_info
    from index.store.blocks import messages_from

    if chosen is Format.html:
        from mcp_server.viewer.standalone import standalone_html as render
    else:
        from mcp_server.export.markdown import markdown as render
    sessions = (
        (session_info(row), [message_info(*pair) for pair in messages_from(store, row.key, 0)])
        for row in rows
    )
    return (piece.encode(errors="replace") for piece in render(sessions))
