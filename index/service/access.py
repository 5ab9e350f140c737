"""What every call stands on: a fresh history, a moment's view of it, and a writer."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Self, TypeVar

from index.api.requests import Scope
from index.api.results import Progress, Result
from index.config.data_folder import DataFolder
from index.health.notices import damage_notice, health_notice
from index.ingest.scan.locations import finders
from index.ingest.scan.watch import ChangedFile
from index.ingest.sync.background_sync import BackgroundSync
from index.ingest.sync.catch_up import catch_up
from index.ingest.sync.follower import Follower
from index.selection.visibility import Condition, visible_to
from index.semantic.control import Semantic
from index.store.damage import record_damage
from index.store.database import Store
from index.store.integrity import translate_store_errors
from index.store.workspace import Workspace
from parsers.contract import Home
from parsers.discovery import Finder

if TYPE_CHECKING:
    from index.ingest.write.writer import Writer
    from index.search.corpus_cache import CorpusCache

# Past this, another process's pass is reported, not waited for.
PATIENCE_SECONDS = 2
_SEARCH_BYTES = 3 << 20

Answer = TypeVar("Answer")


class Access:
    def __init__(
        self, data: DataFolder | None = None, home: Home | None = None, scope: Scope | None = None
    ) -> None:
        self.data, self.home = data or DataFolder.default(), home or Home.current()
        self.scope = scope or Scope()
        self._workspace = Workspace(self.data, self.home)
        self._sync: BackgroundSync | None = None
        self._is_followed = False
        self._semantic = Semantic(self._workspace)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._sync:
            self._sync.stop()
        self._semantic.close()
        if not self.is_busy:
            self._workspace.close()

    def catch_up(
        self, progress: Progress | None = None, verify: bool = False, patience: float = -1
    ) -> None:
        """Reads what changed. If another process is doing so, waits up to `patience` seconds."""
        with self._sources() as sources:
            catch_up(self._workspace, sources, None, progress, patience, verifies=verify)

    def catch_up_to_read(
        self, progress: Progress | None = None, patience: float = 0, only_if_quick: bool = False
    ) -> None:
        """As `catch_up`, but leaves a large history to the server that follows it, if one does."""
        with self._sources() as sources:
            self._is_followed = Follower(self.data, sources).is_level
            changed: list[ChangedFile] | None = [] if self._is_followed else None
            catch_up(
                self._workspace, sources, changed, progress, patience, only_if_quick=only_if_quick
            )

    @contextmanager
    def _sources(self) -> Iterator[list[Finder]]:
        """Where to look. Running out of patience ends the block, and is no error."""
        with translate_store_errors(self.data), suppress(TimeoutError):
            yield finders(self._workspace.store, self._workspace.settings, self.home)

    def keep_fresh(self) -> None:
        """Follows the sources in the background, until this object's `with` block ends."""
        if self._sync is None:
            self._sync = BackgroundSync(self._workspace, self._on_tick, self._is_index_whole)
            self._sync.start()

    def preload(self) -> None:
        """For a server as it starts, so that no search waits for an import."""
        for module in ("filelock", "index.search.corpus_cache", "index.search.searcher"):
            import_module(module)
        # Until glibc has seen so large a block freed, it hands each search's memory back to the
        # system, and the next one has to fault it in again.
        bytes(_SEARCH_BYTES)

    def _run_pass(self) -> None:
        if self._sync:
            self._sync.request_pass()
        else:
            self.catch_up(patience=PATIENCE_SECONDS)

    @property
    def is_settled(self) -> bool:
        """Whether a read will answer without first waiting a moment for a pass to end."""
        return self._sync is None or self._sync.is_settled

    def settle(self) -> None:
        """Waits for a pass that is under way, unless it is a long one."""
        if self._sync and not self._sync.is_settled:
            with translate_store_errors(self.data):
                self._sync.wait()

    @property
    def is_busy(self) -> bool:
        return self._sync is not None and self._sync.is_alive()

    @cached_property
    def _corpus_cache(self) -> "CorpusCache":
        from index.search.corpus_cache import CorpusCache

        return CorpusCache(self.data)

    def _is_index_whole(self) -> bool:
        return self._corpus_cache.is_whole(self._workspace.store)

    def _on_tick(self) -> None:
        self._release_stale()
        self._semantic.keep_up()

    def _release_stale(self) -> None:
        if "_corpus_cache" in vars(self):
            self._corpus_cache.release_stale()

    @contextmanager
    def _snapshot(self) -> Iterator[tuple[Store, Condition]]:
        """The store as of one moment, and the condition for the sessions that this caller sees."""
        self.settle()
        with translate_store_errors(self.data):
            store = self._workspace.store
            with store.reading():
                yield store, visible_to(self._workspace.settings, self.scope)

    def _read(self, question: Callable[[Store, Condition], Answer]) -> Answer:
        """For what unpacks messages. Damage is mended from the source if it can be, else named."""
        with self._snapshot() as (store, visible):
            answer = question(store, visible)
        if not store.damage_met:
            return answer
        with translate_store_errors(self.data):
            damaged, is_news = record_damage(store)
        if is_news:
            self._run_pass()
            return self._read(question)
        if isinstance(answer, Result):
            answer.add_notice(damage_notice([row.id for row in damaged]))
        return answer

    def notice(self) -> str | None:
        """What a view of the whole history must admit at the moment."""
        with self._snapshot() as (store, visible):
            damaged = [row.id for row in visible.also("is_damaged").rows(store)]
            notices = self._notice(store), damage_notice(damaged) if damaged else None
        return " ".join(filter(None, notices)) or None

    def _notice(self, store: Store) -> str | None:
        failure = self._sync.failure if self._sync else None
        return health_notice(store, self._workspace, self.scope, self.is_settled, failure)

    @contextmanager
    def _writer(self) -> Iterator["Writer"]:
        from index.ingest.write.writer import Writer

        with translate_store_errors(self.data):
            writer = Writer.of(self._workspace)
            # The caller's variable outlives the block, and Windows deletes no mapped file.
            with closing(writer.catalog):
                yield writer

    def _finish_erasure(self) -> bool:
        from index.editing.erasure import finish

        with self._writer() as writer:
            return finish(writer, self._release_stale)
