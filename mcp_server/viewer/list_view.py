"""The list of sessions, or of search results, with the filters and the chart beside it."""

import re
from dataclasses import dataclass, field

from index.api.activity import Activity
from index.api.errors import BadRequest
from index.api.folders import last_name
from index.api.overview import Outcome
from index.api.requests import Filters, ListRequest
from index.api.results import SessionInfo
from index.api.search import Match
from index.api.source_names import source_list
from index.service import History
from mcp_server.viewer.addresses import ListAddress, session_address
from mcp_server.viewer.chart import bars_of
from mcp_server.viewer.search_as_typed import search_as_typed

_SESSIONS_A_PAGE, _RESULTS_A_PAGE = 30, 10
_MOST_PROJECTS = 300
# Each link repeats the query. In place of a longer one, it has the words that were searched.
_LINKED_CHARACTERS = 300
# An error names a tool's parameters, and the page has its own names for them.
_FIELD_NAMES = {"after_date": "“From”", "before_date": "“To”", "query": "The search"}


@dataclass
class Row:
    session: SessionInfo
    address: str
    matches: list[tuple[Match, str]] = field(default_factory=list)
    outcome: Outcome | None = None


class ListView:
    def __init__(self, history: History, asked: ListAddress) -> None:
        self._history, self.asked = history, asked
        self._filters = asked.model_dump(include=set(Filters.model_fields))
        self.is_filtered = any(self._filters.values())
        self.is_search = bool(asked.q.strip())
        self.rows: list[Row] = []
        self.marks: list[str] = []
        self.sources: list[str] = []
        self.total = 0
        self.next_cursor: str | None = None
        self.is_doubtful = False
        self.remark: str | None = None
        self.problem: str | None = None
        try:
            self.sources = source_list(asked.source) if asked.source else []
            self.activity = self._overview(Filters(**self._filters))
            if self.is_search:
                self._search()
            else:
                self._list()
        except BadRequest as error:
            # The form stays on the page, so that the mistake can be mended.
            self.problem = re.sub(r"\w+", lambda w: _FIELD_NAMES.get(w[0], w[0]), str(error))
            self.activity = self._overview(Filters())
        self.bars = bars_of(self.activity, asked)

    def _overview(self, filters: Filters) -> Activity:
        self.notice = self._history.notice()
        return self._history.activity(filters, with_periods=not (self.is_search or self.problem))

    def _list(self) -> None:
        request = ListRequest(**self._filters, limit=_SESSIONS_A_PAGE, cursor=self.asked.cursor)
        listed = self._history.list_sessions(request)
        ids = [session.id for session in listed.sessions]
        outcomes = self._history.outcomes(ids, Filters(**self._filters))
        self.rows = [
            Row(session, session_address(session.id), outcome=outcomes.get(session.id))
            for session in listed.sessions
        ]
        self.total, self.next_cursor = listed.total, listed.next_cursor

    def _search(self) -> None:
        asked = self.asked
        found = search_as_typed(
            self._history,
            asked.q,
            **self._filters,
            match=asked.match,
            sort=asked.sort or "relevance",
            limit=_RESULTS_A_PAGE,
            cursor=asked.cursor,
        )
        # A hit is kept short for a model, and lacks some of what a row shows.
        whole = self._history.sessions_with_ids([hit.session.id for hit in found.results])
        query = asked.q if len(asked.q) <= _LINKED_CHARACTERS else " ".join(found.marked)
        for hit in found.results:
            if session := whole.get(hit.session.id):
                matches = [
                    (match, session_address(session.id, q=query, at=match.index))
                    for match in hit.matches
                ]
                address = matches[0][1] if matches else session_address(session.id)
                self.rows.append(Row(session, address, matches))
        self.total, self.next_cursor, self.marks = found.total, found.next_cursor, found.marked
        self.is_doubtful = found.confidence == "low"
        if found.notice:
            self.remark = found.notice.removesuffix(self.notice or "")

    @property
    def unfiltered(self) -> str:
        return self.asked.but(**dict.fromkeys(self._filters))

    @property
    def projects(self) -> list[tuple[str, str]]:
        """Each folder and what to call it: its name, unless another has the same."""
        folders = [folder for folder, _ in self.activity.projects.most_common(_MOST_PROJECTS)]
        if self.asked.working_dir and self.asked.working_dir not in folders:
            folders.append(self.asked.working_dir)
        names = [last_name(folder) for folder in folders]
        choices = [
            (folder, name if names.count(name) == 1 else f"{name} ({folder})")
            for folder, name in zip(folders, names, strict=True)
        ]
        return sorted(choices, key=lambda choice: choice[1].casefold())
