"""Applies the rules to text, to messages and to metadata."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from index.redaction import assignments, contexts, documents, providers
from index.redaction.cues import CueFinder
from index.redaction.matching import MARK, Span
from parsers.records import Message

RULES = (*providers.RULES, *contexts.RULES, *documents.RULES, assignments.RULE)
# Fields that hold only ids, numbers, places, or text that is in the message's content as well.
_PLAIN_FIELDS = frozenset(
    {"id", "parent_id", "copy_of", "model", "usage", "tool_name", "tool_use_id", "is_error"}
    | {"reads", "edits", "partial", "folder", "branch", "recap", "images"}
    | {"forked_after", "version"}
)
_MAX_DEPTH = 100


@cache
def _finder() -> CueFinder:
    return CueFinder([rule.cues for rule in RULES])


@cache
def _pattern(rule: int) -> re.Pattern[str]:
    """Compiled when first needed, since most are never needed."""
    return re.compile(RULES[rule].pattern)


def secrets_in(texts: Sequence[str]) -> dict[int, list[Span]]:
    """Where the secrets are, by the number of each text that has any. Spans may overlap."""
    secrets: dict[int, list[Span]] = {}
    latest_text, latest = -1, (0, 0)
    for number, position, rules in _finder().find(texts):
        if number == latest_text and latest[0] <= position < latest[1]:
            continue
        for rule in rules:
            if found := _pattern(rule).match(texts[number], position):
                for span in RULES[rule].secrets(found):
                    secrets.setdefault(number, []).append(span)
                    latest_text, latest = number, span
    return secrets


def _around(text: str, secrets: list[Span], position: int = 0) -> list[str]:
    """What is left of the text from `position` on. Secrets that overlap count as one."""
    kept: list[str] = []
    for start, end in sorted(secrets):
        if start > position or not kept:
            kept.append(text[position:start])
        position = max(position, end)
    return [*kept, text[position:]]


def redact(text: str) -> str:
    return MARK.join(_around(text, secrets_in([text]).get(0, [])))


def _with_texts(value: Any, change: Callable[[str, str], str], name: str, depth: int) -> Any:
    """A JSON value in which each text is changed, given the name of the field that holds it."""
    if isinstance(value, str):
        return change(name, value)
    if depth > _MAX_DEPTH and isinstance(value, dict | list):
        return change("", repr(value))
    if isinstance(value, dict):
        return {
            change("", str(key)): _with_texts(item, change, str(key), depth + 1)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_with_texts(item, change, name, depth + 1) for item in value]
    return value


def redact_value(value: Any) -> Any:
    """A JSON value, in which a field's name counts as the name that its text is assigned to."""
    lines: list[str] = []

    def collect(name: str, text: str) -> str:
        lines.append(f'{name}: "{text}' if name else text)
        return text

    # The texts are gathered first, since one scan of them all costs little more than one of each.
    unchanged = _with_texts(value, collect, "", 0)
    if not lines or not (secrets := secrets_in(lines)):
        return unchanged
    numbered = enumerate(lines)

    def redacted(_name: str, text: str) -> str:
        number, line = next(numbered)
        start = len(line) - len(text)
        own = [span for span in secrets.get(number, []) if span[1] > start]
        return MARK.join(_around(line, own, start))

    return _with_texts(value, redacted, "", 0)


def redact_messages(messages: list[Message]) -> None:
    for number, secrets in secrets_in([message.content for message in messages]).items():
        message = messages[number]
        # A huge text is let go before its copy is made.
        kept, message.content = _around(message.content, secrets), ""
        message.content = MARK.join(kept)
        # A call's paths are copied from its content.
        paths = {
            name: message.metadata[name] for name in ("reads", "edits") if name in message.metadata
        }
        message.metadata = message.metadata | redact_value(paths)
    others = [message for message in messages if not _PLAIN_FIELDS.issuperset(message.metadata)]
    fields = [
        {name: value for name, value in message.metadata.items() if name not in _PLAIN_FIELDS}
        for message in others
    ]
    for message, redacted in zip(others, redact_value(fields), strict=True):
        plain = {name: value for name, value in message.metadata.items() if name in _PLAIN_FIELDS}
        message.metadata = plain | redacted
