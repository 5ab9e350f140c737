"""Finds the lines at which a transcript's turns begin.

A file uses one family of markers. Lines that look like another family's, or lie in a code fence,
are part of what somebody said.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from parsers.exports.speakers import role_of
from parsers.records import Role

_MARKER_LENGTH = 200
_LABEL = r"(?:[^\w\s*#>\[(`\"'|/+-]{1,4} ?)?(?P<label>[^\W\d_][\w.-]{0,29}(?: [\w.-]{1,20}){0,3}?)"
_NOTE = r"(?: ?[(\[](?P<note>[^()\[\]]{1,80})[)\]])?"
_STAMP = r"(?:[\[(]?(?P<stamp>\d[\d:./TZ+, -]{3,32}?(?: ?[AP]M)?(?: UTC)?)[\])]?(?: -)? )?"
_AFTER = r"(?:\s(?:[—–·|-]\s)?(?P<stamp>[\d(\[].{3,50}))?"
_FAMILIES = {
    family: re.compile(pattern, re.IGNORECASE)
    for family, pattern in {
        "specstory": rf"_\*\*{_LABEL}(?: - sidechain)?{_NOTE}(?: - sidechain)?\*\*_$",
        "said": rf"(?:#{{1,6}} )?{_LABEL} said:",
        "heading": rf"(?P<level>#{{1,6}}) ?\**{_LABEL}{_NOTE}\**{_AFTER}(?: ?[:：]\**|$)",
        "bold": rf"(?:- )?{_STAMP}\*\*{_LABEL}{_NOTE}"
        r"(?: ?[:：] ?\*\*|\*\*(?: \([^()]*\))?(?: ?[:：]|$))",
        "arrows": rf">> {_LABEL}:",
        "bracket": rf"{_STAMP}[\[<]{_LABEL}{_NOTE}[\]>](?!\():?",
        "ruled": rf"[=-]{{2,40}} ?{_LABEL}{_NOTE} ?[=-]{{2,40}}$",
        "colon": rf"(?:\d{{1,4}}[.)] )?{_STAMP}{_LABEL}{_NOTE}\s?[:：](?!//)",
    }.items()
}
_FENCE = re.compile(r"\s{0,8}(`{3,}|~{3,})([^`]*)$")
# Ordinary words too, so they mark turns only in a file that has nothing better.
_WEAK_LABELS = frozenset(
    {"q", "a", "question", "answer", "prompt", "response", "me", "you", "model", "agent", "client"}
    | {"customer", "du", "ich", "moi", "vous", "developer", "function", "observation", "cursor"}
)


class Marker(NamedTuple):
    line: int
    # Where the turn's text begins in that line.
    column: int
    role: Role | None
    label: str
    # What stands beside the label: a time, a model or a tool's name.
    note: str = ""
    level: str = ""

    @property
    def key(self) -> str:
        return self.level + self.label.lower()


def find_markers(lines: list[str]) -> tuple[str, list[Marker]]:
    """The family whose markers begin first, since a quoted dialogue lies within a turn."""
    fenced = _fenced_lines(lines)
    found: defaultdict[str, list[Marker]] = defaultdict(list)
    for family, marker in _candidates(lines):
        if family == "specstory" or not fenced[marker.line]:
            found[family].append(marker)
    choices = [
        (family, chosen)
        for family, markers in found.items()
        if (chosen := _choose(family, markers))
    ]
    # A page copy may lack its first marker, and a prompt may then quote anything.
    return min(choices, key=lambda pair: (pair[0] != "said", pair[1][0].line), default=("", []))


def _candidates(lines: list[str]) -> Iterator[tuple[str, Marker]]:
    for number, line in enumerate(lines):
        if not (start := line[:_MARKER_LENGTH].strip()):
            continue
        indent = line.index(start[0])
        for family, pattern in _FAMILIES.items():
            if found := pattern.match(start):
                parts = found.groupdict("")
                label, level = parts["label"], parts.get("level", "") + " " * (indent > 1)
                note = f"{parts.get('note', '')} {parts.get('stamp', '')}".strip()
                yield (
                    family,
                    Marker(number, indent + found.end(), role_of(label), label, note, level),
                )
                break


def _fenced_lines(lines: list[str]) -> bytearray:
    """A fence that is never closed, or not before another opens, hides nothing."""
    fenced = bytearray(len(lines))
    opened, mark = 0, ""
    for number, line in enumerate(lines):
        if "```" not in line and "~~~" not in line:
            continue
        # A turn may open its fence on the marker's own line.
        fence = _FENCE.match(line) or _FENCE.match(line.partition(":")[2].lstrip("*"))
        if not fence or not fence[1].startswith(mark):
            continue
        if mark and not fence[2].strip() and fence.string is line:
            fenced[opened + 1 : number] = b"\1" * (number - opened - 1)
            mark = ""
        else:
            opened, mark = number, fence[1]
    return fenced


def _choose(family: str, markers: list[Marker]) -> list[Marker]:
    """The markers that split turns: those of the file's own two labels, and few others."""
    markers = _with_named_speaker(family, markers)
    users = [marker for marker in markers if marker.role == "user"]
    replies = [marker for marker in markers if marker.role == "assistant"]
    if family in ("said", "specstory"):
        return [m for m in markers if m.role] if replies and (users or family == "said") else []
    if not (users and replies):
        return []
    user = users[0]
    strong = next((marker for marker in users if not _is_weak(marker)), None)
    # "Client: Acme" above the dialogue is a header, since nobody answers it.
    if strong and _is_weak(user) and not any(user.line < m.line < strong.line for m in replies):
        user = strong
    later = [marker for marker in replies if marker.line > user.line] or replies
    reply = later[0] if _is_weak(user) else next((m for m in later if not _is_weak(m)), later[0])
    is_consistent = sum(marker.key == user.key for marker in users) > 1
    chosen: list[Marker] = []
    known = [marker for marker in markers if marker.role]
    for marker, following in zip(known, [*known[1:], None], strict=True):
        last = chosen[-1].role if chosen else None
        if marker.key in (user.key, reply.key):
            splits = True
        elif _is_weak(marker) or marker.level not in (user.level, reply.level):
            splits = False
        elif marker.role == "assistant":
            splits = last == "user" and not (following and following.key == reply.key)
        elif marker.role == "user":
            splits = not (is_consistent or _is_weak(user))
        else:
            # "System: Ubuntu 24.04" within a prompt is no turn.
            splits = (
                last is None if marker.role == "system" else last != "user" or bool(marker.note)
            )
        if splits:
            chosen.append(marker)
    return chosen


def _is_weak(marker: Marker) -> bool:
    return marker.label.lower() in _WEAK_LABELS


def _with_named_speaker(family: str, markers: list[Marker]) -> list[Marker]:
    """One side may go by a name, which shows in its taking turns with the other."""
    sure = [marker for marker in markers if not _is_weak(marker) or marker.label == "You"]
    roles = Counter(marker.role for marker in sure)
    if ("user" in roles) == ("assistant" in roles):
        return markers
    known: Role = "user" if "user" in roles else "assistant"
    missing: Role = "assistant" if known == "user" else "user"
    if roles[known] < 2 and family not in ("bold", "arrows", "said"):
        return markers
    known_lines = {marker.line for marker in sure if marker.role == known}
    # A weak label that takes its turns is a better guess than any name.
    names = sorted((m for m in markers if m.role in (None, missing)), key=lambda m: m.role is None)
    for name, count in Counter(m.key for m in names).most_common(5):
        sides = [m.role or missing for m in markers if m.key == name or m.line in known_lines]
        if (
            count >= roles[known] - 1
            and sides == (["user", "assistant"] * len(sides))[: len(sides)]
        ):
            return [m._replace(role=missing) if m.key == name else m for m in markers]
    return markers
