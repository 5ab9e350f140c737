"""Times, counts and names as they are worded for a person. Times are local."""

import re
from contextlib import suppress
from datetime import date, datetime

from index.api.results import SessionInfo
from index.api.search import Match
from index.api.source_names import source_label

# The kinds of message that are written in Markdown.
PROSE_KINDS = ("text", "thinking", "alternate")
KIND_LABELS = {
    "thinking": "Thinking",
    "tool_call": "Tool call",
    "tool_result": "Tool result",
    "attachment": "Attachment",
    "alternate": "Other version",
    "context": "Context",
}
_MARKDOWN_SIGNS = re.compile(r"\*\*(?! )([^*]+)(?<![ (])\*\*|```\w* ?|`|(?<!\S)#{2,6} ")


def local_time(timestamp: str) -> datetime:
    moment = datetime.fromisoformat(timestamp)
    # Some platforms cannot place a time before 1970 in a zone.
    with suppress(OSError, OverflowError, ValueError):
        return moment.astimezone()
    return moment


def day_name(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def full_time(timestamp: str) -> str:
    moment = local_time(timestamp)
    return f"{day_name(moment)}, {moment:%H:%M}"


def short_time(timestamp: str, is_under_heading: bool) -> str:
    moment = local_time(timestamp)
    if near_day := _near_day(moment):
        return f"{moment:%H:%M}" if is_under_heading else near_day
    return day_name(moment).removesuffix(f" {date.today().year}")


def period_name(timestamp: str) -> str:
    """The heading that a session stands under in the list."""
    moment = local_time(timestamp)
    return _near_day(moment) or f"{moment:%B %Y}"


def _near_day(moment: datetime) -> str | None:
    return {0: "Today", 1: "Yesterday"}.get((date.today() - moment.date()).days)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else f'{noun}s'}"


def speaker_name(role: str, session: SessionInfo) -> str:
    if role == "user":
        return "Parent agent" if session.parent_id else "You"
    return role.capitalize()


def match_label(match: Match, session: SessionInfo) -> str:
    return KIND_LABELS.get(match.kind) or speaker_name(match.role, session)


def without_markdown(text: str) -> str:
    """Drops its commonest signs, which are noise in one line."""
    return _MARKDOWN_SIGNS.sub(r"\1", text)


def readable_snippet(match: Match) -> str:
    return without_markdown(match.snippet) if match.kind == "text" else match.snippet


def origin(session: SessionInfo) -> str:
    return f"{session.app} (read-only)" if session.read_only else session.app


def source_name(source: str) -> str:
    """For a filter, which covers every program that writes to the source."""
    return "Claude Code & Desktop" if source == "claude_desktop" else source_label(source, {})
