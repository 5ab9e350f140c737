"""Scores messages, and sessions by their best message and as a whole."""

from datetime import date
from typing import Any

import numpy as np

from index.inverted.arrays import Array, is_among
from index.inverted.codec import query
from index.search import weights
from index.search.bm25 import idf, saturated
from index.search.closeness import pair_scores, window_scores
from index.search.corpus import Corpus
from index.search.dates import named_spans
from index.search.matcher import Matcher
from index.search.plan import Plan

_REFINED = 100
_MAX_VERBATIM_WORDS = 300
_LAST_INDEX = 1 << 30
_YEARS_BACK = 10


class Scores:
    """`docs` are the matching messages, with their `doc_scores`."""

    def __init__(self, plan: Plan, matcher: Matcher, corpus: Corpus, wanted: Array | None) -> None:
        self._plan, self._matcher, self._corpus = plan, matcher, corpus
        view = self._view = corpus.view
        session_count = len(view.session_keys)
        self.idfs = np.zeros(len(plan.clauses), np.float32)
        self.has_any = np.zeros(session_count, bool)
        self.has_all = np.full(session_count, not plan.missing)
        self._whole = np.zeros(session_count)
        self._clauses: list[tuple[Array, Array]] = []
        scores = []
        for number, clause in enumerate(plan.clauses):
            postings = matcher.matches(clause.node)
            self.idfs[number] = clause.weight * idf(len(postings.docs), corpus.size)
            docs, counts = postings if wanted is None else postings.where(wanted)
            counts = counts.astype(np.float32)
            scaled = corpus.message_scales.take(docs) * counts
            self._clauses.append((docs, scaled))
            scores.append(saturated(scaled, weights.MESSAGE.k1) * self.idfs[number])

            counts *= corpus.message_weights.take(docs)
            totals = np.bincount(view.sessions.take(docs), counts, session_count)
            holds = totals > 0
            self.has_any |= holds
            if clause.required:
                self.has_all &= holds
            rarity = clause.weight * idf(int(np.count_nonzero(holds)), corpus.session_count)
            self._whole += saturated(totals * corpus.session_scales, weights.SESSION.k1) * rarity

        self.docs, self.doc_scores = self._clauses[0][0], scores[0]
        if len(scores) > 1:
            summed = np.zeros(len(view.sessions), np.float32)
            for (docs, _), own in zip(self._clauses, scores, strict=True):
                np.add.at(summed, docs, own)
            self.docs = (summed > 0).nonzero()[0]
            self.doc_scores = summed.take(self.docs)
        self._sessions = view.sessions.take(self.docs)
        self.is_verbatim = False

    def session_scores(self, eligible: Array, question: str) -> Array:
        """0 for the sessions that are not eligible."""
        if (self.has_any & ~eligible).any():
            kept = eligible.take(self._sessions)
            self.docs, self.doc_scores, self._sessions = (
                self.docs[kept],
                self.doc_scores[kept],
                self._sessions[kept],
            )
        self._best = np.zeros(len(eligible), np.int64)
        if not len(self.docs):
            return np.zeros(len(eligible))
        whole = self._whole * eligible
        whole *= weights.WHOLE_SESSION / whole.max()
        self.doc_scores /= self.doc_scores.max() if len(self._clauses) == 1 else self._refine(whole)
        self._reward_verbatim()
        # A positive float orders as its bits do, so one maximum finds the score and its message.
        self._ranked = self.doc_scores.view(np.int32).astype(np.int64) << 32
        self._ranked |= _LAST_INDEX - self._view.indexes.take(self.docs)
        np.maximum.at(self._best, self._sessions, self._ranked)
        scores: Array = (self._best >> 32).astype(np.int32).view(np.float32) + whole
        return scores + self._date_bonus(question) * eligible

    def _refine(self, whole: Array) -> float:
        """Adds neighbours and pairs to the best messages' scores. Returns the top score."""
        scores = self.doc_scores
        chosen = np.arange(len(scores))
        if len(scores) > _REFINED:
            promise = scores + (whole * float(scores.max())).astype(np.float32).take(self._sessions)
            least = np.partition(promise, -_REFINED)[-_REFINED]
            # Equal messages are treated alike, wherever in the index they lie.
            chosen = (promise >= least).nonzero()[0]
            if len(chosen) > 10 * _REFINED:
                chosen = (promise > least).nonzero()[0]
        docs = self.docs.take(chosen)
        refined = scores.take(chosen) + window_scores(self._view, docs, self._clauses, self.idfs)
        words = [
            (number, clause.node.text)
            for number, clause in enumerate(self._plan.clauses)
            if isinstance(clause.node, query.Term)
        ]
        if len(words) > 1 and len(docs):
            occurrences = [self._matcher.word(term).spans(docs)[0] for _, term in words]
            idfs = self.idfs.take([number for number, _ in words])
            refined = refined + weights.PAIRS * pair_scores(self._view, docs, occurrences, idfs, self._corpus.message_scales.take(docs)
            )
        # Without its neighbours, a message's window is itself.
        scores[chosen] = refined / 2
        return float(scores.max())

    def _reward_verbatim(self) -> None:
        plan = self._plan
        is_one_clause = plan.literal and len(plan.clauses) == 1 and len(plan.clauses[0].words) > 1
        if len(plan.terms) < 2 or is_one_clause or plan.missing or plan.loosened:
            return
        required = [
            docs
            for (docs, _), clause in zip(self._clauses, plan.clauses, strict=True)
            if clause.required
        ]
        required.sort(key=len)
        candidates = required[0] if required else self.docs
        for docs in (*required[1:], self.docs):
            candidates = candidates[is_among(candidates, docs)]
        if len(candidates) and len(
            found := self._matcher.phrase(plan.terms[:_MAX_VERBATIM_WORDS], candidates).docs
        ):
            self.is_verbatim = True
            self.doc_scores[self.docs.searchsorted(found)] += (
                weights.WORD_FOR_WORD if len(plan.terms) > 2 else weights.TWO_WORDS
            )

    def _date_bonus(self, question: str) -> Array | float:
        """People tell of a day's events on that day or soon after."""
        year = date.today().year
        bonus: Array | float = 0.0
        for start, end in named_spans(question, range(year - _YEARS_BACK, year + 1)):
            times = self._view.times.take(self.best_docs())
            times = np.where(times > 0, times, self._corpus.last_times).astype(np.float64)
            closeness = (1 - (times - end) / weights.NAMED_DATE_FADE_SECONDS).clip(0, 1)
            bonus = np.maximum(bonus, weights.NAMED_DATE * closeness * (times >= start))
        return bonus

    def best_docs(self) -> Array:
        """For each session that scored."""
        indexes = np.where(self._best > 0, _index_in(self._best), 0)
        return self._view.doc_at(np.arange(len(indexes)), indexes)

    def best_two(self, sessions: Array) -> list[list[int]]:
        """The indexes of each session's best messages."""
        best = self._best.take(sessions)
        is_wanted = np.zeros(len(self._best), bool)
        is_wanted[sessions] = True
        own = is_wanted.take(self._sessions).nonzero()[0]
        ranked, owners = self._ranked.take(own), self._sessions.take(own)
        second = np.zeros(len(self._best), np.int64)
        np.maximum.at(second, owners, ranked * (ranked != self._best.take(owners)))
        return [
            [_index_in(each) for each in two if each]
            for two in zip(best.tolist(), second.take(sessions).tolist(), strict=True)
        ]

    def best_first(self) -> Array:
        """The indexes of all matching messages, for a search inside one session."""
        indexes: Array = _index_in(np.sort(self._ranked)[::-1])
        return indexes


def _index_in(ranked: Any) -> Any:
    return _LAST_INDEX - (ranked & 0xFFFFFFFF)
