"""The calls that change nothing."""

import sys
from collections.abc import Iterable, Iterator

from index.api.activity import Activity
from index.api.errors import IndexDamaged
from index.api.overview import Outcome, Overview
from index.api.requests import Filters, GetRequest, ListRequest
from index.api.results import (
    MessageInfo,
    MessageRange,
    SessionInfo,
    SessionList,
    SessionPage,
    Standing,
    WholeSession,
)
from index.api.search import Caller, SearchRequest, SearchResults
from index.browse import listing, message_range, overview, whole_sessions
from index.browse.activity import activity
from index.browse.change_stamp import change_stamp
from index.browse.earlier_sessions import earlier_sessions, without_starting
from index.browse.outcomes import outcomes_of
from index.browse.pages import Pager
from index.browse.standing import standing
from index.selection.visibility import Condition, find_session
from index.service.access import Access
from index.store.database import Store
from index.store.meta import SHARE_DONE, get_meta
from index.text.snippets import plain_marks


class Queries(Access):
    def list_sessions(self, request: ListRequest) -> SessionList:
        def page(store: Store, visible: Condition) -> SessionList:
            result = listing.list_sessions(store, visible, request)
            result.add_notice(self._notice(store))
            return result

        return self._read(page)

    def search(self, request: SearchRequest, caller: Caller | None = None) -> SearchResults:
        if self._sync is None and not self._is_followed:
            with self._snapshot() as (store, _):
                is_indexing = get_meta(store, SHARE_DONE, float) is not None
                is_behind = not is_indexing and not self._is_index_whole()
            if is_behind:
                self.catch_up(verify=True)
            self._semantic.keep_up("leaving")
        try:
            return self._search(request, caller or Caller())
        except IndexDamaged:
            if self._sync is None:
                raise
            self._sync.request_pass()
            return self._search(request, caller or Caller())

    def _search(self, request: SearchRequest, caller: Caller) -> SearchResults:
        from index.search.searcher import Search

        chunks, problem = self._semantic.chunks()

        def results(store: Store, visible: Condition) -> SearchResults:
            corpus = self._corpus_cache.current(store, visible, request.kind == "context")
            notice = " ".join(filter(None, (self._notice(store), problem)))
            return Search(store, visible, corpus, request, caller, chunks, notice).results()

        return self._read(results)

    def get_session(self, request: GetRequest) -> SessionPage:
        """With a query and no place to start, reads around the session's best match."""
        marked: list[str] = []
        if request.query and not request.cursor:
            found = self.search(
                SearchRequest(query=request.query, session_id=request.session_id, limit=1)
            )
            marked = list(dict.fromkeys(found.marked + plain_marks(request.query)))
            matches = found.results[0].matches if found.results else []
            if matches and request.around is None and request.start is None:
                request = request.replace(around=matches[0].index)

        def page(store: Store, visible: Condition) -> SessionPage:
            row = find_session(store, visible, request.session_id)
            if request.view == "overview":
                return overview.overview_page(store, visible, row, request.cursor)
            return Pager(store, visible, row, request, marked).page()

        return self._read(page)

    def overview(self, session_id: str) -> Overview:
        """With no list cut."""
        return self._read(
            lambda store, visible: overview.whole_overview(
                store, visible, find_session(store, visible, session_id)
            )
        )

    def outcomes(self, ids: list[str], filters: Filters) -> dict[str, Outcome]:
        """Within the filters' dates, and in more detail than a list has room for."""
        return self._read(lambda store, visible: outcomes_of(store, visible, ids, filters))

    def standing(self, working_dir: str) -> Standing | None:
        """Where the work stood in the project around a folder."""
        return self._read(lambda store, visible: standing(store, visible, working_dir))

    def earlier_standing(self, working_dir: str) -> Standing | None:
        """The same for a session that is starting, and must not be told of itself."""
        return self._read(
            lambda store, visible: standing(store, without_starting(visible), working_dir)
        )

    def earlier_sessions(self, caller: Caller) -> tuple[int, str | None]:
        with self._snapshot() as (store, visible):
            return earlier_sessions(store, visible, caller)

    def message_range(self, session_id: str, indexes: range) -> MessageRange:
        return self._read(
            lambda store, visible: message_range.read_range(store, visible, session_id, indexes)
        )

    def change_stamp(self, session_id: str | None = None) -> str:
        with self._snapshot() as (store, visible):
            return change_stamp(store, visible, session_id)

    def sessions_with_ids(self, ids: list[str]) -> dict[str, SessionInfo]:
        with self._snapshot() as (store, visible):
            return message_range.sessions_with_ids(store, visible, ids)

    def session_ids(self, starting_with: str = "") -> list[str]:
        with self._snapshot() as (store, visible):
            return listing.ids_starting_with(store, visible, starting_with)

    def activity(self, filters: Filters, with_periods: bool = True) -> Activity:
        with self._snapshot() as (store, visible):
            return activity(store, visible, filters, with_periods)

    def whole_session(self, session_id: str) -> tuple[SessionInfo, list[MessageInfo]]:
        whole = self.message_range(session_id, range(sys.maxsize))
        return whole.session, whole.messages

    def whole_sessions(self, wanted: Iterable[str] | Filters) -> Iterator[WholeSession]:
        """With their subagents. Each is read when it is needed, so a slow reader holds no lock."""
        with self._snapshot() as (store, visible):
            if isinstance(wanted, Filters):
                ids = whole_sessions.matching_ids(store, visible, wanted)
            else:
                ids = [find_session(store, visible, name).id for name in wanted]
            ids = whole_sessions.with_subagent_ids(store, visible, ids)
        return filter(None, map(self._whole_if_visible, ids))

    def _whole_if_visible(self, session_id: str) -> WholeSession | None:
        def whole(store: Store, visible: Condition) -> WholeSession | None:
            rows = visible.also("id = ?", session_id).rows(store)
            return whole_sessions.whole_session(store, rows[0]) if rows else None

        return self._read(whole)
