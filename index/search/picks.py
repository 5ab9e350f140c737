"""Which of a session's messages are worth reading for a reply."""

import re

import msgspec
import numpy as np

from index.inverted.arrays import Array, is_among
from index.inverted.documents import CATEGORIES
from index.search import weights
from index.search.corpus import Corpus
from index.text.snippets import Span

PROMPT, ANSWER = CATEGORIES["text", "user"], CATEGORIES["text", "assistant"]
# The best matches, whose turn is shown with them.
_WITH_THEIR_TURN = 4
_LAST_PROMPTS = 2
_CHANGE = re.compile(
    r"\b(?:actually|instead|after all|on second thought|chang\w+ (?:of plan|my mind|our mind|to)"
    r"|no longer|revert\w*|switch\w* (?:back |over )?to|go back to|scrap|scratch that|drop)\b"
)
_CHANGE_READ = 600


class Pick(msgspec.Struct, gc=False):
    """`worth` is 1 for a session's best match. `is_later` marks the last ones on its subject."""

    index: int
    worth: float = 1
    is_later: bool = False
    focus: Span | None = None


def says_a_change(text: str) -> bool:
    return _CHANGE.search(text[:_CHANGE_READ].lower()) is not None


class Dialogue:
    """The prompts and answers of one session that a search may show, from the index alone."""

    def __init__(self, corpus: Corpus, session: int, wanted: Array | None) -> None:
        view = corpus.view
        passages = view.order.passages_of(session)
        categories = corpus.categories[passages]
        is_said = (categories == PROMPT) | (categories == ANSWER)
        passages, categories = passages[is_said], categories[is_said]
        indexes = view.indexes[view.messages[passages]]
        self._prompts = indexes[categories == PROMPT]
        self._answers = indexes[categories == ANSWER]
        self._shown = indexes if wanted is None else indexes[wanted[passages]]

    def other_half(self, index: int) -> int | None:
        """For a prompt, the last answer of its turn. For anything else, the prompt before it."""
        turn = int(self._prompts.searchsorted(index, "right"))
        if not turn:
            return None
        other = int(self._prompts[turn - 1])
        if other == index:
            end = self._prompts[turn] if turn < len(self._prompts) else np.iinfo(np.int32).max
            last = int(self._answers.searchsorted(end)) - 1
            if last < 0 or (other := int(self._answers[last])) < index:
                return None
        return other if other in self._shown else None

    def opening(self) -> list[int]:
        """The first prompt and its answer."""
        first: list[int] = self._shown[:1].tolist()
        others = [self.other_half(index) for index in first]
        return first + [index for index in others if index is not None]

    def last_words(self, matches: dict[int, float]) -> list[int]:
        """Where the best match may have been overturned: the last prompts and answer to match."""
        indexes = np.array(list(matches))
        later = np.sort(indexes[(indexes > indexes[0]) & is_among(indexes, self._shown)])
        is_prompt = is_among(later, self._prompts)
        return [*later[is_prompt][-_LAST_PROMPTS:].tolist(), *later[~is_prompt][-1:].tolist()]

    def picks(self, matches: dict[int, float], count: int) -> list[Pick]:
        """`matches` are scores by index, the best first."""
        if not matches:
            return []
        top = max(matches.values())
        worths = {
            index: (score / top) ** weights.MESSAGE_FALLOFF
            for index, score in list(matches.items())[:count]
        }
        for index, worth in list(worths.items())[: min(count - 1, _WITH_THEIR_TURN)]:
            if (other := self.other_half(index)) is not None:
                worths[other] = max(worths.get(other, 0), worth * weights.OTHER_HALF)
        later = self.last_words(matches) if count > _WITH_THEIR_TURN else []
        for index in later:
            worths.setdefault(index, (matches[index] / top) ** weights.MESSAGE_FALLOFF)
        return [Pick(index, worth, index in later) for index, worth in worths.items()]
