"""Runs Whoosh queries on the arrays, for one search."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from index.inverted.arrays import Array, is_among, run_sizes, run_starts
from index.inverted.codec import query
from index.inverted.words import MAX_PARTS
from index.search.postings import (
    NOTHING,
    Postings,
    TermRange,
    WordPostings,
    term_ranges,
    united,
)
from index.search.view import View

Query = Any


class Matcher:
    """Nothing outside `visible` matches, so nothing that is decided from a match can reveal it."""

    def __init__(self, view: View, visible: Array) -> None:
        self.view, self._visible = view, visible
        self._words: dict[bytes, WordPostings] = {}
        self._matches: dict[int, tuple[Query, Postings]] = {}

    def look_up(self, terms: Iterable[bytes]) -> None:
        """Finds many terms for the price of one."""
        if new := [term for term in dict.fromkeys(terms) if term not in self._words]:
            past_joined = bytes([MAX_PARTS + 1])
            bounds = [
                pair
                for term in new
                for pair in ((term, term + b"\1"), (term + b"\1", term + past_joined))
            ]
            found = term_ranges(self.view, bounds)
            for term, plain, joined in zip(new, found[::2], found[1::2], strict=True):
                self._words[term] = WordPostings(self.view, plain, joined)

    def word(self, term: bytes) -> WordPostings:
        if term not in self._words:
            self.look_up([term])
        return self._words[term]

    def starting_with(self, prefix: bytes) -> TermRange:
        return term_ranges(self.view, [(prefix, prefix + b"\xff")])[0]

    def matches(self, node: Query) -> Postings:
        if id(node) not in self._matches:
            self._matches[id(node)] = node, self._run(node).where(self._visible)
        return self._matches[id(node)][1]

    def occurs(self, node: Query) -> bool:
        return len(self.matches(node).docs) > 0

    def _run(self, node: Query) -> Postings:
        if isinstance(node, query.Term):
            return self.word(node.text).postings
        if isinstance(node, query.Prefix):
            return united([self.starting_with(node.text).postings], ordered=False)
        if isinstance(node, query.Phrase):
            return self.phrase(node.words)
        # The alternatives of an `Or` are spellings of one thing, and may match the same text.
        return united([self._run(child) for child in node.children()], np.maximum)

    def phrase(self, terms: list[bytes], docs: Array | None = None) -> Postings:
        """Where the terms stand in this order, among `docs` if given."""
        self.look_up(terms)
        # Rarest first, so that a common word is read only where the others all occur.
        words = sorted(set(terms), key=lambda term: self._words[term].size)
        if docs is None:
            docs = self._words[words[0]].postings.docs
        for term in words:
            docs = self._words[term].among(docs)
            if not len(docs):
                return NOTHING
        spans = {term: self._words[term].spans(docs) for term in words}
        reached = np.sort(spans[terms[0]][1], kind="stable")
        for term in terms[1:]:
            starts, ends = spans[term]
            reached = np.sort(ends[is_among(starts, reached)], kind="stable")
        return self._count(reached - 1)

    def _count(self, addresses: Array) -> Postings:
        docs = self.view.docs_holding(addresses)
        firsts = run_starts(docs)
        return Postings(docs.take(firsts), run_sizes(firsts, len(docs)))
