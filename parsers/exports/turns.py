"""Puts together what a format keeps in several fields or blocks."""

from collections.abc import Iterable
from typing import Any

from parsers.records import Message


def paragraphs(*values: Any) -> str:
    """The values that are text, with a blank line between them."""
    return "\n\n".join(filter(None, [v.strip() for v in values if isinstance(v, str)]))


def as_one_turn(pieces: Iterable[Message]) -> list[Message]:
    """The pieces of one message, with its text blocks joined where the last of them stood."""
    messages = list(pieces)
    texts = [message for message in messages if message.kind == "text"]
    if len(texts) < 2:
        return messages
    texts[-1].content = "\n\n".join(message.content for message in texts)
    return [message for message in messages if message.kind != "text" or message is texts[-1]]
