"""The one service that the tools, the commands and the viewer call. It may be shared by threads.

Searching and indexing are imported when first used, so that a command starts quickly.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from index.data_folder import DataFolder
from index.errors import IndexDamaged
from index.health import health_notice
from index.ingest.keeper import Keeper
from index.reading.listing import list_sessions
from index.requests import (
    DeleteRequest,
    GetRequest,
    ListRequest,
    SaveRequest,
    SearchRequest,
    UpdateRequest,
)
from index.results import (
    DeletedSession,
    MessageInfo,
    SavedSession,
    SearchResults,
    SessionInfo,
    SessionList,
    SessionPage,
    message_info,
    session_info,
)
from index.search.caller import Caller
from index.sight import Condition, Scope, find_session, in_sight
from index.source_names import SAVED
from index.store.blocks import messages_from
from index.store.database import Store, explained, fact, set_fact, transaction
from index.store.facts import SHARE_DONE
from index.store.sessions import with_subagents
from index.workspace import Progress, Workspace
from parsers.contract import Home

if TYPE_CHECKING:
    from index.ingest.importing import ImportReport
    from index.saved_sessions import SavedSessions
    from index.search.corpora import Corpora


class History:
    """Every method raises `HistoryError` with a message that is fit to show."""

    def __init__(
        self, data: DataFolder | None = None, home: Home | None = None, scope: Scope | None = None
    ) -> None:
        self.data = data or DataFolder.default()
        self.workspace = Workspace(self.data, home or Home.current())
        self.scope = scope or Scope()
        self._keeper: Keeper | None = None

    def __enter__(self) -> "History":
        return self

    def __exit__(self, *_: object) -> None:
        if self._keeper:
            self._keeper.stop()
        if not self.is_busy:
            self.workspace.close()

    # Freshness

    def catch_up(
        self, progress: Progress | None = None, verify: bool = False, patience: float = -1
    ) -> None:
        """Reads what changed. If another process is doing so, waits up to `patience` seconds."""
        from index.ingest.catch_up import catch_up
        from index.ingest.finders import finders

        workspace = self.workspace
        with explained(self.data), suppress(TimeoutError):
            looked_in = finders(workspace.store, workspace.settings, workspace.home)
            catch_up(workspace, looked_in, progress=progress, patience=patience, verifies=verify)

    def discard_index(self) -> None:
        """The next catch-up remakes it from the store."""
        with explained(self.data):
            catalog = self.workspace.writer().catalog
            with self.data.lock("ingest"), self.data.lock("commit"):
                set_fact(self.workspace.store, SHARE_DONE, 0.0)
                catalog.commit([])

    def keep_fresh(self) -> None:
        """Follows the sources in the background, until this object's `with` block ends."""
        if self._keeper is None:
            self._keeper = Keeper(self.workspace, self._release_stale, self._is_index_whole)
            self._keeper.start()

    @property
    def is_settled(self) -> bool:
        """Whether a read will answer without first waiting a moment for a pass to end."""
        return self._keeper is None or self._keeper.is_settled

    def settle(self) -> None:
        """Waits for a pass that is under way, unless it is a long one."""
        if self._keeper and not self._keeper.is_settled:
            with explained(self.data):
                self._keeper.wait()

    @property
    def is_busy(self) -> bool:
        return self._keeper is not None and self._keeper.is_alive()

    @cached_property
    def _corpora(self) -> "Corpora":
        from index.search.corpora import Corpora

        return Corpora(self.data)

    def _is_index_whole(self) -> bool:
        return self._corpora.is_whole(self.workspace.store)

    def _release_stale(self) -> None:
        if "_corpora" in vars(self):
            self._corpora.release_stale()

    # Reading

    @contextmanager
    def snapshot(self) -> Iterator[tuple[Store, Condition]]:
        """The store as of one moment, and the condition for the sessions that this caller sees."""
        self.settle()
        with explained(self.data):
            store = self.workspace.store
            with transaction(store, "DEFERRED"):
                yield store, in_sight(self.workspace.settings, self.scope)

    def notice(self, store: Store) -> str | None:
        failure = self._keeper.failure if self._keeper else None
        return health_notice(store, self.workspace, self.scope, self.is_settled, failure)

    def list_sessions(self, request: ListRequest) -> SessionList:
        with self.snapshot() as (store, sight):
            result = list_sessions(store, sight, request)
            result.add_notice(self.notice(store))
        return result

    def search(self, request: SearchRequest, caller: Caller | None = None) -> SearchResults:
        if self._keeper is None:
            with self.snapshot() as (store, _):
                is_behind = fact(store, SHARE_DONE, float) is None and not self._is_index_whole()
            if is_behind:
                self.catch_up(verify=True)
        try:
            return self._search(request, caller or Caller())
        except IndexDamaged:
            if self._keeper is None:
                raise
            self._keeper.repair()
            return self._search(request, caller or Caller())

    def _search(self, request: SearchRequest, caller: Caller) -> SearchResults:
        from index.search.searcher import Search

        with self.snapshot() as (store, sight):
            corpus = self._corpora.current(store, sight, request.kind == "context")
            result = Search(store, sight, corpus, request, caller).results()
            result.add_notice(self.notice(store))
        return result

    def get_session(self, request: GetRequest) -> SessionPage:
        """With a query and no place to start, reads around the session's best match."""
        from index.reading.pages import Pager

        marked: list[str] = []
        if request.query and not request.cursor:
            from index.search.syntax import plain_marks

            found = self.search(
                SearchRequest(query=request.query, session_id=request.session_id, limit=1)
            )
            marked = list(dict.fromkeys(found.marked + plain_marks(request.query)))
            if (
                request.around is None
                and request.start is None
                and found.results
                and found.results[0].matches
            ):
                request = replace(request, around=found.results[0].matches[0].index)
        with self.snapshot() as (store, sight):
            return Pager(
                store, sight, find_session(store, sight, request.session_id), request, marked
            ).page()

    def whole_session(self, session_id: str) -> tuple[SessionInfo, list[MessageInfo]]:
        """Nothing is cut or left out."""
        with self.snapshot() as (store, sight):
            row = find_session(store, sight, session_id)
            return session_info(row), [
                message_info(*pair) for pair in messages_from(store, row.key, 0)
            ]

    def session_ids(self, starting_with: str = "") -> list[str]:
        """Newest first, subagents included."""
        with self.snapshot() as (store, sight):
            wanted = sight.also("id BETWEEN ? AND ?", starting_with, f"{starting_with}\U0010ffff")
            rows = store.execute(
                f"SELECT id FROM sessions WHERE {wanted.sql} ORDER BY updated_at DESC",
                wanted.values,
            )
            return [session_id for (session_id,) in rows]

    # Writing

    def save_session(self, request: SaveRequest) -> SavedSession:
        with self._saved_sessions(request.session_id) as saved:
            return saved.save(request)

    def update_session(self, request: UpdateRequest) -> SavedSession:
        with self._saved_sessions(request.session_id) as saved:
            return saved.rename(request)

    def delete_session(self, request: DeleteRequest) -> DeletedSession:
        with self._saved_sessions(request.session_id) as saved:
            saved.delete(request.session_id)
        self._release_stale()
        return DeletedSession(request.session_id)

    @contextmanager
    def _saved_sessions(self, session_id: str | None) -> Iterator["SavedSessions"]:
        from index.saved_sessions import SavedSessions

        with explained(self.data):
            if session_id and not session_id.startswith(SAVED):
                # An external session that is about to be read is refused, not unknown.
                self.settle()
            saved = SavedSessions(self.workspace.writer(), self.scope)
            with self.data.lock("saved"):
                yield saved

    # What only the person does, from the command line

    def import_paths(
        self, paths: list[Path], format_name: str | None = None, progress: Progress | None = None
    ) -> "ImportReport":
        from index.ingest.importing import import_paths
        from index.ingest.passes import merge_segments
        from index.ingest.upkeep import reconcile

        with explained(self.data):
            report = import_paths(self.workspace.writer(), paths, format_name, progress)
            reconcile(self.workspace.writer())
            merge_segments(self.workspace.writer())
        return report

    def watch_folder(self, folder: Path, is_watched: bool = True) -> None:
        from index.ingest.importing import set_watched

        with explained(self.data):
            set_watched(self.workspace.store, folder, is_watched)

    def forget(self, session_ids: list[str], dry_run: bool = False) -> list[SessionInfo]:
        """Erases sessions, hidden ones too, with their subagents. Returns what that is."""
        from index.ingest.erasure import erase

        with self._saved_sessions(None):
            store = self.workspace.store
            rows = with_subagents(
                store, [find_session(store, Condition("TRUE"), name) for name in session_ids]
            )
            if not dry_run:
                erase(self.workspace.writer(), rows, keep_out=True)
        return [session_info(row) for row in rows]

    def undo_forget(self, session_id: str, dry_run: bool = False) -> list[str]:
        from index.ingest.erasure import let_in_again

        with explained(self.data):
            return let_in_again(self.workspace.writer(), session_id, dry_run)
