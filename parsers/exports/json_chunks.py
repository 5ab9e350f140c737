"""A JSON file's bytes in chunks that a streaming parser can take."""

import re
from collections.abc import Iterator
from itertools import accumulate

from parsers.exports.document import Document
from parsers.exports.limits import MAX_RECORD_BYTES
from parsers.shapes.json_text import mend_surrogates

# ijson's memory grows with the square of the depth, and its time with that of a string's length.
_IJSON_MAX_DEPTH = 64
_IJSON_MAX_STRING_BYTES = 16 << 20
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_DEPTH_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")


def mended_chunks(document: Document, skipped_bytes: int = 0) -> Iterator[bytes]:
    """Cut where no escape can be, so that each can be mended and measured alone."""
    rest = b""
    with document.open() as stream:
        stream.read(skipped_bytes)
        while more := stream.read(1 << 18):
            data = rest + more
            end = data.rfind(b",") + 1 or data.rfind(b" ") + 1 or _escape_edge(data)
            rest = data[end:]
            yield mend_surrogates(data[:end])
    if rest:
        yield mend_surrogates(rest)


def _escape_edge(data: bytes) -> int:
    """A place to cut text that has no spaces: before its last escapes, keeping pairs whole."""
    found = re.search(rb"(?<!\\)\\(?!u[dD][c-fC-F])", data[-32:][1:]) if len(data) > 32 else None
    if found and data[-32 + found.start()] != ord("\\"):
        return len(data) - 31 + found.start()
    # What is left is plain, or a run of backslashes that began at an even place.
    return len(data) - (len(data) - len(data.rstrip(b"\\"))) % 2


class IjsonFeed:
    """What ijson reads from. It holds back any chunk that ijson would choke on."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._depth = self._in_string = self._string_bytes = self.record_bytes = 0

    def read(self, size: int) -> bytes:
        chunk = next(self._chunks, b"") if size else b""
        self.record_bytes += len(chunk)
        self._string_bytes += len(chunk)
        if (
            self._deepest(chunk) > _IJSON_MAX_DEPTH
            or self._string_bytes > _IJSON_MAX_STRING_BYTES
            or self.record_bytes > MAX_RECORD_BYTES
        ):
            raise ValueError("past what ijson reads in linear time and memory")
        return chunk

    def _deepest(self, chunk: bytes) -> int:
        """Follows the nesting and the strings from chunk to chunk, without parsing."""
        marks = re.sub(rb'\\[\\"]', b"", chunk).translate(_DEPTH_STEPS, _NOT_STRUCTURE)
        if b'"' in marks:
            self._string_bytes = 0
        pieces = marks.replace(b'""', b"").split(b'"')
        steps = b"".join(pieces[self._in_string :: 2])
        self._in_string ^= (len(pieces) - 1) % 2
        depths = list(accumulate(memoryview(steps).cast("b"), initial=self._depth))
        self._depth = depths[-1]
        return max(depths)
