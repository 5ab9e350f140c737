"""An edit as the lines that it kept, removed and added."""

from collections.abc import Iterable, Iterator
from html import escape
from typing import NamedTuple

from rapidfuzz.distance import Indel

from index.api.calls import Change

# Comparing takes memory for each pair of lines.
_MOST_LINES = 10_000


class DiffLine(NamedTuple):
    """`tag` is `b` for a file's name, `del`, `ins`, `span` for what stays, and `i` for a gap."""

    tag: str
    text: str


def diff_lines(changes: Iterable[Change]) -> Iterator[DiffLine]:
    path = None
    for change in changes:
        yield DiffLine("i", "") if change.path == path else DiffLine("b", change.path)
        path = change.path
        yield from _compared(*(text.split("\n") if text else [] for text in change[1:]))


def _compared(old: list[str], new: list[str]) -> Iterator[DiffLine]:
    is_small = max(len(old), len(new)) <= _MOST_LINES
    kept = Indel.editops(old, new).as_matching_blocks()[:-1] if is_small else []
    old_done = new_done = 0
    for old_start, new_start, size in [*map(tuple, kept), (len(old), len(new), 0)]:
        yield from (DiffLine("del", text) for text in old[old_done:old_start])
        yield from (DiffLine("ins", text) for text in new[new_done:new_start])
        old_done, new_done = old_start + size, new_start + size
        yield from (DiffLine("span", text) for text in old[old_start:old_done])


def diff_html(lines: Iterable[DiffLine], start: int, end: int) -> str:
    """That part of the lines' text, in which each is followed by a line break."""
    pieces, position = [], 0
    for tag, text in lines:
        if part := f"{text}\n"[max(start - position, 0) : max(end - position, 0)]:
            pieces.append(f"<{tag}>{escape(part)}</{tag}>")
        position += len(text) + 1
    return f'<pre class="output diff">{"".join(pieces)}</pre>'
