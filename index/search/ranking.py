"""Scores passages, and sessions by their best passage and as a whole."""

import numpy as np

from index.inverted.arrays import Array
from index.search import weights
from index.search.bm25 import idf, saturated
from index.search.corpus import Corpus
from index.search.lexicon import NOTHING, Postings
from index.search.matcher import Matcher
from index.search.plan import Plan, is_hash
from index.search.postings import summed
from index.search.proximity import pair_scores, window_counts
from index.search.question import Question
from index.selection.dates import TimeRange, named_ranges
from index.store.blocks import TITLE_INDEX
from index.text.stop_words import STOP_WORDS

_BEST = 100
_MAX_VERBATIM_WORDS = 300
_READ_FOR_CONFIDENCE = 10
_MAX_MARKS = 16
_NO_MESSAGE = 1 << 62


class Scores:
    """`idfs` are the clauses' rarities, times what they count for in the question."""

    def __init__(
        self, question: Question, matcher: Matcher, corpus: Corpus, wanted: Array | None
    ) -> None:
        self._question, self._matcher, self._corpus = question, matcher, corpus
        view = self._view = corpus.view
        self.rarities = np.zeros(len(question.clauses), np.float32)
        self.has_any = np.zeros(len(view.session_keys), bool)
        # The wordings that some eligible passage holds word for word.
        self.verbatim: list[int] = []
        # For each session, once it is scored; -1 where nothing matched.
        self.best_messages = np.full(len(view.session_keys), -1)
        self._whole = np.zeros(len(view.session_keys))
        self._clauses: list[Postings] = []
        self._holds: list[Array] = []
        # The best passages, and each clause's count in and around each of them.
        self._refined, self._windows = NOTHING.passages, np.zeros((len(question.clauses), 0))
        for number, weight in enumerate(question.weights.tolist()):
            passages, counts = matcher.matches(question.clauses[number].node)
            worth, scales = corpus.factors(passages)
            weighted = np.multiply(worth, counts, dtype=np.float32)
            self.rarities[number] = idf(np.count_nonzero(weighted > 0), corpus.size)
            if number in question.literal:
                weighted *= weights.LITERAL_FACTORS.take(corpus.categories.take(passages))
            if wanted is not None:
                weighted *= wanted[passages]
            self._clauses.append(Postings(passages, weighted * scales))

            # Where this is the only clause, these are also the passages that score.
            self._by_session = view.by_session(passages)
            totals = self._by_session.reduce(np.add, weighted, np.float64)
            self._holds.append(holds := totals > 0)
            self.has_any |= holds
            rarity = weight * idf(np.count_nonzero(holds), corpus.session_count) ** weights.RARITY
            self._whole += saturated(totals * corpus.session_scales, weights.SESSION.k1) * rarity
        self.rarities **= weights.RARITY
        self.rarity_of_absent = idf(0, corpus.size) ** weights.RARITY
        self.idfs = self.rarities * question.weights
        self._has_all = [self._holding_all(row) for row in range(len(question.plans))]
        self.has_all: Array = np.logical_or.reduce(self._has_all)

    def _holding_all(self, wording: int) -> Array:
        plan, numbers = self._question.plans[wording], self._question.numbers[wording]
        has_all = np.full(len(self.has_any), bool(plan.clauses) and not plan.missing)
        for clause, number in zip(plan.clauses, numbers, strict=False):
            if clause.required:
                has_all &= self._holds[number]
        return has_all

    def session_scores(self, eligible: Array) -> Array:
        """Some session must be eligible. Also finds `best_messages`, one for each session."""
        view, has_several = self._view, len(self._clauses) > 1
        passages, scores = self._passage_scores()
        by_session = view.by_session(passages) if has_several else self._by_session
        if (self.has_any & ~eligible).any():
            scores *= by_session.spread(eligible, len(scores))
        if has_several:
            self._refine(passages, scores)
        scores /= scores.max()
        unrewarded = scores.copy()
        self._reward_verbatim(passages, scores)
        self._passages, self._scores = passages, scores
        best = by_session.reduce(np.maximum, scores, np.float32)
        is_best = scores == by_session.spread(best, len(scores))
        tied = passages[is_best]
        messages = view.messages[tied]
        # Of a session's equally good messages, the earliest.
        earliest = np.full(len(best), _NO_MESSAGE)
        ordered = view.indexes[messages].astype(np.int64) << 32 | messages
        np.minimum.at(earliest, view.sessions[tied].astype(np.intp), ordered)
        self.best_messages = np.where(best > 0, earliest & 0xFFFFFFFF, -1)
        whole = self._whole * eligible
        whole *= weights.WHOLE_SESSION / whole.max()
        total: Array = best + whole
        if has_several:
            unrewarded[is_best] = 0
            total += weights.SECOND_PASSAGE * by_session.reduce(np.maximum, unrewarded, np.float32)
        if spans := named_ranges(self._question.plans[0].text):
            total += self._date_bonus(spans) * eligible
        return total

    def _passage_scores(self) -> tuple[Array, Array]:
        if len(self._clauses) == 1:
            return self._clauses[0][0], saturated(self._clauses[0][1], weights.MESSAGE.k1)
        parts = [
            Postings(passages, saturated(scaled, weights.MESSAGE.k1) * rarity)
            for (passages, scaled), rarity in zip(self._clauses, self.idfs, strict=True)
        ]
        return summed(parts, len(self._view.sessions))

    def _refine(self, passages: Array, scores: Array) -> None:
        """Adds neighbours and pairs to the best passages' scores."""
        chosen = _among_best(scores).nonzero()[0]
        if len(chosen) > 10 * _BEST:
            # A crowd of equals would take too long.
            chosen = chosen[scores[chosen] > scores[chosen].min()]
        if not len(chosen):
            return
        passages = passages[chosen]
        self._refined, self._windows = passages, window_counts(self._view, passages, self._clauses)
        windows = saturated(self._windows, weights.MESSAGE.k1)
        refined = scores[chosen] + weights.WINDOW * (windows * self.idfs[:, None]).sum(axis=0)
        # Without its neighbours, a passage's window is itself.
        scores[chosen] = (refined + weights.PAIRS * self._pairs(passages)) / (1 + weights.WINDOW)

    def _pairs(self, passages: Array) -> Array | float:
        clauses = self._question.clauses
        words = [number for number, clause in enumerate(clauses) if clause.is_typed_word]
        if len(words) < 2:
            return 0
        follows = np.zeros((len(clauses), len(clauses)), bool)
        for numbers in self._question.numbers:
            own = [number for number in numbers if clauses[number].is_typed_word]
            follows[own[:-1], own[1:]] = True
        occurrences = {
            number: self._matcher.word(clauses[number].node.text).alone(passages)
            for number in words
        }
        worth, scales = self._corpus.factors(passages)
        if self._question.is_literal:
            worth = worth * weights.LITERAL_FACTORS[self._corpus.categories[passages]]
        return pair_scores(passages, occurrences, self.idfs, follows, worth * scales)

    def _reward_verbatim(self, passages: Array, scores: Array) -> None:
        for wording, plan in enumerate(self._question.plans):
            found = (
                self._word_for_word(plan) if self._may_be_verbatim(wording) else NOTHING.passages
            )
            if not len(found):
                continue
            # If it opens with stop words, its first word that scores may be in the next passage.
            places = np.minimum(passages.searchsorted(found), len(passages) - 1)
            places = places[(abs(passages[places] - found) <= 1) & (scores[places] > 0)]
            if len(places):
                self.verbatim.append(wording)
            reward = weights.WORD_FOR_WORD if len(plan.terms) > 2 else weights.TWO_WORDS
            scores[places] += reward * (weights.GUESSED_WORD_FOR_WORD if wording else 1)
        # A hash names one thing, whatever else is asked about it.
        for clause, (own, counts) in zip(self._question.clauses, self._clauses, strict=True):
            if len(self._clauses) > 1 and is_hash(clause.words[0]):
                places = passages.searchsorted(own[counts > 0])
                scores[places[scores[places] > 0]] += weights.HASH

    def _may_be_verbatim(self, wording: int) -> bool:
        """A guess is followed up only if one of the best passages has all its words."""
        if wording and not (self._windows[self._question.shares[wording] >= 1] > 0).all(0).any():
            return False
        return bool(self._has_all[wording].any())

    def _word_for_word(self, plan: Plan) -> Array:
        is_one_clause = plan.literal and len(plan.clauses) == 1 and len(plan.clauses[0].words) > 1
        if len(plan.terms) < 2 or is_one_clause or plan.loosened:
            return NOTHING.passages
        terms = plan.terms[:_MAX_VERBATIM_WORDS]
        # Stop words are most of the work, and among enough other words any word will do for one.
        telling = [
            None if word in STOP_WORDS else own
            for word, own in zip(plan.words, terms, strict=False)
        ]
        is_enough = len(terms) - telling.count(None) > 2
        return self._matcher.phrase(telling if is_enough else terms).passages

    def _date_bonus(self, spans: list[TimeRange]) -> Array:
        """People tell of a day's events on that day or soon after."""
        times = self._view.times[self.best_messages]
        times = np.where(times > 0, times, self._view.last_times).astype(np.float64)
        bonus = np.zeros(len(times))
        for start, end in spans:
            closeness = (1 - (times - end) / weights.NAMED_DATE_FADE_SECONDS).clip(0, 1)
            np.maximum(bonus, weights.NAMED_DATE * closeness * (times >= start), out=bonus)
        return bonus

    def messages_of(self, session: int, only_best: bool = False) -> dict[int, float]:
        """The scores of a session's matching messages by their indexes, best first."""
        own = self._view.places_in(session, self._passages)
        own = own[_among_best(self._scores[own]) if only_best else self._scores[own] > 0]
        indexes = self._view.indexes[self._view.messages[self._passages[own]]]
        order = np.lexsort((indexes, -self._scores[own]))
        found: dict[int, float] = {}
        scores = self._scores[own[order]].tolist()
        for index, score in zip(indexes[order].tolist(), scores, strict=True):
            found.setdefault(index, score)
        found.pop(TITLE_INDEX, None)
        return found

    def window_counts(self, session: int) -> Array:
        """Each clause's count in and around each of a session's best passages."""
        if (is_own := self._view.sessions[self._refined] == session).any():
            return self._windows[:, is_own]
        own = self._view.places_in(session, self._passages)
        own = own[self._scores[own] > 0]
        own = own[np.argsort(-self._scores[own], kind="stable")[:_READ_FOR_CONFIDENCE]]
        return window_counts(self._view, self._passages[own], self._clauses)

    def marks(self) -> dict[str, float]:
        """What snippets look for, each with its weight, the most telling first."""
        question, idfs = self._question, self.idfs.tolist()
        marks = {" ".join(question.plans[wording].words): sum(idfs) for wording in self.verbatim}
        for number in np.argsort(-self.idfs, kind="stable")[:_MAX_MARKS].tolist():
            for mark in question.clauses[number].marks():
                marks.setdefault(mark, idfs[number])
        return marks


def _among_best(scores: Array) -> Array:
    """A mask. Equal passages are treated alike, wherever in the index they lie."""
    least = np.partition(scores, -_BEST)[-_BEST] if len(scores) > _BEST else 0
    return scores >= max(least, 1e-9)
