"""Catches up with the sources. When nothing changed, that takes no lock and imports no indexer."""

import time

from index.api.results import Progress
from index.ingest.scan.changes import Scan
from index.ingest.scan.watch import ChangedFile
from index.store.damage import damaged_count
from index.store.database import Store, data_version
from index.store.forgotten import agrees_with_file
from index.store.meta import ERASURE_PENDING, SHARE_DONE, UNINDEXED_SINCE, get_meta
from index.store.sessions import unredacted_ids
from index.store.workspace import Workspace
from index.work.keeping import unrecorded_ids
from parsers.discovery import Finder

_WRITER_SILENCE_SECONDS = 5
# So much is read in a moment, with each file counting as a little more than its size.
_QUICK_BYTES, _FILE_BYTES = 4 << 20, 20_000


def catch_up(
    workspace: Workspace,
    finders: list[Finder],
    changed: list[ChangedFile] | None,
    progress: Progress | None = None,
    patience: float = -1,
    *,
    checks_index: bool = False,
    verifies: bool = False,
    only_if_quick: bool = False,
    is_server: bool = False,
) -> Scan:
    """Looks at everything, or only at the `changed` files.

    With `checks_index` the index is compared with the store even if no source changed, and with
    `verifies` its files are read whole. Raises TimeoutError if another's pass outlasts `patience`.
    """
    store = workspace.store

    def scanned() -> tuple[Scan, object]:
        version = data_version(store)
        scan = Scan(store, workspace.settings)
        if changed is None:
            scan.everything(finders)
        else:
            scan.some(changed)
        return scan, version

    scan, version = scanned()
    if only_if_quick:
        is_due = not scan.is_empty and _is_quick(scan) and not _has_work_left(workspace)
    else:
        is_due = not scan.is_empty or checks_index or verifies or _has_work_left(workspace)
    if not is_due:
        return scan
    from index.ingest.sync.passes import run_pass
    from index.ingest.write.writer import Writer

    with workspace.data.lock("ingest").acquire(patience, poll_interval=0.02):
        if version != data_version(store):
            scan, _ = scanned()
        damaged = damaged_count(store)
        run_pass(Writer.of(workspace), scan, finders, progress, verifies, is_server)
        if damaged_count(store) > damaged:
            # The pass met damage, which the source may be able to mend.
            changed = None
            scan, _ = scanned()
            run_pass(
                Writer.of(workspace), scan, finders, progress, verify=False, is_server=is_server
            )
    return scan


def _is_quick(scan: Scan) -> bool:
    return sum([change.size + _FILE_BYTES for change in scan.changed]) <= _QUICK_BYTES


def _has_work_left(workspace: Workspace) -> bool:
    store = workspace.store
    outdated = unredacted_ids(store, workspace.settings.redact) or unrecorded_ids(store)
    erasing, share = get_meta(store, ERASURE_PENDING, str), get_meta(store, SHARE_DONE, float)
    if not agrees_with_file(store):
        return True
    return bool(outdated) or erasing is not None or share is not None or is_abandoned(store)


def is_abandoned(store: Store) -> bool:
    """Whether a writer has left blocks unindexed, and shows no sign of coming back to them."""
    since = get_meta(store, UNINDEXED_SINCE, float)
    return since is not None and abs(time.time() - since) > _WRITER_SILENCE_SECONDS
