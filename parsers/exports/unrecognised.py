"""What to tell a person about a file in no known format. It shows keys and types, never values."""

import re
from difflib import SequenceMatcher
from itertools import islice
from math import sqrt
from typing import Any

from parsers.exports.contract import Format
from parsers.exports.registry import FORMATS, format_names
from parsers.exports.report import Unrecognised
from parsers.exports.salvage import CUT, Damage

_EXCERPT_LENGTH = 300
_NO_MARKERS = (
    "It is text without role markers for both sides; the nearest known format is text."
    " These markers are understood at the start of a line: User: and Assistant:, Human: and"
    " AI:, Q: and A:, [user] and [assistant], **User:** and **Assistant:**, ## User and"
    " ## Assistant, You said: and ChatGPT said:."
)
_TYPE_NAMES = {str: "string", bool: "boolean", int: "number", float: "number", type(None): "null"}


def unrecognised(details: str, forced: str | None) -> Unrecognised:
    statement = f"not recognised as {forced}" if forced else "format not recognised"
    names = ", ".join(format_names())
    return Unrecognised(f"{statement}. {details} --format takes: {names}.")


def unrecognised_text(head: str, forced: str | None) -> Unrecognised:
    if not head.strip():
        return Unrecognised("is empty")
    if head[257:262] == "ustar":
        return unrecognised("It is a tar archive: unpack it and import the folder.", forced)
    if "\0" in head or head.startswith("%PDF"):
        return unrecognised("It is a binary file, and neither JSON, text nor a ZIP.", forced)
    if re.match(r"\s*<(!doctype|html)", head, re.IGNORECASE):
        return unrecognised("It is a web page: import the export's JSON, or its whole ZIP.", forced)
    if re.match(r"(?:[\w\" ]{1,30}[,;\t]){2}[\w\" ,;\t]{1,200}\r?\n", head):
        details = "It may be a table; Microsoft Copilot's has Conversation, Time, Author, Message."
        return unrecognised(f"{details} {_NO_MARKERS}", forced)
    return unrecognised(_NO_MARKERS, forced)


def unrecognised_json(
    values: list[Any], is_array: bool, damage: list[Damage], forced: str | None
) -> Unrecognised:
    details = []
    if fault := next((each for each in damage if each.loses_place or not values), None):
        what = "is cut short" if fault.reason == CUT else "is not valid"
        details.append(f"Its JSON {what} at line {fault.line}, and holds no whole conversation.")
    # After such a fault, the values are only pieces.
    if values and not (fault and fault.loses_place):
        shape = _outline(values if is_array else values[0], 4)
        cut = "…" if len(shape) > _EXCERPT_LENGTH else ""
        nearest = _nearest(_keys(values[:5], 4))
        details.append(
            f"Its structure is {shape[:_EXCERPT_LENGTH]}{cut}. The nearest known format is"
            f" {nearest.name} ({nearest.label}), with the keys {', '.join(nearest.keys)}."
        )
    return unrecognised(" ".join(details), forced)


def _outline(value: Any, depth: int) -> str:
    if isinstance(value, list):
        first = _outline(value[0], depth - 1) if value and depth else ""
        return f"[{first}{', …' if first and len(value) > 1 else ''}]"
    if not isinstance(value, dict):
        return _TYPE_NAMES[type(value)]
    if not depth:
        return "{…}"
    fields = [
        # A key that is no plain name may be somebody's words.
        f"{key if re.fullmatch(r'[A-Za-z_$@][A-Za-z0-9_.-]{0,29}', key) else '…'}:"
        f" {_outline(item, depth - 1)}"
        for key, item in islice(value.items(), 8)
    ]
    if len(value) > len(fields):
        fields.append("…")
    return "{" + ", ".join(fields) + "}"


def _keys(value: Any, depth: int) -> set[str]:
    if not depth or not isinstance(value, dict | list):
        return set()
    names = {key[:40].lower() for key in islice(value, 20)} if isinstance(value, dict) else set()
    items = islice(value.values(), 12) if isinstance(value, dict) else value[:3]
    return names.union(*(_keys(item, depth - 1) for item in items))


def _nearest(keys: set[str]) -> Format:
    def likeness(candidate: Format) -> float:
        best = (
            max((SequenceMatcher(None, wanted.lower(), key).ratio() for key in keys), default=0)
            for wanted in candidate.keys
        )
        # Unrelated words share a few letters, which the power makes count for nothing.
        return sum(ratio**4 for ratio in best) / sqrt(len(candidate.keys))

    return max((each for each in FORMATS.values() if each.keys), key=likeness)
