"""Finds searched words in stored text with `find`, which is far quicker than analysing it again.

A mark is a word, words with spaces between them for a phrase, or a prefix with `*` after it.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from index.text.stop_words import STOP_WORDS
from index.text.words import LINE_NUMBER, is_unspaced, stem, without_accents, words

Span = tuple[int, int]

_MAX_ANCHORS = 8
_MAX_PLACES = 300
_TELLING_START = 5
_PHRASE_STEP = 20
_ASCII = bytes(range(128))
# Up to so many characters, replacing one after another beats `translate`.
_FEW_CHARACTERS = 30
# Each replacement copies the text, so a long one goes in pieces.
_FOLDED_AT_ONCE = 20_000
_WORD_END = re.compile(r"[^\W_]*")
_PART_END = re.compile(r"[A-Z]+(?![a-z])\d*|.?[a-z\d]*", re.DOTALL)
_GAP = re.compile(rf"(?:\n{LINE_NUMBER}|[\W_])*+")
_UNSEEN = re.compile(r"\x1b\[[0-9;]*m|[\0-\x08\x0e-\x1f\x7f-\x9f]")


@lru_cache(maxsize=4096)
def _folded_character(character: str) -> str:
    # Punctuation is left as it is, since an arrow ends a line's number.
    if "\u2000" <= character <= "\u2fff":
        return character
    return (without_accents(character).casefold() or "\u0300")[0]


def _folded(text: str) -> str:
    """Without capitals and accents, a character for a character, so that offsets hold in both."""
    if text.isascii():
        return text.lower()
    if len(text) > _FOLDED_AT_ONCE:
        starts = range(0, len(text), _FOLDED_AT_ONCE)
        return "".join([_folded(text[start : start + _FOLDED_AT_ONCE]) for start in starts])
    # One dash makes `str.lower` ten times slower.
    data = text.encode(errors="surrogatepass").lower()
    others = set(data.translate(None, _ASCII).decode(errors="surrogatepass"))
    changes = {old: new for old in others if (new := _folded_character(old)) != old}
    folded = data.decode(errors="surrogatepass")
    if len(changes) > _FEW_CHARACTERS:
        return folded.translate(str.maketrans(changes))
    for old, new in changes.items():
        folded = folded.replace(old, new)
    return folded


@lru_cache(maxsize=1024)
def _needles(mark: str) -> tuple[tuple[str, str | None], ...]:
    """For each word, what all its forms start with, and the stem that they must have."""
    if mark.endswith("*") or mark.startswith("-"):
        return ((mark.removesuffix("*"), None),)
    return tuple(map(_needle, mark.split()))


def _needle(word: str) -> tuple[str, str | None]:
    stemmed = shared = stem(word)
    while not word.startswith(shared):
        shared = shared[:-1]
    if len(shared) > 2 and shared == stemmed and shared[-1] in "ie":
        # "studi" is the stem of "studying", and "hope" of "hoping".
        shared = shared[:-1]
    return (shared, stemmed) if word.isalnum() and not is_unspaced(word) else (word, None)


class _Text:
    def __init__(self, text: str) -> None:
        self.original, self.lowered = text, _folded(text)

    def spans(self, mark: str) -> Iterator[Span]:
        (needle, wanted), *rest = _needles(mark)
        start = -1
        while (start := self.lowered.find(needle, start + 1)) >= 0:
            end = self._word_end(start, needle, wanted) if self._starts_word(start) else 0
            for next_needle, next_wanted in rest:
                if not end:
                    break
                at = _GAP.match(self.lowered, end).end()  # type: ignore[union-attr]
                end = (
                    self._word_end(at, next_needle, next_wanted)
                    if self.lowered.startswith(next_needle, at)
                    else 0
                )
            if end:
                yield start, end

    def _starts_word(self, start: int) -> bool:
        before, first = self.original[start - 1 : start], self.original[start]
        return (
            not before.isalnum()
            or first.isupper()
            or not first.isalnum()
            or first >= "\u0e00"
            or before >= "\u0e00"
        )

    def _word_end(self, start: int, needle: str, wanted: str | None) -> int:
        """0 when the word here is another one."""
        if wanted is None:
            return start + len(needle)
        for pattern, text in ((_WORD_END, self.lowered), (_PART_END, self.original)):
            end = pattern.match(text, start, start + len(needle) + 40).end()  # type: ignore[union-attr]
            if wanted in (stemmed := stem(self.lowered[start:end]), stem(stemmed)):
                return end
        return 0


def best_place(text: str, marks: list[str], reach: int, thorough: bool = False) -> Span:
    """The match that has most of the other marks within `reach`. Marks come most telling first."""
    searched = _Text(text)
    for number, mark in enumerate(marks):
        others = marks[number + 1 :]
        anchors = list(
            islice(searched.spans(mark), None if thorough else _MAX_ANCHORS if others else 1)
        )
        if len(anchors) == 1:
            return anchors[0]
        if anchors:
            needles = [_needles(other)[-1][0] for other in others]
            return max(anchors, key=lambda span: _company(searched.lowered, span, needles, reach))
    return _loose_place(searched.lowered, marks)


def places_of(text: str, marks: list[str]) -> tuple[list[int], list[int]]:
    """The number of each mark that occurs, and its offset. A long phrase is given at intervals.

    A long word is taken for its mark by its start alone, which saves stemming it.
    """
    searched = _Text(text)
    lowered = searched.lowered
    numbers: list[int] = []
    places: list[int] = []
    for number, mark in enumerate(marks):
        (needle, _), *rest = _needles(mark)
        if rest or len(needle) < _TELLING_START:
            for start, end in islice(searched.spans(mark), _MAX_PLACES):
                places += [*range(start, end, _PHRASE_STEP), end - 1] if rest else [start]
        else:
            start, most = -1, len(places) + _MAX_PLACES
            while (start := lowered.find(needle, start + 1)) >= 0 and len(places) < most:
                if not lowered[start - 1].isalnum() or text[start].isupper():
                    places.append(start)
        numbers += [number] * (len(places) - len(numbers))
    return numbers, places


def _company(lowered: str, span: Span, needles: list[str], reach: int) -> float:
    near = lowered[max(span[0] - reach, 0) : span[1] + reach]
    return sum([1 / rank for rank, needle in enumerate(needles, 2) if needle in near])


def _loose_place(lowered: str, marks: list[str]) -> Span:
    """For spellings that folding a character at a time misses: `get_user`, "straße"."""
    for mark in marks:
        letters = "".join(needle for needle, _ in _needles(mark))[:60]
        pattern = "[_\u0300]*".join(map(re.escape, letters))
        pattern = re.sub(
            "(?<=s)\\[_\u0300\\]\\*s|(?<=[ao])\\[_\u0300\\]\\*e", r"(?:\g<0>)?", pattern
        )
        if found := re.search(pattern, lowered):
            return found.span()
    return 0, 0


def snippet(text: str, place: Span, characters: int) -> str:
    """One line of about that many characters, with the place in its middle."""
    start, end = place
    matched = one_line(text[start : min(end, start + 4 * characters)])[: max(characters, 300)]
    left, right = max(start - 2 * characters, 0), end + 2 * characters
    before, after = one_line(text[left:start]), one_line(text[end:right])
    room = max(characters - len(matched), 0)
    kept = min(len(before), max(room // 2, room - len(after)))
    if kept < len(before) or left:
        before = before[len(before) - kept :]
        before = "…" + before[before.find(" ", 0, 15) + 1 :]
    if room - kept < len(after) or right < len(text):
        after = after[: room - kept]
        space = after.rfind(" ", -15)
        after = (after if space < 0 else after[:space]) + "…"
    return (before + matched + after).strip()


def one_line(text: str) -> str:
    line = " ".join(f".{text}.".split())[1:-1]
    return line if line.isprintable() else _UNSEEN.sub("", line)


def highlights(text: str, marks: list[str]) -> list[Span]:
    """Where the marks stand in `text`, in order and apart."""
    searched = _Text(text)
    spans: list[Span] = []
    for start, end in sorted(span for mark in marks for span in searched.spans(mark)):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def plain_marks(text: str) -> list[str]:
    """What to look for in a message, for a query that the index was not asked about."""
    found = words(text[:1000])
    telling = [word.text for word in found if word.text not in STOP_WORDS]
    return sorted(telling or [word.text for word in found], key=len, reverse=True)[:12]
