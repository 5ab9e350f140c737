"""How near each session and message is to a question in meaning, to be added to the word scores."""

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from index.api.search import SearchRequest
from index.inverted.arrays import Array, first_places, offsets
from index.search import weights
from index.search.corpus import Corpus
from index.search.question import is_literal
from index.search.view import View
from index.store.blocks import TITLE_INDEX
from index.text.snippets import Span

if TYPE_CHECKING:
    from index.semantic.vectors import Chunks

_QUOTED = re.compile(r'["“„][^"“”„]+["”“]')
_QUERY_CHARACTERS, _WORDING_CHARACTERS = 400, 80
# Of the sessions that share no word with the question, so many are hits at most.
_MOST_SESSIONS = 20
_MOST_MESSAGES = 5


def text_to_embed(request: SearchRequest) -> str:
    """Nothing for an error, an identifier or a phrase in quotes, which is meant to the letter."""
    query = request.query[:_QUERY_CHARACTERS].strip()
    if query and (is_literal(request.query) or _QUOTED.search(request.query)):
        return ""
    wordings = [query, *(each[:_WORDING_CHARACTERS] for each in request.also)]
    text = ". ".join(filter(None, wordings)).replace("*", "")
    return text if any(map(str.isalnum, text)) else ""


class Placement(NamedTuple):
    """The chunks of the index's live blocks: their `rows`, and the first passage of their messages.

    `is_pending` marks the sessions with a block that has no vectors yet.
    """

    chunks: "Chunks"
    rows: Array
    passages: Array
    is_pending: Array


def placed(chunks: "Chunks", view: View) -> Placement:
    if isinstance(view.placement, Placement) and view.placement.chunks is chunks:
        return view.placement
    ids = view.column("block_ids", np.int64)
    firsts = offsets(view.column("block_sizes", np.int64))[:-1]
    first_passages = view.messages.searchsorted(firsts)
    live = view.live_blocks.nonzero()[0]
    live = live[ids[live].argsort()]
    rows = np.isin(chunks.rows["block"], ids[live]).nonzero()[0]
    own = chunks.rows[rows]
    messages = firsts[live[ids[live].searchsorted(own["block"])]] + own["place"]
    # A block may lie in two shards for a moment.
    once = np.sort(first_places(messages << 16 | own["start"]))
    is_pending = np.zeros(len(view.session_keys), bool)
    is_pending[view.sessions[first_passages[live[~np.isin(ids[live], chunks.blocks)]]]] = True
    placement = Placement(
        chunks, rows[once], view.messages.searchsorted(messages[once]), is_pending
    )
    view.placement = placement
    return placement


class Meaning:
    """`nearest` is the similarity of each session's nearest chunk that the filters leave."""

    def __init__(
        self, chunks: "Chunks", similarities: Array, corpus: Corpus, wanted: Array | None
    ) -> None:
        view = self._view = corpus.view
        _, rows, passages, self._is_pending = placed(chunks, view)
        is_wanted = corpus.visible[passages] & (True if wanted is None else wanted[passages])
        self._chunks, self._rows, self._passages = chunks, rows[is_wanted], passages[is_wanted]
        self._similarities = similarities[self._rows]
        self._sessions = view.sessions[self._passages].astype(np.intp)

        count = len(view.session_keys)
        self.nearest = np.zeros(count, np.float32)
        np.maximum.at(self.nearest, self._sessions, self._similarities)
        sizes = np.bincount(self._sessions, minlength=count).clip(1)
        mean = np.bincount(self._sessions, self._similarities, count) / sizes
        # The best of many chunks is near by chance.
        self._scores = self.nearest + weights.MEAN_MEANING * mean - weights.CHANCE * np.log(sizes)

    def found(self, allowed: Array) -> Array:
        """The sessions that are near enough to be hits, whatever their words."""
        is_near = allowed & (self.nearest >= weights.NEAR_ENOUGH)
        is_near[np.argsort(-self._scores * is_near, kind="stable")[_MOST_SESSIONS:]] = False
        return is_near

    def bonus(self, by_words: Array, eligible: Array, word_evidence: float) -> Array:
        """Meaning counts the more, the less the words found."""
        weight = weights.MEANING / np.clip(word_evidence, *weights.WORD_EVIDENCE)
        bonus: Array = weight * (self._scores - weights.UNRELATED).clip(0) * eligible
        pending = (self._is_pending & eligible).nonzero()[0]
        if len(pending):
            # A session that awaits its vectors is taken to rank in meaning as it does in words.
            ranks = np.sort(-by_words[eligible]).searchsorted(-by_words[pending])
            expected = -np.sort(-bonus[eligible])[ranks] * (by_words[pending] > 0)
            bonus[pending] = np.maximum(bonus[pending], expected)
        return bonus

    def evidence(self, session: int, of_words: float) -> float:
        """That of the first hit's words, raised or lowered by its nearness."""
        if self._is_pending[session]:
            return of_words
        nearness = float(self.nearest[session])
        return max(
            of_words + weights.NEARNESS * (nearness - weights.USUAL_NEARNESS),
            nearness / weights.SURELY_NEAR,
        )

    def nearest_messages(self) -> Array:
        """For each session, the message with its nearest chunk if that is near enough, or -1."""
        is_best = self._similarities >= self.nearest.clip(weights.NEAR_ENOUGH)[self._sessions]
        messages = np.full(len(self.nearest), -1)
        messages[self._sessions[is_best]] = self._view.messages[self._passages[is_best]]
        return messages

    def messages_of(self, session: int) -> dict[int, tuple[float, Span]]:
        """A session's nearest messages by index, with their best chunk's similarity and span."""
        is_near = self._similarities >= weights.NEAR_ENOUGH
        own = (is_near & (self._sessions == session)).nonzero()[0]
        own = own[np.argsort(-self._similarities[own], kind="stable")[:_MOST_MESSAGES]]
        indexes = self._view.indexes[self._view.messages[self._passages[own]]].tolist()
        spans = self._chunks.rows[["start", "end"]][self._rows[own]].tolist()
        found: dict[int, tuple[float, Span]] = {}
        for index, similarity, span in zip(
            indexes, self._similarities[own].tolist(), spans, strict=True
        ):
            found.setdefault(index, (similarity, span))
        found.pop(TITLE_INDEX, None)
        return found
