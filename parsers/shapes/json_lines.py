"""Reads a JSONL file that another program may be appending to."""

from collections.abc import Iterator
from typing import Any, BinaryIO, Generic, TypeVar

import msgspec
from xxhash import xxh3_64_intdigest

from parsers.records import Problem
from parsers.shapes.json_text import last_object, lenient_values, load_json

Record = TypeVar("Record")

MAX_LINE_BYTES = 256 << 20
_MAX_PROBLEMS = 20
_CHECKED_BYTES = 4096


class FilePosition(msgspec.Struct, array_like=True):
    """How far a file has been read, with a checksum that shows whether it was rewritten since."""

    offset: int = 0
    line: int = 0
    checksum: int = 0

    def holds_in(self, file: BinaryIO) -> bool:
        return file.seekable() and _checksum(file, self.offset) == self.checksum


def _checksum(file: BinaryIO, offset: int) -> int:
    size = min(offset, _CHECKED_BYTES)
    file.seek(0)
    head = file.read(size)
    file.seek(offset - size)
    return xxh3_64_intdigest(head + file.read(size))


class JsonLines(Generic[Record]):
    """The records of `file` from `start` on. Lines that are skipped collect in `problems`."""

    def __init__(
        self, file: BinaryIO, where: str, shape: type[Record], start: FilePosition | None = None
    ) -> None:
        self._file, self._where, self._shape = file, where, shape
        self._decode = msgspec.json.Decoder(shape).decode
        self.offset, self.line = (start.offset, start.line) if start else (0, 0)
        self.problems: list[Problem] = []
        self.unfinished = False
        self._skipped = 0
        if file.seekable():
            file.seek(self.offset)

    def __iter__(self) -> Iterator[Record]:
        read_line, decode = self._file.readline, self._decode
        while line := read_line(MAX_LINE_BYTES):
            try:
                record = decode(line)
            except (ValueError, RecursionError):
                yield from self._mend(line)
                if self.unfinished:
                    return
            else:
                self.offset += len(line)
                self.line += line[-1] == 10
                # It may be huge, and its record is about to be copied.
                del line
                yield record

    def _mend(self, line: bytes) -> list[Record]:
        ended = line.endswith(b"\n")
        records = []
        if len(line) == MAX_LINE_BYTES and not ended:
            self._skip(f"longer than the limit of {MAX_LINE_BYTES >> 20} MiB")
            while line and not line.endswith(b"\n"):
                self.offset += len(line)
                line = self._file.readline(1 << 20)
        else:
            try:
                for value in lenient_values(line):
                    records.append(msgspec.convert(value, self._shape))
            except ValueError as error:
                if not ended:  # Its writer may be half way through it.
                    self.unfinished = True
                    return []
                if isinstance(error, msgspec.ValidationError):
                    self._skip(f"not the expected record ({error})")
                else:
                    self._skip("not valid JSON")
                    records += self._appended(line)
        self.offset += len(line)
        self.line += line.endswith(b"\n")
        return records

    def _appended(self, line: bytes) -> list[Record]:
        """A writer that was killed leaves half a line, and the next record lands on its end."""
        try:
            return [msgspec.convert(load_json(last_object(line)), self._shape)]
        except ValueError:
            return []

    def skip_last(self, reason: str) -> None:
        """Reports the record that was just yielded."""
        self._skip(reason, self.line)

    def _skip(self, reason: str, line: int = 0) -> None:
        self._skipped += 1
        if self._skipped <= _MAX_PROBLEMS:
            self.problems.append(
                Problem(f"{self._where}:{line or self.line + 1}", f"line skipped: {reason}")
            )
        else:
            more = self._skipped - _MAX_PROBLEMS
            self.problems[_MAX_PROBLEMS:] = [Problem(self._where, f"{more} more lines skipped")]

    def position(self) -> FilePosition:
        """Where a later read can go on."""
        if not self._file.seekable():
            return FilePosition(self.offset, self.line)
        return FilePosition(self.offset, self.line, _checksum(self._file, self.offset))


def json_objects(file: BinaryIO, where: str) -> JsonLines[dict[str, Any]]:
    return JsonLines(file, where, dict[str, Any])
