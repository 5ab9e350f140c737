"""The calls that check, repair and set up."""

from index.api.errors import HistoryError, StoreDamaged
from index.api.forgetting import Repair
from index.api.results import Progress
from index.api.semantic import SemanticStatus
from index.api.status import Status
from index.config.settings import DEFAULTS
from index.health import status
from index.ingest.scan.locations import finders
from index.service.access import PATIENCE_SECONDS, Access
from index.store import units
from index.store.blocks import check_blocks
from index.store.integrity import check_store, translate_store_errors
from index.store.meta import SHARE_DONE, set_meta


class Maintenance(Access):
    def discard_index(self) -> None:
        """The next catch-up remakes it from the store."""
        with self._writer() as writer, self.data.lock("ingest"), writer.store.locked():
            set_meta(writer.store, SHARE_DONE, 0.0)
            writer.catalog.commit([])

    def status(self, progress: Progress | None = None) -> Status:
        """What cannot be had becomes a fault, and the rest remains."""
        report, settings, faults = status.empty_status(self.data), DEFAULTS, []
        try:
            settings = self._workspace.settings
            self._check_everything(progress, PATIENCE_SECONDS)
        except HistoryError as error:
            faults.append(str(error))
        try:
            report = self.stored_status()
            report.semantic = self._semantic.status()
        except HistoryError as error:
            faults.append(str(error))
        report.faults = faults[:1]
        status.add_files(report, self.data, self.home, settings)
        return report

    def stored_status(self) -> Status:
        """The part of `status` that the store knows, without checks or a look at the sources."""
        with self._snapshot() as (store, visible):
            return status.stored_status(store, visible, self._workspace.settings)

    def source_paths(self) -> list[str]:
        """The folders that history is looked for in, and the files that it was read from."""
        with self._snapshot() as (store, _):
            # An excluded source is still somebody's history.
            settings = self._workspace.settings.model_copy(update={"exclude_sources": ()})
            roots = [str(finder.root) for finder in finders(store, settings, self.home)]
            return roots + units.paths(store)

    def check(self) -> None:
        """Raises `StoreDamaged`, unless all damage lies within blocks of messages."""
        check_store(self.data)

    def repair(self, progress: Progress | None = None) -> Repair:
        from index.health import repair

        set_aside = None
        try:
            self._check_everything(progress, patience=-1)
        except StoreDamaged:
            self._workspace.close()
            with translate_store_errors(self.data):
                set_aside = repair.rebuild_store(self.data)
            self.catch_up(progress, verify=True)
        with self._writer() as writer:
            report = repair.conclude(writer.store, set_aside)
        self._finish_erasure()
        return report

    def _check_everything(self, progress: Progress | None, patience: float) -> None:
        self.check()
        self.catch_up(progress, patience=patience)
        self._read(lambda store, _: check_blocks(store))

    def turn_semantic_on(self, model: str | None = None) -> str:
        """Fetches the model, whose name it returns, and has the vectors made in the background."""
        with translate_store_errors(self.data):
            name = self._semantic.turn_on(model)
            self._semantic.keep_up("leaving")
        return name

    def turn_semantic_off(self) -> None:
        with translate_store_errors(self.data):
            self._semantic.turn_off()

    def wait_for_vectors(self, progress: Progress | None = None) -> SemanticStatus | None:
        with translate_store_errors(self.data):
            return self._semantic.wait(progress)
