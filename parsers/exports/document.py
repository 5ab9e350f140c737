"""One file's text, whatever encoding it was saved in."""

import codecs
import io
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO

from parsers.exports.containers import File
from parsers.exports.limits import MAX_TEXT_BYTES
from parsers.exports.report import Refused, Report

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

CHUNK_BYTES = 1 << 20
NOT_UTF8 = "has bytes that are not UTF-8, which became U+FFFD; save it as UTF-8"
_NOT_ASCII = bytes(range(128, 256))
# Among all code pages, a few accents are too little to go by.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


class Document:
    def __init__(self, file: File, start: bytes, report: Report, is_named: bool) -> None:
        """`start` is its first `CHUNK_BYTES`. A file that `is_named` was not merely come across."""
        self.file, self.is_named, self._report = file, is_named, report
        # Long JSON comes from programs, in Unicode. A cut file may end within a character.
        self.is_short = len(start) < CHUNK_BYTES
        self._encoding = (
            self._guess(start.rstrip(_NOT_ASCII)) if self.is_short else json.detect_encoding(start)
        )
        self.head = start.decode(self._encoding, "replace").lstrip("\ufeff")

    def _guess(self, data: bytes) -> str:
        from charset_normalizer import from_bytes

        # Code and terminal output look like noise to it, so no reading is ruled out as too messy.
        matches = from_bytes(
            data, cp_isolation=_ENCODINGS, threshold=99, preemptive_behaviour=False
        )
        # It ranks by how the text looks, which must not outweigh a mark or valid UTF-8.
        sure = "utf_8" if b"\0" not in data[:4] else ""
        guess = max(matches, key=lambda m: m.bom or sure in m.could_be_from_charset, default=None)
        if guess is None:
            self._report.note(NOT_UTF8)
        elif guess.encoding == "cp1252" and not data.isascii():
            self._report.note("is not UTF-8, and was read as Windows-1252")
        return guess.encoding.replace("_", "-") if guess else "utf-8"

    def chunks(self) -> Iterator[bytes]:
        """UTF-8, without a byte order mark."""
        with self.file.open() as stream:
            chunks: Iterator[bytes] = iter(lambda: stream.read1(CHUNK_BYTES), b"")
            if not self._encoding.startswith("utf-8"):
                chunks = map(str.encode, codecs.iterdecode(chunks, self._encoding, "replace"))
            yield next(chunks, b"").removeprefix(codecs.BOM_UTF8)
            yield from chunks

    def open(self) -> BinaryIO:
        return io.BufferedReader(_Joined(self.chunks()), 1 << 18)

    def text(self) -> str:
        with self.file.open() as stream:
            data = stream.read(MAX_TEXT_BYTES + 1)
        if len(data) > MAX_TEXT_BYTES:
            raise Refused(
                f"is larger than the limit of {MAX_TEXT_BYTES >> 20} MiB for a text transcript;"
                " split it into several files"
            )
        return data.decode(self._guess(data), "replace").lstrip("\ufeff")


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
