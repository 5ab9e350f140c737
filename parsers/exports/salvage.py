"""Reads the JSON that a strict parser gives up on: lax, very deep, damaged or cut short."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from parsers.exports import limits
from parsers.shapes.json_text import LENIENT

CUT = "the file is cut short; what was complete before the cut is kept"
_SEPARATORS = re.compile(r"[ \t\r\n,\ufeff\0]+")
_STRING = r'"(?:[^"\\]++|\\[\s\S]?)*+"?'


class Damage(NamedTuple):
    reason: str
    line: int
    # The values that follow may be pieces of the broken record.
    loses_place: bool = True
    is_limit: bool = False


class _TooDeep(Exception):
    def __init__(self, position: int) -> None:
        self.position = position


class Salvage:
    """Yields root values, or the items of the root array. After `Damage`, it goes on from the
    next object."""

    INVALID = "skipped: not valid JSON"

    def __init__(self, chunks: Iterator[bytes], is_array: bool = False, wrapped: bool = False):
        self._pieces = codecs.iterdecode(chunks, "utf-8")
        self._text, self._at, self._line = "", 0, 1
        self._in_array, self._wrapped = is_array or wrapped, wrapped

    def __iter__(self) -> Iterator[Any]:
        if self._in_array and self._find(r"\["):
            self._at += 1
        is_open, is_first, damaged = self._in_array, True, 0
        while self._find(r'\{\s*"' if damaged else r"\S"):
            mark = self._text[self._at]
            if self._in_array and mark == ("]" if is_open else "["):
                if self._wrapped:
                    break
                is_open, self._at = not is_open, self._at + 1
                continue
            value = self._value(enter=is_first and not self._in_array)
            is_first = False
            yield value
            damaged += isinstance(value, Damage)
            if damaged == limits.MAX_DAMAGED_PLACES:
                reason = f"the rest was skipped: the limit is {damaged:,} damaged places in a file"
                yield Damage(reason, self._line_at(self._at), is_limit=True)
                return
        else:
            if is_open and not damaged:
                yield Damage(CUT, self._line_at(self._at))

    def _value(self, enter: bool) -> Any:
        """With `enter`, a broken value is searched for the complete ones inside it."""
        while True:
            try:
                value, self._at = _decode(self._text, self._at)
                return value
            except _TooDeep as error:
                return self._damage(f"skipped: {limits.TOO_DEEP}", error.position, is_limit=True)
            except json.JSONDecodeError as error:
                fault, is_unended = error.pos, "Unterminated" in error.msg
            except ValueError:  # A number of thousands of digits.
                fault, is_unended = self._at + 1, False
            start, end = self._at, len(self._text)
            # A word or an escape that the chunk cuts in two is faulted from its beginning.
            ran_out = is_unended or (fault > end - 16 and not set(self._text[fault:]) & set("]}"))
            if not ran_out and self._drop_trailing_commas(fault):
                continue
            if ran_out and end - start >= limits.MAX_RECORD_BYTES:
                return self._damage(f"skipped: {limits.RECORD_TOO_LARGE}", end, is_limit=True)
            if ran_out and self._read(min(end - start, limits.MAX_RECORD_BYTES - (end - start))):
                continue
            damage = self._damage(CUT, end) if ran_out else self._damage(self.INVALID, fault)
            self._at = start + 1 if enter else max(self._at, start + 1)
            return damage

    def _drop_trailing_commas(self, fault: int) -> bool:
        """Editing by hand leaves them. All that are in sight go at once."""
        if not re.search(r",\s*[\]}]", self._text[max(fault - 200, self._at) : fault + 200]):
            return False
        before = self._text
        rest = re.sub(rf"({_STRING})|,(?=\s*[\]}}])", r"\1", before[self._at :])
        self._text = before[: self._at] + rest
        return len(self._text) < len(before)

    def _damage(self, reason: str, position: int, is_limit: bool = False) -> Damage:
        self._at = position
        return Damage(reason, self._line_at(position), is_limit=is_limit)

    def _line_at(self, position: int) -> int:
        return self._line + self._text.count("\n", 0, position)

    def _find(self, pattern: str) -> bool:
        while True:
            # Matching a run is several times as fast as searching through it.
            if gap := _SEPARATORS.match(self._text, self._at):
                self._at = gap.end()
            if found := re.compile(pattern).search(self._text, self._at):
                self._at = found.start()
                return True
            # What is sought may begin in this chunk and end in the next.
            self._at = max(self._at, len(self._text) - 256)
            if not self._read(1):
                return False

    def _read(self, size: int) -> bool:
        """Adds at least `size` characters if there are any, and drops what has been read."""
        pieces = []
        while size > 0 and (piece := next(self._pieces, "")):
            pieces.append(piece)
            size -= len(piece)
        if pieces:
            self._line = self._line_at(self._at)
            self._text, self._at = "".join([self._text[self._at :], *pieces]), 0
        return bool(pieces)


def _decode(text: str, start: int) -> tuple[Any, int]:
    try:
        return LENIENT.raw_decode(text, start)
    except RecursionError:
        end = _end_of_value(text, start)
    import ijson

    # These events carry no paths, so their cost does not grow with the depth.
    builder = ijson.ObjectBuilder()
    try:
        for event in ijson.basic_parse(text[start:end].encode(), use_float=True, buf_size=1 << 20):
            builder.event(*event)
    except ijson.JSONError:
        raise json.JSONDecodeError("Invalid", text, end) from None
    return builder.value, end


def _end_of_value(text: str, start: int) -> int:
    depth = 0
    for token in re.compile(_STRING + r"|([\[{])|([\]}])").finditer(text, start):
        depth += bool(token[1]) - bool(token[2])
        if depth > limits.MAX_NESTING:
            raise _TooDeep(token.end())
        if depth == 0:
            return token.end()
    raise json.JSONDecodeError("Unterminated value", text, len(text))
