"""Every import format, a line each. The first that recognises a record reads it."""

from parsers.exports.formats import (
    backup,
    chatgpt,
    claude_export,
    gemini_takeout,
    librechat,
    message_lists,
    open_webui,
    sharegpt,
    text,
    turn_log,
)
from parsers.sources.registry import SOURCES

FORMATS = {
    each.name: each
    for each in (
        chatgpt.FORMAT,
        claude_export.FORMAT,
        backup.FORMAT,
        open_webui.FORMAT,
        librechat.FORMAT,
        gemini_takeout.FORMAT,
        turn_log.FORMAT,
        sharegpt.FORMAT,
        message_lists.OPENAI_MESSAGES,
        message_lists.JSONL,
        text.FORMAT,
    )
}


def format_names() -> list[str]:
    """Every name that `--format` takes."""
    return [*FORMATS, *SOURCES]
