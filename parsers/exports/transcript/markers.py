"""Finds the lines at which a transcript's turns begin.

A file uses one family of markers. Lines that look like another family's, or lie in a code fence,
are part of what somebody said.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from parsers.exports.speakers import role_of
from parsers.exports.transcript.fences import unfenced
from parsers.exports.transcript.header import field_name, front_matter_end, top_lines
from parsers.exports.transcript.layout import Marker
from parsers.records import Role

_MARKER_LENGTH = 200
_LABEL = r"(?:[^\w\s*#>\[(`\"'|/+-]{1,4} ?)?(?P<label>[^\W\d_][\w.-]{0,29}(?: [\w.-]{1,20}){0,3}?)"
_NOTE = r"(?: ?[(\[](?P<note>[^()\[\]]{1,80})[)\]])?"
_STAMP = r"(?:[\[(]?(?P<stamp>\d[\d:./TZ+, -]{3,32}?(?: ?[AP]M)?(?: UTC)?)[\])]?(?: -)? )?"
_AFTER = r"(?:\s(?:[—–·|-]\s)?(?P<stamp>[\d(\[].{3,50}|\w{3,9},? [\w ,]{0,12}\d{4}.{0,30}))?"
_FAMILIES = {
    family: re.compile(pattern, re.IGNORECASE)
    for family, pattern in {
        "specstory": rf"_\*\*{_LABEL}(?: - sidechain)?{_NOTE}(?: - sidechain)?\*\*_$",
        "said": rf"(?:#{{1,6}} )?{_LABEL} said:",
        "heading": rf"(?P<level>#{{1,6}}) ?\**{_LABEL}{_NOTE}\**{_AFTER}(?: ?[:：]\**|$)",
        "bold": rf"(?:- )?{_STAMP}\*\*{_LABEL}{_NOTE}"
        r"(?: ?[:：] ?\*\*|\*\*(?: (?:[—–·|-] )?(?P<after>[_*]?\([^()]*\)[_*]?|\[[^\[\]]*\]"
        r"|(?:\w{3,9} )?\d[\w,./ +-]{0,24}:\d\d[\w:. +-]{0,20}$))?(?: ?[:：]|$))",
        "arrows": rf">> {_LABEL}:",
        "bracket": rf"{_STAMP}[\[<]{_LABEL}{_NOTE}[\]>](?!\():?",
        "ruled": rf"[=-]{{2,40}} ?{_LABEL}{_NOTE} ?[=-]{{2,40}}$",
        "colon": rf"(?:\d{{1,4}}[.)] )?{_STAMP}{_LABEL}{_NOTE}\s?[:：](?!//)",
    }.items()
}
# Ordinary words too, so they mark turns only in a file that has nothing better.
_WEAK_LABELS = frozenset(
    {"q", "a", "question", "answer", "prompt", "response", "me", "you", "model", "agent", "client"}
    | {"customer", "du", "ich", "moi", "vous", "developer", "function", "observation", "cursor"}
)


class Split(NamedTuple):
    family: str
    markers: list[Marker]
    # With their families, the lines outside code fences that look like markers and split nothing.
    unused: Sequence[tuple[str, Marker]] = ()


def find_markers(lines: list[str]) -> Split:
    """The family whose markers begin first, since a quoted dialogue lies within a turn."""
    candidates = list(_candidates(lines))
    outside = {marker.line for marker in unfenced(lines, [marker for _, marker in candidates])}
    candidates = [(f, m) for f, m in candidates if f == "specstory" or m.line in outside]
    found: defaultdict[str, list[Marker]] = defaultdict(list)
    for family, marker in candidates:
        found[family].append(marker)
    choices = [
        (family, chosen)
        for family, markers in found.items()
        if (chosen := _choose(family, markers))
    ]
    # A page copy may lack its first marker, and a prompt may then quote anything.
    family, chosen = min(
        choices or [("mixed", _mixed([marker for _, marker in candidates]))],
        key=lambda pair: (pair[0] != "said", pair[1][:1]),
    )
    used = {marker.line for marker in chosen}
    return Split(family, chosen, [pair for pair in candidates if pair[1].line not in used])


def has_sign(lines: list[str], pattern: str) -> bool:
    """Whether a line at the top begins so, and is not in a turn that quotes an export."""
    return any(re.match(pattern, line) and is_top(lines, n) for n, line in top_lines(lines))


def is_top(lines: list[str], number: int) -> bool:
    """Whether no turn begins above this line. A header may have the field `**User:**`."""
    markers = _candidates(lines[front_matter_end(lines) : number])
    sides = ((family, m) for family, m in markers if m.role in ("user", "assistant"))
    return all(family == "bold" and marker.label == "User" for family, marker in sides)


def _candidates(lines: list[str]) -> Iterator[tuple[str, Marker]]:
    for number, line in enumerate(lines):
        if not (start := line[:_MARKER_LENGTH].strip()):
            continue
        indent = line.index(start[0])
        for family, pattern in _FAMILIES.items():
            if found := pattern.match(start):
                parts = found.groupdict("")
                label, level = parts["label"], parts.get("level", "")
                if indent > 1:
                    level += " "
                note = " ".join(filter(None, map(parts.get, ("note", "stamp", "after"))))
                yield (
                    family,
                    Marker(number, indent + found.end(), role_of(label), label, note, level),
                )
                break


def _mixed(markers: list[Marker]) -> list[Marker]:
    """Where no family has both sides, each side may have its own, if they take turns."""
    sides = [m for m in markers if m.role in ("user", "assistant") and not is_weak(m)]
    return sides if len(sides) > 1 and _take_turns([marker.role for marker in sides]) else []


def _take_turns(roles: Sequence[Role | None]) -> bool:
    return list(roles) == (["user", "assistant"] * len(roles))[: len(roles)]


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
    strong = next((marker for marker in users if not is_weak(marker)), None)
    # "Client: Acme" above the dialogue is a header, since nobody answers it.
    if strong and is_weak(user) and not any(user.line < m.line < strong.line for m in replies):
        user = strong
    later = [marker for marker in replies if marker.line > user.line] or replies
    reply = later[0] if is_weak(user) else next((m for m in later if not is_weak(m)), later[0])
    is_consistent = sum(marker.key == user.key for marker in users) > 1
    chosen: list[Marker] = []
    known = [marker for marker in markers if marker.role]
    for marker, following in zip(known, [*known[1:], None], strict=True):
        last = chosen[-1].role if chosen else None
        if marker.key in (user.key, reply.key):
            splits = True
        elif is_weak(marker) or marker.level not in (user.level, reply.level):
            splits = False
        elif marker.role == "assistant":
            splits = last == "user" and not (following and following.key == reply.key)
        elif marker.role == "user":
            splits = not (is_consistent or is_weak(user))
        else:
            # "System: Ubuntu 24.04" within a prompt is no turn.
            splits = (
                last is None if marker.role == "system" else last != "user" or bool(marker.note)
            )
        if splits:
            chosen.append(marker)
    return chosen


def is_weak(marker: Marker) -> bool:
    return marker.label.lower() in _WEAK_LABELS


def _with_named_speaker(family: str, markers: list[Marker]) -> list[Marker]:
    """One side may go by a name, which shows in its taking turns with the other."""
    sure = [marker for marker in markers if not is_weak(marker) or marker.label == "You"]
    roles = Counter(marker.role for marker in sure)
    if ("user" in roles) == ("assistant" in roles):
        return markers
    known: Role = "user" if "user" in roles else "assistant"
    missing: Role = "assistant" if known == "user" else "user"
    if roles[known] < 2 and family not in ("bold", "arrows", "said"):
        return markers
    known_lines = {marker.line for marker in sure if marker.role == known}
    # A weak label that takes its turns is a better guess than any name.
    names = [m for m in markers if m.role == missing]
    names += [m for m in markers if m.role is None and not field_name(m.label)]
    for name, count in Counter(m.key for m in names).most_common(5):
        sides = [m.role or missing for m in markers if m.key == name or m.line in known_lines]
        if count >= roles[known] - 1 and _take_turns(sides):
            return [m._replace(role=missing) if m.key == name else m for m in markers]
    return markers
