"""Times, counts and names as the pages word them. Times are local."""

import re
from contextlib import suppress
from datetime import date, datetime

from index.results import Match, SessionInfo
from index.source_names import source_label

KIND_LABELS = {
    "thinking": "Thinking",
    "tool_call": "Tool call",
    "tool_result": "Tool result",
    "attachment": "Attachment",
    "alternate": "Other version",
    "context": "Context",
}


def _local(timestamp: str) -> datetime:
    moment = datetime.fromisoformat(timestamp)
    # Some platforms cannot place a time before 1970 in a zone.
    with suppress(OSError, OverflowError, ValueError):
        return moment.astimezone()
    return moment


def day_name(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def full_time(timestamp: str) -> str:
    moment = _local(timestamp)
    return f"{day_name(moment)}, {moment:%H:%M}"


def short_time(timestamp: str) -> str:
    moment = _local(timestamp)
    if 0 <= (date.today() - moment.date()).days <= 1:
        return f"{moment:%H:%M}"
    return day_name(moment).removesuffix(f" {date.today().year}")


def period_name(timestamp: str) -> str:
    """The heading that a session stands under in the list."""
    day = _local(timestamp).date()
    return {0: "Today", 1: "Yesterday"}.get((date.today() - day).days, f"{day:%B %Y}")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else f'{noun}s'}"


def project_name(folder: str) -> str:
    return re.split(r"[\\/]", folder.rstrip("\\/"))[-1] or folder


def speaker_name(role: str, session: SessionInfo) -> str:
    if role == "user":
        return "Parent agent" if session.parent_id else "You"
    return role.capitalize()


def match_label(match: Match, session: SessionInfo) -> str:
    return KIND_LABELS.get(match.kind) or speaker_name(match.role, session)


def badge_text(session: SessionInfo) -> str:
    return source_label(session.source, session.metadata)


def source_name(source: str) -> str:
    """For a filter, which covers every program that writes to the source."""
    return "Claude Code & Desktop" if source == "claude_desktop" else source_label(source, {})
