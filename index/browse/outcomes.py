"""What came of each session in a list, in as much detail as fits one reply."""

from typing import NamedTuple

import msgspec

from index.api.folders import path_within
from index.api.overview import Outcome
from index.api.requests import Filters, ListRequest
from index.api.results import BriefSession, SessionList
from index.api.sizes import PAGE_BYTES, cut
from index.browse.brief_session import brief_session
from index.browse.family_work import FamilyWork
from index.browse.overview import opening_words
from index.selection.filters import date_range
from index.selection.visibility import Condition
from index.store.database import Store
from index.store.sessions import SessionRow

# With its notices and cursor, a usual page stays within 8,000 characters.
_USUAL_BYTES = 7500
_MOST_BYTES_EACH, _BYTES_EACH = 1200, 375
# A stand-up needs the whole week, and a person seldom has more sessions in one project.
_PAGE_OF_A_PERIOD, _LARGEST_PAGE = 40, 50
_MAX_PULL_REQUESTS = 30
_PLAIN_NAME = 80


class _Detail(NamedTuple):
    """The most entries in a list, and the most characters in a text.

    Below the plain length of a name, what all the sessions share is said once.
    """

    files: int
    commits: int
    tasks: int
    subject_length: int
    text_length: int
    name_length: int = _PLAIN_NAME
    counted: tuple[str, ...] = ("files", "commits", "pull_requests", "open_tasks")


# Pull requests are never given up to save room.
_DETAILS = (
    _Detail(12, 20, 8, 100, 500),
    _Detail(8, 12, 6, 90, 300),
    _Detail(5, 8, 4, 80, 200),
    _Detail(4, 5, 3, 80, 160),
    _Detail(3, 4, 2, 72, 120),
    _Detail(2, 3, 1, 72, 100),
    _Detail(2, 3, 1, 72, 100, 70),
    _Detail(1, 2, 1, 64, 80, 70),
    _Detail(0, 1, 0, 64, 70, 60),
    _Detail(0, 1, 0, 64, 0, 60),
    _Detail(0, 1, 0, 60, 0, 44, ("commits", "pull_requests")),
    _Detail(0, 1, 0, 56, 0, 30, ("pull_requests",)),
)


def page_size(request: ListRequest) -> int:
    if "limit" not in request.model_fields_set and request.after_date:
        return _PAGE_OF_A_PERIOD
    return min(request.limit, _LARGEST_PAGE)


def outcomes_of(
    store: Store, visible: Condition, ids: list[str], filters: Filters
) -> dict[str, Outcome]:
    rows = visible.among("id", ids).rows(store)
    families = (FamilyWork(store, visible, row, date_range(filters)) for row in rows)
    return {family.row.id: _Summary(family).outcome(_DETAILS[1]) for family in families}


def with_outcomes(
    store: Store, visible: Condition, rows: list[SessionRow], request: ListRequest
) -> SessionList:
    """As many of the first rows as fit."""
    room = min(max(_BYTES_EACH * request.limit, _USUAL_BYTES), PAGE_BYTES * 9 // 10)
    room = min(room, _MOST_BYTES_EACH * max(len(rows), 3))
    period = date_range(request)
    summaries = [_Summary(FamilyWork(store, visible, row, period)) for row in rows]
    for detail in _DETAILS:
        sessions = [summary.session(detail) for summary in summaries]
        shared = _take_out_shared(sessions) if detail.name_length < _PLAIN_NAME else {}
        if len(msgspec.json.encode([sessions, shared])) <= room:
            break
    while len(sessions) > 1 and len(msgspec.json.encode([sessions, shared])) > room:
        sessions.pop()
    result = SessionList([], 0, outcomes=sessions, shared=shared)
    if not detail.text_length:
        result.add_notice(
            "Each outcome is cut to its pull requests and last commit; a session's own overview, "
            "or a shorter period, has the rest."
        )
    return result


def _take_out_shared(sessions: list[BriefSession]) -> dict[str, str]:
    shared = {}
    for name in ("app", "source", "project"):
        value, *others = {getattr(session, name) for session in sessions}
        if value and not others:
            shared[name] = value
            for session in sessions:
                setattr(session, name, None if name == "project" else "")
    return shared


class _Summary:
    def __init__(self, family: FamilyWork) -> None:
        self._row, self._brief = family.row, brief_session(family.row)
        self._files = [path_within(file.path, family.row.working_dir) for file in family.files()]
        self._commits = [f"{c.hash} {c.subject}".strip() for c in family.commits()]
        self._pull_requests = [each.url for each in family.pull_requests()]
        # Only how the tasks stand now is known.
        is_current = family.holds(int(family.row.updated_at))
        self._tasks = list(family.own.tasks.values()) if is_current else []
        *prompts, ended = family.texts([*family.prompts[:3], family.last_answer])
        # A bare `/clear` asks for nothing, and neither does the number of a menu's choice.
        asked = next((text for text in prompts if " " in text), "".join(prompts[:1]))
        self._asked, self._ended = (
            opening_words(text, _DETAILS[0].text_length) for text in (asked, ended)
        )

    def session(self, detail: _Detail) -> BriefSession:
        brief = self._brief
        return msgspec.structs.replace(
            brief,
            name=cut(brief.name, detail.name_length),
            project=brief.project or brief.working_dir,
            working_dir=None,
            outcome=self.outcome(detail),
        )

    def outcome(self, detail: _Detail) -> Outcome:
        asked, ended = (
            cut(text, detail.text_length) if detail.text_length else ""
            for text in (self._asked, self._ended)
        )
        is_named = self._row.name.startswith(asked[:60].rstrip("…"))
        outcome = Outcome(
            "" if is_named and len(asked) <= 120 else asked,
            [cut(path, 120) for path in self._files[: detail.files]],
            [cut(commit, detail.subject_length) for commit in self._commits[-detail.commits :]],
            self._pull_requests[-_MAX_PULL_REQUESTS:],
            [cut(task, detail.subject_length) for task in self._tasks[: detail.tasks]],
            ended,
        )
        left_out = {
            "files": len(self._files) - len(outcome.files),
            "commits": len(self._commits) - len(outcome.commits),
            "pull_requests": len(self._pull_requests) - len(outcome.pull_requests),
            "open_tasks": len(self._tasks) - len(outcome.open_tasks),
        }
        outcome.left_out = {name: left_out[name] for name in detail.counted if left_out[name]}
        return outcome
