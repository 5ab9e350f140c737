"""Messages in compressed blocks: small enough to unpack for one snippet, large enough to shrink."""

import json
import sqlite3
import threading
from collections.abc import Iterator

import msgspec
import zstandard

from index.inverted.documents import TITLE_INDEX, Block
from index.store.database import Store, key_of
from parsers.records import Message

BLOCK_CHARACTERS = 56 << 10
_METADATA_CHARACTERS = 200

_encode = msgspec.msgpack.Encoder(enc_hook=str).encode
_decode_all = msgspec.msgpack.Decoder(list[Message]).decode
_split = msgspec.msgpack.Decoder(list[msgspec.Raw]).decode
_decode_one = msgspec.msgpack.Decoder(Message).decode


class _Zstandard(threading.local):
    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=3, write_checksum=True).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_zstandard = _Zstandard()


def pack(session: int, first: int, messages: list[Message]) -> Iterator[tuple[Block, bytes]]:
    """Fills blocks greedily, so an appended session is cut where it would be if written whole."""
    start = size = 0
    for number, message in enumerate(messages):
        weight = len(message.content) + _METADATA_CHARACTERS
        if size and size + weight > BLOCK_CHARACTERS:
            yield _block(session, first + start, messages[start:number])
            start, size = number, 0
        size += weight
    if size:
        yield _block(session, first + start, messages[start:])


def _block(session: int, first: int, messages: list[Message]) -> tuple[Block, bytes]:
    try:
        data = _encode(messages)
    except OverflowError:
        for message in messages:
            message.metadata = json.loads(json.dumps(message.metadata), parse_int=_storable_number)
        data = _encode(messages)
    return Block(
        key_of(b"%d %d %d" % (session, first, key_of(data))), session, first, messages
    ), data


def _storable_number(digits: str) -> int | str:
    """JSON's integers have no limit, and MessagePack's have 64 bits."""
    return int(digits) if len(digits) < 19 else digits


def compress(data: bytes) -> bytes:
    return _zstandard.compress(data)


def _unpack(data: bytes) -> bytes:
    try:
        return _zstandard.decompress(data)
    except zstandard.ZstdError as error:
        raise sqlite3.DatabaseError("a block of messages fails its checksum") from error


def block_count(store: Store) -> int:
    return int(store.execute("SELECT count(*) FROM blocks").fetchone()[0])


def blocks_by_id(store: Store, ids: list[int]) -> Iterator[Block]:
    for block_id in ids:
        row = store.execute(
            "SELECT session, first, data FROM blocks WHERE id = ?", (block_id,)
        ).fetchone()
        if row:
            yield Block(block_id, row[0], row[1], _decode_all(_unpack(row[2])))


def _holding(store: Store, session: int, index: int) -> tuple[int, int, bytes] | None:
    """The block with that message or, past the end, the last block."""
    row: tuple[int, int, bytes] | None = store.execute(
        "SELECT id, first, data FROM blocks WHERE session = ? AND first BETWEEN 0 AND ?"
        " ORDER BY first DESC LIMIT 1",
        (session, index),
    ).fetchone()
    return row


def block_holding(store: Store, session: int, index: int) -> Block | None:
    row = _holding(store, session, index)
    return Block(row[0], session, row[1], _decode_all(_unpack(row[2]))) if row else None


def messages_from(
    store: Store, session: int, index: int, step: int = 1
) -> Iterator[tuple[int, Message]]:
    """Messages with their indexes, from `index` forwards or, with a step of -1, backwards."""
    while index > TITLE_INDEX and (row := _holding(store, session, index)):
        first, packed = row[1], _split(_unpack(row[2]))
        if index >= first + len(packed):
            return
        while first <= index < first + len(packed):
            yield index, _decode_one(packed[index - first])
            index += step


def messages_at(store: Store, session: int, indexes: list[int]) -> dict[int, Message]:
    found = {}
    first = 0
    packed: list[msgspec.Raw] = []
    for index in sorted(indexes):
        if index >= first + len(packed) and (row := _holding(store, session, index)):
            first, packed = row[1], _split(_unpack(row[2]))
        if first <= index < first + len(packed):
            found[index] = _decode_one(packed[index - first])
    return found
