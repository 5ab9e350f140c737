"""What a writer has taken and not yet committed, and what that changes in the store."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from index.api.source_names import SAVED
from index.config.settings import Settings
from index.ingest.write.admission import Admission
from index.ingest.write.session_update import SessionUpdate
from index.redaction.redact import redact
from index.store import units
from index.store.database import Store
from index.store.forgotten import Forgotten, erase_rows, forgotten_incarnation, keep_out
from index.store.sessions import Revision, SessionRow, row_with_id, still_holds, write_revision
from index.store.titles import set_title
from index.store.units import UnitRow
from index.work.projects import join_worktrees
from parsers.records import STAND_IN, Problem, Session, Title


class _Unstorable(Exception):
    """One session is at fault, and has been taken out of the batch."""


class Batch:
    def __init__(self, store: Store, settings: Settings, earlier: "Batch | None" = None) -> None:
        """A unit that `earlier` had not read to its end goes on in this batch."""
        self._store, self._settings = store, settings
        self.sessions: list[tuple[Session, int]] = []
        self.titles: list[Title] = []
        self.revisited: list[str] = []
        # Each unit, with whether it was read from its start.
        self.units: dict[int, tuple[UnitRow, bool]] = {}
        # The sessions that each unit has given: in this batch, and in those before it.
        self._held: dict[int, set[int]] = {}
        self._held_before: dict[int, set[int]] = {}
        # Sessions that are stored under another id than their unit gave, for their subagents.
        self._moved: dict[tuple[int, str], str] = earlier._moved if earlier else {}
        self._updates: dict[str, SessionUpdate] = {}
        self.revisions: list[Revision] = []
        # Forgotten sessions that a source still has: the id, the session and its unit.
        self.kept_out: list[tuple[str, Session, int]] = []
        self.admission = Admission(store, settings)
        # Sessions that an earlier reader made of what is now stored under another id.
        self._replaced: list[SessionRow] = []
        for key, (unit, _) in earlier.units.items() if earlier else ():
            if earlier and not unit.fingerprint:
                self.units[key] = unit, False
                # Neither copied nor written again: one export can fill thousands of batches.
                self._held_before[key] = earlier._held_before.get(key, set())
                self._held_before[key].update(earlier._held.get(key, ()))

    def __bool__(self) -> bool:
        return bool(self.sessions or self.units or self.revisited)

    def revise(self) -> None:
        """Compares the batch with the store as it is now."""
        while True:
            self._updates, self.revisions, self.kept_out = {}, [], []
            self.admission, self._replaced = Admission(self._store, self._settings), []
            origins = {}
            try:
                # Parents first, so that a subagent is known to belong to an excluded one.
                for session, unit in sorted(
                    self.sessions, key=lambda pair: bool(pair[0].parent_id)
                ):
                    with self._isolated(session):
                        origins[self._absorb(session, unit)] = session
                for update in map(self._update, self.revisited):
                    if update.stored:
                        self._updates[update.row.id] = update
                for session_id, update in self._updates.items():
                    with self._isolated(origins.get(session_id)):
                        self.revisions.append(update.revision())
            except _Unstorable:
                continue
            return

    @contextmanager
    def _isolated(self, session: Session | None) -> Iterator[None]:
        """A value that no reader foresaw must not keep every other session out."""
        try:
            yield
        except (sqlite3.DatabaseError, OSError):
            raise
        except Exception as error:
            own = [unit for other, unit in self.sessions if other is session]
            if not session or own[0] not in self.units:
                raise
            unit = self.units[own[0]][0]
            reason = f"session {session.id[:80]} cannot be stored ({type(error).__name__})"
            unit.problems.append(Problem(redact(unit.path), redact(reason), failed=True))
            self.sessions = [pair for pair in self.sessions if pair[0].id != session.id]
            unit.bookmark = None
            raise _Unstorable from error

    def _update(self, session_id: str) -> SessionUpdate:
        return self._updates.get(session_id) or SessionUpdate(
            self._store, session_id, self._settings.redact
        )

    def _absorb(self, session: Session, unit: int) -> str:
        update = self._update(self._id_here(session.id, session.incarnation))
        if update.row.id != session.id:
            self._moved[unit, session.id] = update.row.id
        if parent := session.parent_id:
            parent = self._moved.get((unit, parent)) or self._id_here(
                parent, session.parent_incarnation
            )
            session = replace(session, parent_id=parent)
        unit_row = self.units[unit][0] if unit in self.units else None
        if self.admission.excludes(update.row.id, session):
            if unit_row:
                unit_row.is_withheld = True
                self._held.setdefault(unit, set()).add(update.row.key)
            return update.row.id
        if unit_row and unit_row.may_wait and self.admission.lacks_parent(session):
            unit_row.is_put_off = True
            return update.row.id
        if self._is_source_of(unit, session, update):
            self._held.setdefault(unit, set()).add(update.row.key)
        if self._is_forgotten(update.row.id, session):
            self.kept_out.append((update.row.id, session, unit))
            return update.row.id
        update.absorb(session, unit_row)
        self._updates[update.row.id] = update
        self.admission.admit(update.row.id, session)
        if session.former_id and not session.continues:
            self._replace(session.former_id)
        return update.row.id

    def _row(self, session_id: str) -> SessionRow | None:
        update = self._updates.get(session_id)
        return update.row if update else row_with_id(self._store, session_id)

    def _is_forgotten(self, session_id: str, session: Session) -> bool:
        return any(
            forgotten_incarnation(self._store, name) is not None
            for name in (session_id, session.parent_id, session.former_id)
            if name
        )

    def _replace(self, former_id: str) -> None:
        """If the file still gives a session of that id, it is stored anew."""
        if all(session.id != former_id for session, _ in self.sessions):
            self._replaced += filter(None, [row_with_id(self._store, former_id)])

    def _id_here(self, given: str, incarnation: str) -> str:
        """An id that another session has taken gets a suffix. A backup's may have one already."""
        given = given.encode(errors="replace").decode()
        if not incarnation:
            return given

        def holder(name: str) -> str | None:
            row = self._row(name)
            return row.incarnation if row else forgotten_incarnation(self._store, name)

        plain = given.removesuffix(f"-{incarnation}")
        suffixed = f"{plain}-{incarnation}"
        if holder(suffixed):
            return suffixed
        taken = holder(plain)
        return plain if taken == incarnation else suffixed if taken else given

    def _is_source_of(self, unit: int, session: Session, update: SessionUpdate) -> bool:
        """A backup stands in for a source only where it brought a session that had a live one."""
        if not session.original:
            return session.fidelity != STAND_IN or not update.yields_to_stored(session)
        if session.original.archived or session.source == SAVED:
            return False
        return not update.stored or units.holds(self._store, unit, update.row.key)

    def is_current(self) -> bool:
        """Whether nobody has changed, forgotten or let in any of its sessions since `revise`."""
        are_forgotten = (self._is_forgotten(name, session) for name, session, _ in self.kept_out)
        return all(are_forgotten) and all(still_holds(self._store, each) for each in self.revisions)

    def write(self) -> None:
        store = self._store
        for revision in self.revisions:
            write_revision(store, revision)
        if self.revisions:
            join_worktrees(store)
        erase_rows(store, self._replaced)
        self.admission.write()
        for title in self.titles:
            if forgotten_incarnation(store, title.session_id) is None:
                text = " ".join(
                    (redact(title.text) if self._settings.redact else title.text).split()
                )
                set_title(store, title.session_id, text)
        for key, (unit, is_whole) in self.units.items():
            held = self._held.get(key, set())
            units.hold(store, [(key, session) for session in held])
            has_failed = any(problem.failed for problem in unit.problems)
            if is_whole and not has_failed and not unit.is_put_off:
                units.release(store, key, held.union(self._held_before.get(key, ())))
            units.write_unit(store, unit, self._settings)
        # A subagent may come after its parent was forgotten, and an undo has to find it.
        followers = [
            Forgotten(name, session.incarnation, session.former_id or session.parent_id)
            for name, session, _ in self.kept_out
        ]
        if followers:
            keep_out(store, followers)
        for _, _, unit_id in self.kept_out:
            units.drop_bookmark(store, unit_id)
