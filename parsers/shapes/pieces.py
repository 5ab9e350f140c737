"""Keeps a huge session from being held beside the records it came from, or beside its index."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import msgspec

from parsers.records import Message, Parsed, Session
from parsers.shapes.tree import Node

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
Text = TypeVar("Text", Message, Node, Session)

PIECE_CHARACTERS = 4 << 20


def in_pieces(read: Callable[Arguments, Iterator[Parsed]]) -> Callable[Arguments, Iterator[Parsed]]:
    """For a reader that must see a whole session before it can yield any of it."""

    @wraps(read)
    def reader(*arguments: Arguments.args, **named: Arguments.kwargs) -> Iterator[Parsed]:
        # One without an id will be named by all that it says.
        return split_huge(read(*arguments, **named), lambda session: bool(session.external_id))

    return reader


def split_huge(
    items: Iterable[Item], may_split: Callable[[Session], bool]
) -> Iterator[Item | Session]:
    """The pieces wait, compressed, until the reader has moved on and let go of its records."""
    pieces: list[bytes] = []
    for item in items:
        if isinstance(item, Session):
            yield from map(_unpacked, emptying(pieces))
            if len(starts := _starts(item)) > 1 and may_split(item):
                pieces = _taken_apart(item, starts)
                continue
        yield item
    yield from map(_unpacked, emptying(pieces))


def set_aside(items: Iterable[Text]) -> Iterator[Text]:
    """Takes every item before it gives the first, so that what they were made from can be freed.

    Meanwhile they are compressed, unless they are few.
    """
    batches: list[bytes | list[Text]] = []
    batch: list[Text] = []
    load = 0
    for item in items:
        batch.append(item)
        size = _characters(item)
        if (load := load + size) >= PIECE_CHARACTERS:
            # Compressing a huge item would take a second copy of it.
            batches.append(batch if size >= PIECE_CHARACTERS else _packed(batch))
            batch, load = [], 0
    batches.append(batch)
    for each in emptying(batches):
        yield from _unpacked(each) if isinstance(each, bytes) else each


def emptying(records: list[Item]) -> Iterator[Item]:
    """Goes through a list, which lets go of each item as it is used."""
    records.reverse()
    while records:
        yield records.pop()


def _characters(item: Message | Node | Session) -> int:
    if isinstance(item, Message):
        return len(item.content)
    return sum([len(message.content) for message in item.messages])


def _starts(session: Session) -> list[int]:
    starts, size = [0], 0
    for index, message in enumerate(session.messages):
        if size >= PIECE_CHARACTERS:
            starts.append(index)
            size = 0
        size += len(message.content)
    return starts


def _taken_apart(session: Session, starts: list[int]) -> list[bytes]:
    """Leaves the session without its messages."""
    pieces = []
    for start in reversed(starts):
        piece = msgspec.structs.replace(
            session, messages=session.messages[start:], continues=session.continues or start > 0
        )
        del session.messages[start:]
        pieces.append(_packed(piece))
    return pieces[::-1]


def _packed(value: object) -> bytes:
    """MessagePack would refuse a huge integer, or a file's name that is not UTF-8."""
    import zstandard

    # The result is copied, since it keeps a buffer as large as the input.
    return memoryview(zstandard.compress(pickle.dumps(value), level=1)).tobytes()


def _unpacked(data: bytes) -> Any:
    import zstandard

    return pickle.loads(zstandard.decompress(data))
