"""What the index records about a message, beside its words."""

import re
from collections.abc import Iterator
from typing import get_args

from xxhash import xxh3_64_intdigest

from index.text.words import LINE_NUMBER
from parsers.records import Kind, Message, Role

KINDS: tuple[Kind, ...] = get_args(Kind)
ROLES: tuple[Role, ...] = get_args(Role)
# A category is a kind and a role in one byte.
CATEGORIES = {
    (kind, role): number for number, (kind, role) in enumerate((k, r) for k in KINDS for r in ROLES)
}
TITLE = len(CATEGORIES)
# Marks a message that is stored and never searched.
UNSEARCHED = "unsearched"
PIECE_CHARACTERS = 250_000
# No word holds one of these, and a line's number follows the first.
_BREAKS = ("\n", " ", ",", '"', "/")
_FIRST_LINE_NUMBER = re.compile(rf"(?:.{{0,300}}\n)?(?={LINE_NUMBER}.*\n{LINE_NUMBER})".encode())
_LINE_NUMBER = re.compile(rf"\n{LINE_NUMBER}".encode())


def searched_text(message: Message) -> bytes:
    text = b"" if UNSEARCHED in message.metadata else message.content.encode()
    return _unnumbered(text) if _has_line_numbers(message, text) else text


def searched_pieces(message: Message) -> Iterator[bytes]:
    """The same text, cut between words."""
    text, start = "" if UNSEARCHED in message.metadata else message.content, 0
    has_line_numbers = _has_line_numbers(message, text[:PIECE_CHARACTERS].encode())
    while start < len(text):
        end = start + PIECE_CHARACTERS
        if end < len(text):
            breaks = (text.rfind(each, start + PIECE_CHARACTERS // 2, end) for each in _BREAKS)
            end = next((place for place in breaks if place > 0), end)
        piece = text[start:end].encode()
        yield _unnumbered(piece) if has_line_numbers else piece
        start = end


def _has_line_numbers(message: Message, text: bytes) -> bool:
    return message.kind == "tool_result" and bool(_FIRST_LINE_NUMBER.match(text))


def _unnumbered(text: bytes) -> bytes:
    """They would match every "404", and keep a pasted passage from matching word for word."""
    return _LINE_NUMBER.sub(b"\n", b"\n" + text)


def identity(message: Message) -> int:
    """The same for a message and its copies in forks; 0 when it has no id to tell by."""
    metadata = message.metadata
    own_id = metadata.get("copy_of") or metadata.get("id") or metadata.get("lineage")
    if not own_id:
        return 0
    # Ids such as "m1" recur in unrelated sessions; a UUID does not.
    time = message.timestamp if len(str(own_id)) < 32 else None
    return xxh3_64_intdigest(f"{own_id}{time}{message.content[:200]}".encode())
