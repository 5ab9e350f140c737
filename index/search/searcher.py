"""One search: what matches, in what order, and which page of it."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from msgspec import Meta
from xxhash import xxh32_intdigest

from index.errors import BadRequest
from index.inverted.arrays import Array
from index.inverted.documents import TITLE_INDEX
from index.reading.cursors import WRONG_CURSOR, read_cursor, write_cursor
from index.requests import SearchRequest
from index.results import SearchResults
from index.search import notices, weights
from index.search.caller import Caller
from index.search.corpus import Corpus, category_mask
from index.search.hits import Found, hits_within_budget, marks_of, matches_within_budget
from index.search.matcher import Matcher
from index.search.plan import make_plan
from index.search.ranking import Scores
from index.sight import Condition, date_range, filtered, find_session, touching
from index.store.database import Store

_MAX_PAGE = 100
_REMEMBERED = 100
_MAX_ALSO_IN = 3


class Search:
    def __init__(
        self, store: Store, sight: Condition, corpus: Corpus, request: SearchRequest, caller: Caller
    ) -> None:
        self._store, self._sight, self._corpus, self._view = store, sight, corpus, corpus.view
        self._request, self._caller = request, caller
        self._condition = self._sessions_asked()
        self._mark = (
            xxh32_intdigest(f"{request.query}{request.session_id}{request.sort}".encode()) & 0xFFFF
        )
        self._shown_before = self._read_cursor(request.cursor) if request.cursor else (0, b"")
        self._matcher = Matcher(corpus.view, corpus.visible)
        self._plan = make_plan(request.query, self._matcher)

    def results(self) -> SearchResults:
        request, plan = self._request, self._plan
        if not plan.clauses:
            return SearchResults([], 0, notice=notices.explain(request, plan, [], 0, False))
        scores = Scores(plan, self._matcher, self._corpus, self._wanted_docs())
        eligible = (
            scores.has_all & scores.has_any if request.match == "all" else scores.has_any
        ).copy()
        if not request.session_id:
            eligible[self._view.sessions.take(self._excluded_docs())] = False
            for left_out in self._caller.left_out(self._store, self._sight, request):
                eligible &= ~self._corpus.sessions_where(self._store, left_out)
        session_scores = scores.session_scores(eligible, request.query)
        page = self._page_of_matches if request.session_id else self._page_of_sessions
        result = page(scores, session_scores)
        result.add_notice(
            notices.explain(request, plan, result.results, result.total, bool(scores.has_all.any()))
        )
        return result

    def _read_cursor(self, cursor: str) -> tuple[int, bytes]:
        mark, skipped, seen = read_cursor(cursor, tuple[int, Annotated[int, Meta(ge=0)], bytes])
        if mark != self._mark or len(seen) % 4:
            raise BadRequest(WRONG_CURSOR)
        return skipped, seen

    def _sessions_asked(self) -> Condition:
        request, condition = self._request, filtered(self._sight, self._request)
        if request.session_id:
            return condition.also(
                "key = ?", find_session(self._store, self._sight, request.session_id).key
            )
        return condition

    def _wanted_docs(self) -> Array | None:
        """None when no message is filtered out."""
        request, view = self._request, self._view
        masks = []
        if self._condition != self._sight:
            masks.append(
                self._corpus.sessions_where(self._store, self._condition).take(view.sessions)
            )
        if request.kind or request.role:
            masks.append(category_mask(request.kind, request.role).take(view.categories))
        after, before = date_range(request)
        if after is not None:
            # A message without a time goes by its session's span.
            masks.append((view.times >= int(after)) | (view.times == 0))
        if before is not None:
            masks.append(view.times <= int(before))
        if request.session_id and len(excluded := self._excluded_docs()):
            masks[0][excluded] = False
        return np.logical_and.reduce(masks) if masks else None

    def _excluded_docs(self) -> Array:
        clauses = (
            make_plan(self._request.exclude, self._matcher, lenient=False).clauses
            if self._request.exclude
            else []
        )
        return np.concatenate(
            [np.zeros(0, np.intp), *(self._matcher.matches(clause.node).docs for clause in clauses)]
        )

    def _page_of_sessions(self, scores: Scores, session_scores: Array) -> SearchResults:
        view = self._view
        order, copies = _without_copies(
            self._ordered(session_scores), view.identities.take(scores.best_docs())
        )
        keys = view.session_keys.take(order)
        places, next_cursor = self._page(keys)
        chosen = order.take(places)
        found = (
            [
                Found(key, indexes, view.session_keys.take(copies(session)).tolist())
                for session, key, indexes in zip(
                    chosen.tolist(),
                    keys.take(places).tolist(),
                    scores.best_two(chosen),
                    strict=True,
                )
            ]
            if len(chosen)
            else []
        )
        marks = marks_of(self._plan, scores)
        hits, shown = hits_within_budget(
            self._store, self._sight, found, marks, self._literal(scores)
        )
        return SearchResults(hits, len(order), next_cursor(shown), marks)

    def _literal(self, scores: Scores) -> str:
        """Text that puts a hit first in its page. The index cannot tell `user.py` from `users.py`."""
        if self._request.sort != "relevance" or self._request.file:
            return ""
        return (self._plan.literal or self._request.query * scores.is_verbatim).strip().lower()

    def _page_of_matches(self, scores: Scores, session_scores: Array) -> SearchResults:
        sessions = session_scores.nonzero()[0].tolist()
        if not sessions:
            return SearchResults([], 0)
        indexes = scores.best_first()
        # A title is no message, unless nothing else matched.
        indexes = indexes[indexes != TITLE_INDEX] if len(indexes) > 1 else indexes
        if self._request.sort == "recent":
            indexes = np.sort(indexes)[::-1]
        places, next_cursor = self._page(indexes)
        marks = marks_of(self._plan, scores)
        found = Found(int(self._view.session_keys[sessions[0]]), indexes.take(places).tolist(), [])
        hits, shown = matches_within_budget(self._store, self._sight, found, marks)
        result = SearchResults(hits, 1, next_cursor(shown), marks)
        result.add_notice(f"{len(indexes)} messages match." if result.next_cursor else None)
        return result

    def _page(self, names: Array) -> tuple[Array, Callable[[int], str | None]]:
        """The places of this page's items, and the cursor that follows when so many are shown.

        A cursor names what was shown, so a ranking that shifts as sessions grow repeats nothing.
        """
        skipped, seen = self._shown_before
        names = names.astype("<u4")
        places = np.arange(len(names))
        if seen:
            places = places[skipped:][~np.isin(names[skipped:], np.frombuffer(seen, "<u4"))]

        def next_cursor(shown: int) -> str | None:
            if shown >= len(places):
                return None
            remembered = seen + names.take(places[:shown]).tobytes()
            dropped = max(len(remembered) // 4 - _REMEMBERED, 0)
            return write_cursor(self._mark, skipped + dropped, remembered[4 * dropped :])

        return places[: min(self._request.limit, _MAX_PAGE)], next_cursor

    def _ordered(self, session_scores: Array) -> Array:
        view, request, store = self._view, self._request, self._store
        matching = session_scores.nonzero()[0]
        if len(matching) < 2:
            return matching
        if request.sort == "recent":
            rows = store.execute(
                f"SELECT key, updated_at FROM sessions WHERE {self._condition.sql}",
                self._condition.values,
            )
            times = dict(rows.fetchall())
            primary = np.array(
                [times.get(key, 0) for key in view.session_keys.take(matching).tolist()]
            )
        else:
            is_near = self._corpus.sessions_where(store, self._caller.own_project()).take(matching)
            primary = (
                session_scores.take(matching) * np.where(is_near, weights.OWN_PROJECT, 1)
            ).round(5)
        recency = self._corpus.last_times.take(matching).astype(np.int64)
        order: Array = matching.take(np.lexsort((-recency, -primary)))
        if request.file and request.sort == "relevance":
            edited = self._corpus.sessions_where(store, touching(request.file, edits_only=True))
            order = order.take((~edited.take(order)).argsort(kind="stable"))
        return order


def _without_copies(order: Array, identities: Array) -> tuple[Array, Callable[[int], Array]]:
    """Folds each session into the first one whose best match is the very same message."""
    ranked = identities.take(order)
    is_kept = ranked == 0
    is_kept[np.unique(ranked, return_index=True)[1]] = True
    folded, folded_identities = order[~is_kept], ranked[~is_kept]
    return order[is_kept], lambda session: folded[folded_identities == identities[session]][
        :_MAX_ALSO_IN
    ]
