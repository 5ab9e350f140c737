"""One file's text, whatever encoding it was saved in."""

import codecs
import io
from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO

from parsers.exports.containers import File
from parsers.exports.limits import MAX_TEXT_BYTES
from parsers.exports.report import Refused, Report
from parsers.problems import NOT_UTF8
from parsers.shapes.encodings import MEND, encoding_of

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

CHUNK_BYTES = 1 << 20
_NOT_ASCII = bytes(range(128, 256))


class Document:
    def __init__(self, file: File, start: bytes, report: Report, is_named: bool) -> None:
        """`start` is its first `CHUNK_BYTES`. A file that `is_named` was not merely come across."""
        self.file, self.is_named, self._report = file, is_named, report
        self.is_short = len(start) < CHUNK_BYTES
        # The start of a longer file may end within a character.
        self._encoding = encoding_of(start if self.is_short else start.rstrip(_NOT_ASCII))
        self.head = start.decode(self._encoding, MEND).lstrip("\ufeff")

    def open(self) -> BinaryIO:
        """As valid UTF-8, without a byte order mark."""
        return io.BufferedReader(_Joined(map(str.encode, self._pieces(self._encoding))), 1 << 18)

    def text(self) -> str:
        with self.file.open() as stream:
            data = stream.read(MAX_TEXT_BYTES + 1)
        if len(data) > MAX_TEXT_BYTES:
            raise Refused(
                f"is larger than the limit of {MAX_TEXT_BYTES >> 20} MiB for a text transcript;"
                " split it into several files"
            )
        return "".join(self._pieces(encoding_of(data)))

    def _pieces(self, encoding: str) -> Iterator[str]:
        """Every reader gets its text from here, so none can replace a byte without a notice."""
        if encoding == "cp1252":
            self._report.note("is not UTF-8, and was read as Windows-1252")
        # It is never flushed, so a file that was cut within a character ends before that one.
        decoder, marks = codecs.getincrementaldecoder(encoding)(MEND), "\ufeff"
        with self.file.open() as stream:
            while chunk := stream.read1(CHUNK_BYTES):
                text = decoder.decode(chunk)
                if text.count("\ufffd") > chunk.count("\ufffd".encode()):
                    self._report.note(NOT_UTF8)
                yield text.lstrip(marks)
                marks = ""


class _Joined(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        target = memoryview(buffer)
        size = min(len(target), len(self._rest))
        target[:size], self._rest = self._rest[:size], self._rest[size:]
        return size

    def close(self) -> None:
        # Ends the generator, which closes the file.
        self._chunks = filter(None, ())
        super().close()
