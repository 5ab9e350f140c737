"""One search: what matches, and in what order."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from index.api.errors import NoSuchSession
from index.api.search import Caller, Hit, SearchRequest, SearchResults
from index.browse.by_time import Candidates, by_time
from index.browse.message_masks import Messages, known_tools, of_tool
from index.browse.projects import near_projects
from index.inverted.arrays import Array
from index.search import weights
from index.search.caller import left_out, own_project
from index.search.corpus import Corpus, category_mask
from index.search.hits import HitWriter
from index.search.layout import Layout
from index.search.matcher import Matcher
from index.search.meaning import Meaning, text_to_embed
from index.search.notices import Advice, what_was_searched
from index.search.paging import Paging
from index.search.plan import make_plan
from index.search.question import Question, error_line
from index.search.ranking import Scores
from index.search.relevance import Relevance, greatest_first
from index.search.result_pages import ResultPage
from index.search.spelling import Speller
from index.selection.filters import date_range, filtered, touching
from index.selection.visibility import Condition, find_session
from index.store.database import Store

if TYPE_CHECKING:
    from index.semantic.vectors import Chunks

_MAYBE_ID = re.compile(r"(?<![\w-])(?=[\w-]*\d|[a-f]{8}\b)[\w-]{7,200}")
# A long query is pasted text, whose ids and hashes are looked for as words.
_MAX_WORDS_BESIDE_ID = 20


class Search:
    """With `chunks`, meaning counts too. `notice` is what any reply must admit at the moment."""

    def __init__(
        self,
        store: Store,
        visible: Condition,
        corpus: Corpus,
        request: SearchRequest,
        caller: Caller,
        chunks: "Chunks | None" = None,
        notice: str | None = None,
    ) -> None:
        self._chunks, self._notice = chunks, notice
        self._store, self._visible, self._corpus, self._view = store, visible, corpus, corpus.view
        self._request, self._caller = request, caller
        self._condition = filtered(visible, request)
        if request.session_id:
            row = find_session(store, visible, request.session_id)
            self._condition = self._condition.also("key = ?", row.key)
        text = text_to_embed(request) if chunks else ""
        self._similarities = chunks.similarities(text) if chunks and text else None
        self._matcher = Matcher(corpus.view, corpus.visible)
        # The other wordings are a model's, which makes no slips.
        speller = Speller(store, corpus.view, self._matcher)
        plans = [make_plan(request.query, self._matcher, speller)]
        others = request.also + (error_line(request.query) if request.match == "any" else [])
        self._question = Question(plans + [make_plan(text, self._matcher) for text in others])
        self._wanted = self._wanted_passages()

    def results(self) -> SearchResults:
        request, store = self._request, self._store
        result = self._by_time() if request.is_by_time else self._by_words()
        if not result.results:
            result.add_notice(near_projects(store, self._visible, request.working_dir))
            if request.tool:
                seen = self._view.session_keys[self._sessions_where(self._visible)]
                result.add_notice(known_tools(store, request.tool, seen))
        return result

    def _by_time(self) -> SearchResults:
        request, view = self._request, self._view
        allowed = self._allowed()
        self._leave_out(allowed, allowed.copy(), allowed)
        passages = self._corpus.visible & allowed[view.sessions]
        if self._wanted is not None:
            passages &= self._wanted
        wanted = np.zeros(len(view.indexes), bool)
        wanted[view.messages[passages]] = True
        candidates = Candidates(self._messages(), wanted, view.times, view.identities)
        result = by_time(self._store, self._visible, request, candidates)
        result.add_notice(self._notice)
        if not result.total:
            result.confidence = "low"
            result.add_notice(Advice(request, self._caller, self._question).for_no_match())
        return result

    def _messages(self) -> Messages:
        view = self._view
        sessions = np.zeros(len(view.indexes), view.sessions.dtype)
        sessions[view.messages] = view.sessions
        return Messages(view.session_keys, sessions, view.indexes)

    def _by_words(self) -> SearchResults:
        request, question, paging = self._request, self._question, Paging(self._request)
        scores = Scores(question, self._matcher, self._corpus, self._wanted)
        allowed = self._allowed()
        matching = allowed & scores.has_any & (scores.has_all if request.match == "all" else True)
        left_out_matches = self._leave_out(allowed, matching, scores.has_all)
        relevance = self._relevance(scores, allowed, matching)
        result, advice = SearchResults([], 0), Advice(request, self._caller, question)
        result.add_notice(self._notice)
        if (named := self._named_session(allowed)) is not None:
            relevance.put_first(named)
        else:
            is_partial = bool(matching.any() and not scores.has_all.any())
            result.add_notice(what_was_searched(question, is_partial))
        result.add_notice(advice.for_left_out(left_out_matches))
        if relevance.evidence < 1:
            result.confidence = "low"
            if not len(relevance.order):
                result.add_notice(None if left_out_matches else advice.for_no_match())
                return result
            result.add_notice(advice.for_weak_matches())

        marks = scores.marks()
        result.marked = list(marks)
        writer = HitWriter(self._store, self._visible, marks, question.is_literal)
        layout = Layout(request, self._caller, result)
        page = ResultPage(
            self._store, self._corpus, request, paging, layout, result, relevance, self._wanted
        )
        order = relevance.order
        if request.session_id:
            page.add_matches(writer, int(order[0]))
        elif named is not None:
            page.add_sessions(writer, np.append(named, self._as_asked(order[1:])))
        else:
            page.add_sessions(writer, self._as_asked(order))
            result.results = self._exact_first(result.results, scores)
        return result

    def _relevance(self, scores: Scores, allowed: Array, matching: Array) -> Relevance:
        request, question = self._request, self._question
        meaning = None
        # Inside a session, matches are counted and stepped through, so words go first.
        has_own_matches = request.session_id and (scores.has_all & matching).any()
        if self._chunks and self._similarities and not has_own_matches:
            meaning = Meaning(self._chunks, self._similarities.result(), self._corpus, self._wanted)
        # Being near is not enough to be the newest or the oldest match.
        may_add = request.match == "any" and (request.sort == "relevance" or not matching.any())
        factors = np.where(self._sessions_where(own_project(self._caller)), weights.OWN_PROJECT, 1)
        return Relevance(
            question, scores, meaning, self._corpus, matching, allowed & may_add, factors
        )

    def _sessions_where(self, condition: Condition) -> Array:
        return self._corpus.sessions_where(self._store, condition)

    def _wanted_passages(self) -> Array | None:
        """None when no filter is given."""
        request, view = self._request, self._view
        masks = []
        if self._condition != self._visible:
            masks.append(
                view.everything.spread(self._sessions_where(self._condition), len(view.messages))
            )
        if request.kind or request.role:
            masks.append(category_mask(request.kind, request.role)[self._corpus.categories])
        if request.tool:
            masks.append(of_tool(self._store, request.tool, self._messages())[view.messages])
        after, before = date_range(request)
        if after is not None or before is not None:
            # A message without a time goes by its session's span.
            in_range = (view.times >= int(after or 0)) & (view.times <= int(before or 1 << 32))
            masks.append((in_range | (view.times == 0))[view.messages])
        if request.session_id and request.exclude:
            masks.append(~np.isin(view.messages, view.messages[self._excluded()]))
        return np.logical_and.reduce(masks) if masks else None

    def _excluded(self) -> Array:
        clauses = make_plan(self._request.exclude or "", self._matcher, lenient=False).clauses
        found = [self._matcher.visible_matches(clause.node) for clause in clauses]
        return np.concatenate([np.zeros(0, np.intp), *found])

    def _allowed(self) -> Array:
        """The sessions that are not left out by `exclude`."""
        allowed = np.ones(len(self._view.session_keys), bool)
        if self._request.exclude and not self._request.session_id:
            allowed[self._view.sessions[self._excluded()]] = False
        return allowed

    def _leave_out(self, allowed: Array, matching: Array, has_all: Array) -> list[str]:
        """Takes the caller's and the named session out of the first two masks.

        Returns the ids of those that would have matched well, or alone.
        """
        if self._request.session_id:
            return []
        ids = []
        for family in left_out(self._caller, self._store, self._visible, self._request):
            own = self._sessions_where(family)
            if (matching & own & (has_all | ~matching[~own].any())).any():
                ids.append(family.values[0])
            allowed[own] = matching[own] = False
        return ids

    def _named_session(self, allowed: Array) -> int | None:
        """The session whose id, or a start of it that no other has, stands in the query."""
        query = self._request.query
        if self._request.session_id or len(query.split()) > _MAX_WORDS_BESIDE_ID:
            return None
        for name in _MAYBE_ID.findall(query)[:_MAX_WORDS_BESIDE_ID]:
            with suppress(NoSuchSession):
                key = find_session(self._store, self._condition, name).key
                for session in ((self._view.session_keys == key) & allowed).nonzero()[0].tolist():
                    return int(session)
        return None

    def _as_asked(self, by_relevance: Array) -> Array:
        request = self._request
        if request.sort != "relevance":
            times = self._corpus.update_times(self._store)
            return greatest_first(times if request.sort == "recent" else -times, by_relevance)
        if request.file:
            edited = self._sessions_where(touching(request.file, edits_only=True))
            return greatest_first(edited.astype(np.int8), by_relevance)
        return by_relevance

    def _exact_first(self, hits: list[Hit], scores: Scores) -> list[Hit]:
        """By the very characters typed: to the index, `user.py` is `users.py`."""
        request = self._request
        literal = self._question.plans[0].literal or (request.query if 0 in scores.verbatim else "")
        literal = " ".join(literal.lower().split())
        if not literal or request.sort != "relevance" or request.file:
            return hits
        return sorted(
            hits, key=lambda hit: not any(literal in each.snippet.lower() for each in hit.matches)
        )
