"""Options that several commands share."""

import os
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Say what would be done, and change nothing.")
]
Cursor = Annotated[str | None, typer.Option(help="Go on from the previous page.")]
Source = Annotated[str | None, typer.Option(help="Only this source, or these, with commas.")]
WorkingDir = Annotated[
    str | None, typer.Option(help="Only this folder and below, or the project with this name.")
]
AfterDate = Annotated[
    str | None,
    typer.Option(
        "--after-date", "--after", help="A date, a timestamp, 7d, yesterday or last month."
    ),
]
BeforeDate = Annotated[
    str | None,
    typer.Option(
        "--before-date", "--before", help="As --after-date. A bare date includes its whole day."
    ),
]
File = Annotated[
    str | None, typer.Option(help="Only sessions that touched this file, edits first.")
]


def folder_as_meant(folder: str | None) -> str | None:
    """`.` and `../shop` are folders here; `shop` is a project's name."""
    is_relative = folder and folder.replace("\\", "/").partition("/")[0] in (".", "..")
    return os.path.abspath(folder) if folder and is_relative else folder  # noqa: PTH100 - sessions name folders with links unresolved
