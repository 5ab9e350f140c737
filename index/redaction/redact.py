"""Applies the rules to text, to messages and to metadata."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any

import re2

from index.redaction.rules import RULES
from parsers.records import Message

MARK = b"[REDACTED]"
# Fields that hold only ids, numbers, or text that is in the message's content as well.
_PLAIN_FIELDS = frozenset(
    {"id", "parent_id", "copy_of", "model", "usage", "tool_name", "tool_use_id", "is_error"}
    | {"reads", "edits", "partial"}
)
_MAX_DEPTH = 100
# No rule matches across this.
_APART = b"\n\0\n"


@cache
def _triggers() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.never_capture = True
    options.max_mem = 32 << 20
    return re2.compile("|".join(rule.trigger for rule in RULES).encode(), options)


@cache
def _patterns() -> list[re.Pattern[bytes]]:
    return [re.compile(rule.pattern.encode()) for rule in RULES]


def secrets_in(data: bytes) -> Iterator[tuple[int, int]]:
    """Where each secret starts and ends."""
    position = 0
    while trigger := _triggers().search(data, position):
        start = trigger.start()
        position = start + 1
        for rule, pattern in zip(RULES, _patterns(), strict=True):
            if (match := pattern.match(data, start)) and rule.confirms(match):
                yield match.span("secret")
                position = match.end("secret")
                break


def redact(text: str) -> str:
    data = text.encode(errors="replace")
    kept, position = [], 0
    for start, end in secrets_in(data):
        kept.append(data[position:start])
        position = end
    return MARK.join([*kept, data[position:]]).decode(errors="replace")


# The same few names come in record after record.
_redact_name = lru_cache(maxsize=256)(redact)


def redact_value(value: Any, name: str = "", depth: int = 0) -> Any:
    """A JSON value, in which a field's name counts as the name that its text is assigned to."""
    if isinstance(value, str):
        assignment = f'{name}="'
        redacted = redact(assignment + value)
        return redacted[len(assignment) :] if redacted.startswith(assignment) else redact(value)
    if isinstance(value, dict | list) and depth > _MAX_DEPTH:
        return redact(repr(value))
    if isinstance(value, dict):
        return {
            _redact_name(str(key)): redact_value(item, str(key), depth + 1)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [redact_value(item, name, depth + 1) for item in value]
    return value


def redact_messages(messages: list[Message]) -> None:
    """One scan of them all finds the few that need work."""
    texts = [message.content.encode() for message in messages]
    starts = list(accumulate([len(text) + len(_APART) for text in texts]))
    marked = {bisect_right(starts, start) for start, _ in secrets_in(_APART.join(texts))}
    for number, message in enumerate(messages):
        if number in marked:
            message.content = redact(message.content)
        if number in marked or not _PLAIN_FIELDS.issuperset(message.metadata):
            message.metadata = redact_value(message.metadata)
