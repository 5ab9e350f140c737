"""The records of a JSON or JSONL file, one at a time and in flat memory."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec

from parsers.exports.document import Document
from parsers.exports.json_chunks import IjsonFeed, mended_chunks
from parsers.exports.limits import MAX_RECORD_BYTES, RECORD_TOO_LARGE
from parsers.exports.salvage import CUT, Damage, Salvage
from parsers.shapes.json_text import mend_surrogates

# Not `[user]`, `[2026-01-31 10:00]` or `[[a wiki link]]`.
_START = r'(?m)^[ \t]*(?:(?:\[\s*)*+\{\s*["}]|(?:\[\s*)++(?:["\]\[]|null\b|[\d.-]+\s*,|\Z))'


class JsonRecords:
    """Yields each item of a root array, else each root value, and `Damage` between them."""

    def __init__(self, document: Document, start: int) -> None:
        """`start` is where the JSON begins in the document's head."""
        self._document = document
        self._above = document.head[:start]
        self._is_in_page = bool(_in_page(document.head))
        body = document.head[start:].lstrip()
        self.by_line = not self._is_in_page and _has_record_lines(body)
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
        if script := _in_page(head):
            return script.end()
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
        if self._is_in_page:
            yield from Salvage(self._chunks(), wrapped=True)
            return
        above = self._above.strip()
        if above and not above.startswith(("[", "{")):
            line = self._above.count("\n")
            yield Damage("the text above the JSON was skipped", line, loses_place=False)
        done = 0
        if self.is_array or not self._document.is_short:
            import ijson

            try:
                for record in self._streamed():
                    done += 1
                    yield record
                if done or self.is_array:
                    return
            except (ijson.JSONError, ValueError):
                pass  # ijson cannot go on after a fault, or say what it was.
        values = Salvage(self._chunks(), self.is_array, self._wrapped)
        yield from islice(values, done, None)

    def _chunks(self) -> Iterator[bytes]:
        return mended_chunks(self._document, len(self._above.encode()))

    def _streamed(self) -> Iterator[Any]:
        import ijson

        feed = IjsonFeed(self._chunks())
        prefix = "item" if self.is_array else "conversations.item" if self._wrapped else ""
        for record in ijson.items(feed, prefix, use_float=True):
            feed.record_bytes = 0
            yield record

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
            for value in Salvage(iter([mend_surrogates(line)])):
                if not isinstance(value, Damage):
                    yield value
                    continue
                is_last = not line.endswith(b"\n")
                reason = value.reason if is_last or value.reason != CUT else Salvage.INVALID
                yield Damage(reason, self.line, False, value.is_limit)
                if value.loses_place:
                    return


def _in_page(head: str) -> re.Match[str] | None:
    """ChatGPT's `chat.html` has the export's JSON in a script."""
    is_page = re.search(r"(?im)^\s{0,80}<(?:!doctype|html)", head[:400])
    return re.search(r"(?:var|let|const) jsonData ?= ?(?=\[)", head) if is_page else None


def _has_record_lines(body: str) -> bool:
    """Whether the first line does not go on in the next, and some line is a record in itself."""
    lines = [line.strip() for line in body.split("\n", 50)[:50] if line.strip()]
    ends = [line[0] + line[-1] for line in lines]
    opens_document = lines[0][-1] in "[{," or (lines[0][0] == "[" and ends[0] != "[]")
    if ends[1:3] == ["{}", "{}"]:
        return True
    return len(lines) > 1 and not opens_document and (ends[0] == "{}" or ends[1] in ("{}", "[]"))
