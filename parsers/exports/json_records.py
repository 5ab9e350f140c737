"""The records of a JSON or JSONL file, one at a time and in flat memory."""

import re
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import Any

import msgspec

from parsers.exports.document import Document
from parsers.exports.limits import MAX_RECORD_BYTES, RECORD_TOO_LARGE
from parsers.exports.salvage import CUT, Damage, Salvage
from parsers.shapes.json_text import mend_surrogates

# Not `[user]`, `[2026-01-31 10:00]` or `[[a wiki link]]`.
_START = r'(?m)^[ \t]*(?:(?:\[\s*)*+\{\s*["}]|(?:\[\s*)++(?:["\]\[]|null\b|[\d.-]+\s*,|\Z))'

# ijson's memory grows with the square of the depth, and its time with that of a string's length.
_IJSON_MAX_DEPTH = 64
_IJSON_MAX_RECORD_BYTES = 16 << 20
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_DEPTH_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")


class JsonRecords:
    """Yields each item of a root array, else each root value, and `Damage` between them."""

    def __init__(self, document: Document, start: int) -> None:
        """`start` is where the JSON begins in the document's head."""
        self._document = document
        self._lines_before = document.head.count("\n", 0, start)
        body = document.head[start:].lstrip()
        self.by_line = _has_record_lines(body)
        self.is_array = body.startswith("[") and not self.by_line
        # An object around the list of conversations is entered when it is too long to read whole.
        self._wrapped = not (self.by_line or self.is_array or document.is_short) and bool(
            re.match(
                r'[^\[]{0,4096}"conversations"\s*:\s*\[\s*\{\s*"(?!from"|value"|role"|content")',
                body,
            )
        )
        # The line of the last record, where that is known.
        self.line = 0

    @staticmethod
    def start_in(document: Document) -> int | None:
        """Where JSON begins, at the top or below a few lines such as a title."""
        head = document.head
        first = len(head) - len(head.lstrip())
        found = re.compile(_START).search(head, head.rfind("\n", 0, first) + 1, first + 4096)
        above = head[first : found.start()] if found else ""
        # In a folder, fenced JSON below some prose is an example in a document.
        is_example = above.find("```") > 0 and not document.is_named
        return found.start() if found and above.count("\n") <= 10 and not is_example else None

    def __iter__(self) -> Iterator[Any]:
        if self.by_line:
            yield from self._lines()
            return
        if self._lines_before and self._document.head.lstrip()[0] not in "[{":
            yield Damage(
                "the text above the JSON was skipped", self._lines_before, loses_place=False
            )
        done = 0
        if self.is_array or self._wrapped:
            import ijson

            try:
                for record in self._streamed():
                    done += 1
                    yield record
                if done or self.is_array:
                    return
            except (ijson.JSONError, ValueError):
                pass  # ijson cannot go on after a fault, or say what it was.
        values = Salvage(self._mended_chunks(), self.is_array, self._wrapped)
        yield from islice(values, done, None)

    def _streamed(self) -> Iterator[Any]:
        import ijson

        feed = _Feed(self._mended_chunks())
        prefix = "conversations.item" if self._wrapped else "item"
        for record in ijson.items(feed, prefix, use_float=True):
            feed.record_bytes = 0
            yield record

    def _mended_chunks(self) -> Iterator[bytes]:
        """Cut where no escape can be, so that each can be mended and measured alone."""
        rest = b""
        with self._document.open() as stream:
            for _ in range(self._lines_before):
                stream.readline()
            while more := stream.read(1 << 18):
                data = rest + more
                end = data.rfind(b",") + 1 or data.rfind(b" ") + 1 or _escape_edge(data)
                rest = data[end:]
                yield _mended(data[:end])
        if rest:
            yield _mended(rest)

    def _lines(self) -> Iterator[Any]:
        with self._document.open() as stream:
            while line := stream.readline(MAX_RECORD_BYTES):
                self.line += 1
                if len(line) == MAX_RECORD_BYTES:
                    yield Damage(f"skipped: {RECORD_TOO_LARGE}", self.line, False, is_limit=True)
                    while line and not line.endswith(b"\n"):
                        line = stream.readline(1 << 20)
                elif not line.isspace():
                    yield from self._line_values(line)

    def _line_values(self, line: bytes) -> Iterator[Any]:
        try:
            yield msgspec.json.decode(line)
        except (ValueError, RecursionError):
            for value in Salvage(iter([_mended(line)])):
                if not isinstance(value, Damage):
                    yield value
                    continue
                is_last = not line.endswith(b"\n")
                reason = value.reason if is_last or value.reason != CUT else Salvage.INVALID
                yield Damage(reason, self.line, False, value.is_limit)
                if value.loses_place:
                    return


def _has_record_lines(body: str) -> bool:
    """Whether the first line does not go on in the next, and some line is a record in itself."""
    lines = [line.strip() for line in body.split("\n", 50)[:50] if line.strip()]
    ends = [line[0] + line[-1] for line in lines]
    opens_document = lines[0][-1] in "[{," or (lines[0][0] == "[" and ends[0] != "[]")
    if ends[1:3] == ["{}", "{}"]:
        return True
    return len(lines) > 1 and not opens_document and (ends[0] == "{}" or ends[1] in ("{}", "[]"))


def _mended(data: bytes) -> bytes:
    return mend_surrogates(data) if re.search(rb"\\u[dD]", data) else data


def _escape_edge(data: bytes) -> int:
    """A place to cut text that has no spaces: before its last escapes, keeping pairs whole."""
    found = re.search(rb"(?<!\\)\\(?!u[dD][c-fC-F])", data[-32:][1:]) if len(data) > 32 else None
    if found and data[-32 + found.start()] != ord("\\"):
        return len(data) - 31 + found.start()
    # What is left is plain, or a run of backslashes that began at an even place.
    return len(data) - (len(data) - len(data.rstrip(b"\\"))) % 2


class _Feed:
    """What ijson reads from. It holds back any chunk that ijson would choke on."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._depth = self._in_string = self.record_bytes = 0

    def read(self, size: int) -> bytes:
        chunk = next(self._chunks, b"") if size else b""
        self.record_bytes += len(chunk)
        if self._deepest(chunk) > _IJSON_MAX_DEPTH or self.record_bytes > _IJSON_MAX_RECORD_BYTES:
            raise ValueError("past what ijson reads in linear time and memory")
        return chunk

    def _deepest(self, chunk: bytes) -> int:
        """Follows the nesting from chunk to chunk, without parsing."""
        marks = re.sub(rb'\\[\\"]', b"", chunk).translate(_DEPTH_STEPS, _NOT_STRUCTURE)
        pieces = marks.replace(b'""', b"").split(b'"')
        steps = b"".join(pieces[self._in_string :: 2])
        self._in_string ^= (len(pieces) - 1) % 2
        depths = list(accumulate(memoryview(steps).cast("b"), initial=self._depth))
        self._depth = depths[-1]
        return max(depths)
