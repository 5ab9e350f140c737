"""Scores."""

import numpy as np

from index.inverted.arrays import Array
from index.search.corpus import Corpus
from index.search.matcher import Matcher
from index.search.plan import Plan


class Scores:
    def __init__(
        self, plan: Plan, matcher: Matcher, corpus: Corpus, wanted: Array | None, question: str
    ) -> None:
        view = self._view = corpus.view
        found = [matcher.matches(clause.node) for clause in plan.clauses]
        self.weights = [
            c.weight * np.log(1 + corpus.size / len(p.docs))
            for c, p in zip(plan.clauses, found, strict=True)
        ]
        if wanted is not None:
            found = [postings.where(wanted) for postings in found]
        docs = np.concatenate([p.docs for p in found])
        counts = np.concatenate([p.counts for p in found]).astype(np.float32)
        clauses = np.arange(len(found)).repeat([len(p.docs) for p in found])
        scores = (
            np.array(self.weights)[clauses]
            * counts
            / (counts + 0.9 * (0.6 + 0.4 * view.lengths[docs] / 100))
        )
        self.docs, inverse = np.unique(docs, return_inverse=True)
        self.doc_sessions = view.sessions[self.docs]
        self.doc_scores = np.bincount(inverse, scores)
        self.holds = np.zeros((len(found), len(view.session_keys)), bool)
        self.holds[clauses, view.sessions[docs]] = True
        self.is_verbatim = False

    def session_scores(self, eligible: Array) -> Array:
        self._best = np.zeros(len(eligible))
        np.maximum.at(self._best, self.doc_sessions, self.doc_scores)
        return self._best * eligible

    def best_identities(self) -> Array:
        best = (self.doc_scores == self._best.take(self.doc_sessions)).nonzero()[0]
        identities = np.zeros(len(self._best), np.uint64)
        np.maximum.at(
            identities,
            self.doc_sessions.take(best),
            self._view.identities.take(self.docs.take(best)),
        )
        return identities

    def best_messages(self, sessions: list[int], count: int) -> list[list[int]]:
        out = []
        for session in sessions:
            own = (self.doc_sessions == session).nonzero()[0]
            indexes = self._view.indexes[self.docs[own]]
            out.append(
                list(
                    dict.fromkeys(
                        indexes[np.lexsort((indexes, -self.doc_scores[own]))][:count]
                        .clip(0)
                        .tolist()
                    )
                )
            )
        return out
