"""Every occurrence of something in a whole session, numbered from the top."""

from bisect import bisect_left
from collections.abc import Iterable

from index.text.snippets import Span, best_place
from mcp_server.viewer.marking import Mark, Phrase, Words, marked_html, text_of
from mcp_server.viewer.passages import Passage

# On each side of the current match, or from a message's start.
_MOST_MARKS = 200
_NEAR_CHARACTERS = 300


class Matches:
    """They are counted in the stored text, since rendering a whole session would take seconds."""

    def __init__(self, sought: Phrase | Words, passages: Iterable[Passage]) -> None:
        self.sought = sought
        self.total = 0
        self.current: int | None = None
        # By a message's index: how many matches come before it, and how many it has.
        self._counts: dict[int, tuple[int, int]] = {}
        for passage in passages:
            # Most messages have none, and then their shown text need not be worked out.
            stored = passage.message.content
            count = len(sought.spans(stored, passage.language == "markdown"))
            if count and passage.text != stored:
                count = len(self._spans(passage))
            self._counts[passage.index] = self.total, count
            self.total += count

    def _spans(self, passage: Passage) -> list[Span]:
        return self.sought.spans(passage.text, passage.language == "markdown")

    def before(self, index: int | None) -> int:
        return 0 if index is None else self._counts[index][0]

    def choose(self, number: int) -> int:
        """Returns its message's index. The matches go round: after the last comes the first."""
        self.current = current = (number - 1) % self.total + 1
        return next(index for index, counts in self._counts.items() if current <= sum(counts))

    def choose_best_in(self, passage: Passage) -> None:
        if spans := self._spans(passage):
            start = 0
            if isinstance(self.sought, Words):
                start, _ = best_place(passage.text, self.sought.marks, _NEAR_CHARACTERS, True)
            place = min(bisect_left(spans, start + 1, key=lambda span: span[1]), len(spans) - 1)
            self.current = self.before(passage.index) + place + 1

    def _place_in(self, passage: Passage) -> int | None:
        before, count = self._counts[passage.index]
        place = (self.current or 0) - before - 1
        return place if 0 <= place < count else None

    def current_span(self, passage: Passage) -> Span | None:
        place = self._place_in(passage)
        return None if place is None else self._spans(passage)[place]

    def mark(self, passage: Passage, is_exact: bool) -> None:
        """Rendering hides some matches, such as one in a link's address. Such a message's marks get
        no numbers; but with the current match in it and `is_exact`, it is shown as it is stored."""
        before, count = self._counts[passage.index]
        if not count:
            return
        start, end, _ = passage.part.indices(len(passage.text))
        stored = [
            Mark(first - start, last - start, number)
            for number, (first, last) in enumerate(self._spans(passage), before + 1)
            if start <= first < end
        ]
        html, marks = str(passage.html), stored
        here = next((n for n, mark in enumerate(stored) if mark.number == self.current), None)
        if passage.source_text():
            shown = self.sought.spans(text_of(html), passage.language == "markdown")
            if len(shown) == len(stored):
                marks = [Mark(*span, mark.number) for span, mark in zip(shown, stored, strict=True)]
            elif here is not None and (is_exact or not shown):
                html = passage.plain_html()
            else:
                here = here and min(here, len(shown) - 1)
                numbers = (self.current if n == here else None for n in range(len(shown)))
                marks = [Mark(*span, number) for span, number in zip(shown, numbers, strict=True)]
        middle = here or 0
        passage.html = marked_html(html, marks[max(middle - _MOST_MARKS, 0) : middle + _MOST_MARKS])
