"""Catches up with the sources. When nothing changed, that takes no lock and imports no indexer."""

import time

from index.ingest.survey import Survey
from index.store.database import Store, fact
from index.store.facts import ERASURE_PENDING, SHARE_DONE, UNINDEXED_SINCE
from index.store.sessions import unredacted_ids
from index.workspace import Progress, Workspace
from parsers.discovery import Finder

_WRITER_SILENCE_SECONDS = 5


def catch_up(
    workspace: Workspace,
    finders: list[Finder],
    changed: list[tuple[Finder, int, str]] | None = None,
    *,
    progress: Progress | None = None,
    patience: float = -1,
    checks_index: bool = False,
    verifies: bool = False,
) -> Survey:
    """Looks at everything, or only at the `changed` files.

    With `checks_index` the index is compared with the store even if no source changed, and with
    `verifies` its files are read whole. Raises TimeoutError if another's pass outlasts `patience`.
    """
    store = workspace.store

    def surveyed() -> tuple[Survey, object]:
        version = store.execute("PRAGMA data_version").fetchone()
        survey = Survey(store, workspace.settings)
        if changed is None:
            survey.everything(finders)
        else:
            survey.some(changed)
        return survey, version

    survey, version = surveyed()
    if survey.is_empty and not checks_index and not verifies and not _has_work_left(workspace):
        return survey
    from index.ingest.passes import run_pass

    with workspace.data.lock("ingest").acquire(patience, poll_interval=0.02):
        if version != store.execute("PRAGMA data_version").fetchone():
            survey, _ = surveyed()
        run_pass(workspace.writer(), survey, progress, verifies)
    return survey


def _has_work_left(workspace: Workspace) -> bool:
    store = workspace.store
    unredacted = unredacted_ids(store, workspace.settings.redact)
    erasing, share = fact(store, ERASURE_PENDING, str), fact(store, SHARE_DONE, float)
    return bool(unredacted) or erasing is not None or share is not None or is_abandoned(store)


def is_abandoned(store: Store) -> bool:
    """Whether a writer has left blocks unindexed, and shows no sign of coming back to them."""
    since = fact(store, UNINDEXED_SINCE, float)
    return since is not None and abs(time.time() - since) > _WRITER_SILENCE_SECONDS
