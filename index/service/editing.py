"""The calls that add and erase sessions. Importing and forgetting are the person's alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from index.api.forgetting import Erasure, ForgetRequest
from index.api.requests import DeleteRequest, SaveRequest, UpdateRequest
from index.api.results import DeletedSession, ImportReport, Progress, SavedSession
from index.api.source_names import SAVED
from index.service.access import Access

if TYPE_CHECKING:
    from index.editing.saved_sessions import SavedSessions

_NOT_ERASED_YET = (
    "Its text is still in files that another program has open, and is erased when that lets go."
)


class Editing(Access):
    def save_session(self, request: SaveRequest) -> SavedSession:
        with self._saved_sessions(request.session_id) as saved:
            return saved.save(request)

    def update_session(self, request: UpdateRequest) -> SavedSession:
        with self._saved_sessions(request.session_id) as saved:
            return saved.rename(request)

    def delete_session(self, request: DeleteRequest) -> DeletedSession:
        with self._saved_sessions(request.session_id) as saved:
            saved.delete(request.session_id)
        notice = None if self._finish_erasure() else _NOT_ERASED_YET
        return DeletedSession(request.session_id, notice=notice)

    @contextmanager
    def _saved_sessions(self, session_id: str | None) -> Iterator["SavedSessions"]:
        from index.editing.saved_sessions import SavedSessions

        if session_id and not session_id.startswith(SAVED):
            # An external session that is about to be read is refused, not unknown.
            self.settle()
        with self._writer() as writer, self.data.lock("saved"):
            yield SavedSessions(writer, self.scope)

    def import_paths(
        self, paths: list[Path], format_name: str | None = None, progress: Progress | None = None
    ) -> ImportReport:
        from index.editing.importing import import_paths

        with self._writer() as writer:
            return import_paths(writer, paths, format_name, progress)

    def watch_folder(self, folder: Path, is_watched: bool = True) -> None:
        from index.editing.importing import set_watched

        with self._writer() as writer:
            set_watched(writer.store, folder, is_watched)

    def forget(self, wanted: list[str] | ForgetRequest, dry_run: bool = False) -> Erasure:
        """Erases sessions with their subagents, and keeps them out."""
        from index.editing.erasure import forget

        request = ForgetRequest(session_ids=tuple(wanted)) if isinstance(wanted, list) else wanted
        with self._writer() as writer, self.data.lock("saved"):
            erasure = forget(writer, request, dry_run)
        erasure.is_complete = dry_run or self._finish_erasure()
        return erasure

    def undo_forget(self, session_id: str, dry_run: bool = False) -> list[str]:
        from index.editing.erasure import let_in_again

        with self._writer() as writer:
            return let_in_again(writer.store, session_id, dry_run)
