"""One ranking of sessions and their messages, from their words and, if it is on, their meaning."""

import numpy as np

from index.inverted.arrays import Array
from index.search import weights
from index.search.confidence import evidence
from index.search.corpus import Corpus
from index.search.meaning import Meaning
from index.search.question import Question
from index.search.ranking import Scores
from index.text.snippets import Span


def greatest_first(values: Array, order: Array) -> Array:
    """Equal ones stay in `order`."""
    result: Array = order[(-values[order]).argsort(kind="stable")]
    return result


class Relevance:
    """`by_words` are the sessions that matched, and `by_meaning` those that may be added.

    `factors` favour some sessions in a close race. Of equal ones, the newer comes first.
    """

    def __init__(
        self,
        question: Question,
        scores: Scores,
        meaning: Meaning | None,
        corpus: Corpus,
        by_words: Array,
        by_meaning: Array,
        factors: Array,
    ) -> None:
        self._scores, self._meaning, self._corpus, self._factors = scores, meaning, corpus, factors
        self._by_words = by_words
        words = scores.session_scores(by_words) if by_words.any() else np.zeros(len(by_words))
        self._rank(words, by_words)
        self.best_messages = scores.best_messages
        self._word_evidence = self.evidence = self._evidence_of_words(question)
        if not meaning:
            return
        eligible = by_words | meaning.found(by_meaning)
        self._rank(words + meaning.bonus(words, eligible, self._word_evidence), eligible)
        nearest = meaning.nearest_messages()
        is_nearer = (nearest >= 0) & (~by_words | (self._word_evidence < 1))
        self.best_messages = np.where(is_nearer, nearest, scores.best_messages)
        if len(self.order):
            self.evidence = meaning.evidence(self.order[0], self._evidence_of_words(question))

    def _rank(self, values: Array, eligible: Array) -> None:
        # Sums differ in their last bits, and equal scores must tie for recency to decide.
        self.values = (values * self._factors).round(5)
        newest_first = self._corpus.view.newest_first
        self.order = greatest_first(self.values, newest_first[eligible[newest_first]])

    def _evidence_of_words(self, question: Question) -> float:
        if not len(self.order) or not self._by_words[self.order[0]]:
            return 0
        return evidence(question, self._scores, int(self.order[0]), self.values[self.order])

    def put_first(self, session: int) -> None:
        """For the session that the query names by its id."""
        self.values[session] = 2 * self.values.max() + 1
        self.order = np.append(session, self.order[self.order != session])
        self.evidence = np.inf

    def messages_of(
        self, session: int, only_best: bool = False
    ) -> tuple[dict[int, float], dict[int, Span]]:
        """Scores by index, the best first, and the parts of messages that matched in meaning."""
        found = self._scores.messages_of(session, only_best) if self._by_words[session] else {}
        near = self._meaning.messages_of(session) if self._meaning else {}
        if not near:
            return found, {}
        best = max(found.values(), default=1)
        nearest = max(similarity for similarity, _ in near.values())
        weight = weights.MESSAGE_MEANING / np.clip(self._word_evidence, *weights.WORD_EVIDENCE)
        for index, (similarity, _) in near.items():
            found[index] = found.get(index, 0) + best * float(weight) * similarity / nearest
        ranked = dict(sorted(found.items(), key=lambda each: -each[1]))
        return ranked, {index: span for index, (_, span) in near.items()}
