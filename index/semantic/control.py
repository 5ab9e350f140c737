"""Search by meaning as the service uses it. While it is off, each call is one look at a file."""

import subprocess
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from index.api.errors import HistoryError
from index.api.results import Progress
from index.api.semantic import SemanticStatus
from index.semantic.folder import ModelUnusable, SemanticFolder
from index.semantic.launch import Purpose, is_being_made, start_maker
from index.store.workspace import Workspace

if TYPE_CHECKING:
    from index.semantic.vectors import Chunks, VectorCache

_LOOK_SECONDS, _RETRY_SECONDS, _POLL_SECONDS = 2, 300, 0.25


class Semantic:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._folder = workspace, SemanticFolder(workspace.data)
        self._lock = threading.Lock()
        # The vectors in memory, and the `switch_stamp` at which they were loaded.
        self._loaded: tuple[object, VectorCache | None] = None, None
        self._maker: subprocess.Popen[bytes] | None = None
        self._next_look, self._looked_for = 0.0, self._folder.switch_stamp()

    def turn_on(self, model: str | None) -> str:
        """Returns the model's name."""
        from index.semantic.switch import turn_on

        return turn_on(self._folder, self._workspace.store, model).name

    def turn_off(self) -> None:
        from index.semantic.switch import turn_off

        turn_off(self._folder, self._workspace.store)

    def chunks(self) -> "tuple[Chunks | None, str | None]":
        """What a search can use, or the notice that says why there is nothing."""
        if (switch := self._folder.switch_stamp()) is None:
            self._loaded = None, None
            return None, None
        from index.semantic.vectors import VectorCache

        with self._lock:
            loaded_for, cache = self._loaded
            if not cache or loaded_for != switch:
                try:
                    cache = VectorCache(self._folder)
                except ModelUnusable as error:
                    return None, str(error)
                self._loaded = switch, cache
        return cache.current(), None

    def keep_up(self, purpose: Purpose = "serving") -> None:
        """Has the missing vectors made in the background. A server calls this all the time."""
        switch, now = self._folder.switch_stamp(), time.monotonic()
        if self._maker and (status := self._maker.poll()) is not None:
            self._release_maker()
            self._next_look = now + (_RETRY_SECONDS if status else 0)
        if switch is None:
            self._loaded = None, None
        elif not self._maker and (now >= self._next_look or switch != self._looked_for):
            self._next_look, self._looked_for = now + _LOOK_SECONDS, switch
            # Searches and `status` report what is wrong; word search goes on.
            with suppress(HistoryError, OSError):
                if not self._is_complete() and not is_being_made(self._folder.data):
                    self._maker = start_maker(self._folder.data, purpose)

    def _is_complete(self) -> bool:
        return self._folder.is_complete(self._folder.model(), self._workspace.store)

    def _release_maker(self) -> None:
        maker, self._maker = self._maker, None
        if maker and maker.stdin:
            # All its writes are whole files, so it can be ended at any moment.
            maker.kill()
            maker.communicate()

    def close(self) -> None:
        self._release_maker()

    def wait(self, progress: Progress | None) -> SemanticStatus | None:
        """Until every block has its vectors, or the model turns out to be unusable."""
        while (status := self.status()) and not status.problem and status.share < 1:
            if progress:
                progress(round(status.share * 1000), 1000)
            if self._maker and (ending := self._maker.poll()) is not None:
                self._release_maker()
                if ending:
                    raise HistoryError("The vectors could not be made. Run this again to go on.")
            if not self._maker and not is_being_made(self._folder.data):
                self._maker = start_maker(self._folder.data, "waiting")
            time.sleep(_POLL_SECONDS)
        if self._maker and self._maker.stdin:
            # It still drops the vectors of replaced blocks.
            self._maker.wait()
        return status

    def status(self) -> SemanticStatus | None:
        """None while it is off."""
        chunks, problem = self.chunks()
        if not chunks:
            return SemanticStatus(problem=problem) if problem else None
        import numpy as np

        from index.store.integers import integers

        stored = integers(self._workspace.store, "id", "blocks")
        size = 0
        for folder in self._folder.all_vectors():
            for path in folder.glob("*"):
                with suppress(FileNotFoundError):
                    size += path.stat().st_size
        return SemanticStatus(
            chunks.model_name,
            float(np.isin(stored, chunks.blocks).mean()) if len(stored) else 1,
            int(np.isin(chunks.rows["block"], stored).sum()),
            size,
        )
