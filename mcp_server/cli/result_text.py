"""Sessions and their messages, laid out for a person."""

import shutil
import sys
from collections.abc import Sequence
from typing import Any
from unicodedata import east_asian_width

import click

from index.api.folders import last_name
from index.api.hints import command_line
from index.api.overview import Outcome, Overview
from index.api.results import BriefSession, Result, SessionInfo, SessionList, SessionPage
from index.api.sizes import cut
from index.text.snippets import highlights, plain_marks
from mcp_server.cli.terminal import print_notice, say_aside, say_json, styled
from mcp_server.replies.quotation import message_heading, shown_name
from mcp_server.replies.structured import structured
from mcp_server.replies.work_text import outcome_lines, overview_lines
from mcp_server.wording import counted, local_time, origin

ROLE_COLOURS = {"user": "green", "assistant": "blue"}
_PROJECT_CHARACTERS = 16
# A column's cells, and their style.
_Column = tuple[list[str], dict[str, Any]]


def print_json(result: Result) -> None:
    say_json(structured(result))


def print_footer(notice: str | None, cursor: str | None) -> None:
    print_notice(notice)
    if cursor:
        say_aside(f"More: --cursor {cursor}", dim=True)


def _minute(timestamp: str) -> str:
    return f"{local_time(timestamp):%Y-%m-%d %H:%M}"


def highlighted(text: str, marks: list[str]) -> str:
    if not marks or not sys.stdout.isatty():
        return styled(text)
    parts, position = [], 0
    for start, end in highlights(text, marks):
        parts += [styled(text[position:start]), styled(text[start:end], fg="red", bold=True)]
        position = end
    return "".join([*parts, styled(text[position:])])


def session_title(session: SessionInfo | BriefSession, source: str) -> str:
    facts = (
        source,
        _minute(session.updated_at),
        session.working_dir,
        session.parent_id and f"subagent of {session.parent_id}",
        "archived" if session.archived else None,
    )
    about = styled(" · ".join(filter(None, facts)), dim=True)
    return f"{styled(shown_name(session), bold=True)}\n  {styled(session.id, fg='cyan')}  {about}"


def session_rows(sessions: Sequence[SessionInfo], ids: list[str], indent: int = 0) -> list[str]:
    """A line for each, with its id if those are given. In a terminal no line wraps."""
    columns: list[_Column] = [
        ([_minute(each.updated_at) for each in sessions], {"dim": True}),
        *([(ids, {"fg": "cyan"})] if ids else []),
        ([each.app for each in sessions], {"fg": "magenta"}),
        ([cut(last_name(each.project or ""), _PROJECT_CHARACTERS) for each in sessions], {}),
        ([shown_name(each) for each in sessions], {}),
    ]
    return _table(columns, indent)


def _table(columns: list[_Column], indent: int = 0) -> list[str]:
    room = terminal_width() - indent
    rows: list[list[str]] = [[] for _ in columns[0][0]]
    for cells, style in columns:
        plain = [" ".join(styled(cell).split()) for cell in cells]
        width = min(max(map(_width, plain), default=0), room)
        if width <= 0:
            continue
        for row, cell in zip(rows, plain, strict=True):
            while _width(cell) > width:
                cell = cut(cell, min(len(cell) - 1, width))
            row.append(styled(cell, **style) + " " * (width - _width(cell)))
        room -= width + 2
    return ["  ".join(row).rstrip() for row in rows]


def _width(text: str) -> int:
    """In a terminal's cells, of which a wide character takes two."""
    return len(text) + sum([east_asian_width(character) in "WF" for character in text])


def terminal_width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize


def print_outcomes(outcomes: list[tuple[SessionInfo, Outcome]]) -> None:
    for session, outcome in outcomes:
        lines = [session_title(session, session.app), *map(styled, outcome_lines(outcome)), ""]
        click.echo("\n".join(lines))


def print_list(result: SessionList, ids: list[str]) -> None:
    """`ids` are those of its sessions, whole or cut to a start that tells them apart."""
    lines = session_rows(result.sessions, ids)
    if projects := result.projects:
        lines = _table(
            [
                ([_minute(each.updated_at) for each in projects], {"dim": True}),
                ([counted(each.sessions, "session") for each in projects], {"fg": "magenta"}),
                ([each.name for each in projects], {"fg": "cyan"}),
                ([each.path for each in projects], {}),
            ]
        )
    for line in lines:
        click.echo(line)
    count = len(result.outcomes or result.projects or result.sessions)
    noun = "sessions" if result.projects is None else "projects"
    summary = (
        f"{count} of {result.total} {noun}, {result.order}."
        if result.total
        else f"No sessions match. `{command_line('status')}` shows where history was looked for."
    )
    say_aside(summary, dim=True)
    print_footer(result.notice, result.next_cursor)


def header_text(session: SessionInfo, subagents: Sequence[SessionInfo | BriefSession]) -> str:
    lines = [f"resume: {session.resume}"] if session.resume else []
    lines += [f"subagent {child.id}: {shown_name(child)}" for child in subagents]
    below = "".join(f"{styled(f'  {line}', dim=True)}\n" for line in lines)
    return f"{session_title(session, origin(session))}\n{below}"


def overview_text(overview: Overview, folder: str | None) -> str:
    lines = overview_lines(overview, folder)
    return "".join(
        f"{styled(line) if line.startswith(' ') else _labelled(line)}\n" for line in ["", *lines]
    )


def _labelled(line: str) -> str:
    label, colon, rest = line.partition(":")
    return styled(label + colon, bold=True) + styled(rest)


def messages_text(page: SessionPage, query: str | None) -> str:
    marks, parts = plain_marks(query) if query else [], []
    for message in page.messages:
        heading = message_heading(message, message.timestamp and _minute(message.timestamp))
        colour = ROLE_COLOURS.get(message.role) if message.kind == "text" else "magenta"
        parts.append(
            f"\n{styled(heading, fg=colour, bold=True)}\n{highlighted(message.content, marks)}\n"
        )
    return "".join(parts)
