"""Keeps a running server fresh."""

import logging
import threading
from collections.abc import Callable
from functools import partial
from time import monotonic

from index.api.errors import HistoryError
from index.ingest.scan.locations import finders
from index.ingest.scan.watch import TICK_SECONDS, ChangedFile, Watcher
from index.ingest.sync.catch_up import catch_up, is_abandoned
from index.ingest.sync.follower import Follower
from index.store.integrity import translate_store_errors
from index.store.meta import ERASURE_PENDING, SHARE_DONE, WATCHED_FOLDERS, get_meta
from index.store.workspace import Workspace

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 3
_ANSWERING_SECONDS = 0.1
# A small history is ready within this time, and a whole answer is worth the wait.
_PATIENCE_SECONDS = 4


class BackgroundSync(threading.Thread):
    def __init__(
        self, workspace: Workspace, on_tick: Callable[[], None], is_index_whole: Callable[[], bool]
    ) -> None:
        super().__init__(name="sync", daemon=True)
        self._workspace, self._on_tick = workspace, on_tick
        self._is_index_whole = is_index_whole
        self._stopping = threading.Event()
        self._settled = threading.Event()
        self._patient_until = monotonic() + _PATIENCE_SECONDS
        self.failure: str | None = None

    @property
    def is_settled(self) -> bool:
        return self._settled.is_set()

    def wait(self) -> None:
        """For the pass that is under way, unless it has turned out to be a long one."""
        while monotonic() < self._patient_until and not self._settled.wait(0.02):
            if get_meta(self._workspace.store, SHARE_DONE, float) is not None:
                return

    def request_pass(self) -> None:
        """Asks for a pass, which remakes whatever the index lacks."""
        self._patient_until = monotonic() + _PATIENCE_SECONDS
        self._settled.clear()

    def stop(self) -> None:
        self._stopping.set()
        self.join(0.5)

    def run(self) -> None:
        while not self._stopping.is_set():
            try:
                with translate_store_errors(self._workspace.data):
                    self._take_turn()
            except Exception as error:
                is_known = isinstance(error, HistoryError)
                failure = (
                    str(error)
                    if is_known
                    else (
                        f"Indexing failed ({type(error).__name__}); the server's log has the cause."
                    )
                )
                if failure != self.failure:
                    logger.error("%s", failure, exc_info=not is_known)
                self.failure = failure
                self._on_tick()
                self._settled.set()
                self._stopping.wait(_RETRY_SECONDS)

    def _inputs(self) -> object:
        store = self._workspace.store
        return store, self._workspace.settings, get_meta(store, WATCHED_FOLDERS, list[str])

    def _take_turn(self) -> None:
        """Lasts until the store or the folders to look in change, or a pass is needed."""
        workspace, inputs = self._workspace, self._inputs()
        looked_in = finders(workspace.store, workspace.settings, workspace.home)
        follower = Follower(workspace.data, looked_in)
        unread: list[ChangedFile] | None = [] if follower.is_level else None
        read = partial(catch_up, workspace, looked_in, is_server=True)
        read(unread, checks_index=not self._is_index_whole())
        self.failure = None
        self._settled.set()

        retry_at = monotonic() + _RETRY_SECONDS

        def goes_on() -> bool:
            self._on_tick()
            store = workspace.store
            is_erasing = (
                monotonic() > retry_at and get_meta(store, ERASURE_PENDING, str) is not None
            )
            needs_pass = not self.is_settled or is_abandoned(store) or is_erasing
            return not needs_pass and not self._stopping.is_set() and self._inputs() == inputs

        lock = follower.lock()
        while not lock.is_locked:
            try:
                lock.acquire(blocking=False)
            except TimeoutError:
                if self._stopping.wait(TICK_SECONDS) or not goes_on():
                    return
        try:
            # Starting a watch stops every thread, so the calls that waited for the pass go first.
            self._stopping.wait(_ANSWERING_SECONDS)
            watcher = Watcher(looked_in, self._stopping)
            for changed in watcher.changes():
                if not goes_on():
                    return
                if changed is None or changed:
                    checks_index = changed is None and not self._is_index_whole()
                    watcher.scanned(read(changed, checks_index=checks_index))
                follower.beat(watcher.watched_files)
        finally:
            lock.release()
