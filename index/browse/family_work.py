"""A session's work with that of its subagents, in the order in which it was done."""

from collections.abc import Callable
from typing import TypeVar

from index.api.folders import is_absolute
from index.api.overview import Commit, EditedFile, PullRequest
from index.selection.visibility import Condition
from index.store.blocks import texts_at
from index.store.database import Store
from index.store.sessions import SessionRow
from index.work.keeping import work_of
from index.work.record import Edit, Made, Work

_Dates = tuple[float | None, float | None]
Event = TypeVar("Event", Edit, Made)


class FamilyWork:
    """Only what happened in the period, and what has no time to tell by."""

    def __init__(
        self, store: Store, visible: Condition, row: SessionRow, period: _Dates = (None, None)
    ) -> None:
        self._store, self.row, self._period = store, row, period
        family = [row]
        for parent in family:
            children = visible.also("parent_id = ?", parent.id).rows(store, "ORDER BY created_at")
            # Some only retell their parent, to compact it.
            working = [child for child in children if not child.details().get("automated")]
            family += [child for child in working if child.id != row.id]
        self.subagents = family[1:]
        self._members = [(member, work_of(store, member.key)) for member in family]
        self.own = self._members[0][1]
        turns = self.own.turns
        self.prompts = [t.prompt for t in turns if t.prompt is not None and self.holds(t.time)]
        answers = (t.answer for t in turns[::-1] if self.holds(t.answer_time))
        self.last_answer = next((index for index in answers if index is not None), None)
        self._texts: dict[int, str] = {}

    def holds(self, time: float) -> bool:
        after, before = self._period
        return not time or int(after or 0) <= time <= (before or time)

    def texts(self, indexes: list[int | None]) -> list[str]:
        """Of the session's own messages."""
        if unread := [i for i in indexes if i is not None and i not in self._texts]:
            found = texts_at(self._store, self.row.key, unread)
            self._texts.update((index, message.content) for index, message in found.items())
        return ["" if index is None else self._texts.get(index, "") for index in indexes]

    def _events(self, of: Callable[[Work], list[Event]]) -> list[tuple[Event, SessionRow, Work]]:
        events = [
            (event, member, work)
            for member, work in self._members
            for event in of(work)
            if self.holds(event.time)
        ]
        return sorted(events, key=lambda each: each[0].time) if self.subagents else events

    def _made(self, of: Callable[[Work], list[Made]]) -> list[tuple[Made, SessionRow]]:
        """Once each, though a subagent that was forked holds a copy of its parent's past."""
        found: dict[object, tuple[Made, SessionRow]] = {}
        for made, member, _ in self._events(of):
            found.setdefault(made.name or (made.time, made.subject), (made, member))
        return list(found.values())

    def _whose(self, member: SessionRow) -> str | None:
        return None if member is self.row else member.id

    def files(self) -> list[EditedFile]:
        """The most edited first."""
        files: dict[str, EditedFile] = {}
        for edit, member, work in self._events(lambda work: work.edits):
            path = work.files[edit.file]
            if member.working_dir and not is_absolute(path):
                separator = "\\" if "\\" in member.working_dir else "/"
                path = member.working_dir.rstrip(separator) + separator + path.removeprefix("./")
            count = files[path].edits + 1 if path in files else 1
            files[path] = EditedFile(path, count, edit.index, self._whose(member))
        return sorted(files.values(), key=lambda file: -file.edits)

    def commits(self) -> list[Commit]:
        return [
            Commit(made.name, made.subject, made.index, self._whose(member))
            for made, member in self._made(lambda work: work.commits)
        ]

    def pull_requests(self) -> list[PullRequest]:
        return [
            PullRequest(made.name, made.index, self._whose(member))
            for made, member in self._made(lambda work: work.pull_requests)
        ]

    def branches(self) -> list[str]:
        named = [name for _, work in self._members for name in work.branches]
        return list(
            filter(None, dict.fromkeys([*named, str(self.row.details().get("branch", ""))]))
        )

    def command_counts(self) -> tuple[int, int]:
        """How many were run, and how many of them failed."""
        total = failed = 0
        for _, work in self._members:
            failures = work.failed_indexes()
            total += len(work.commands)
            failed += sum([command.result in failures for command in work.commands])
        return total, failed
