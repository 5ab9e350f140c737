"""Carries all that can be read of a damaged store into a new one."""

import shutil
import time
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from index.api.errors import StoreUnusable
from index.api.forgetting import Repair
from index.api.source_names import SAVED
from index.config.data_folder import REPAIR_PREFIX, DataFolder
from index.config.settings import Settings
from index.ingest.write.batch import Batch
from index.store import forgotten, units
from index.store.blocks import DAMAGED
from index.store.damage import mark_damaged
from index.store.database import Store, create_store, open_store
from index.store.meta import note_erasure
from index.store.salvage import Salvage
from index.store.sessions import SessionRow, select_rows, session_key, set_state
from parsers.records import Message, Original, Session

# Nothing is left out or changed on the way: what is hidden today may be let in tomorrow.
_AS_IT_IS = Settings(redact=False)
RECOVERED = f"{SAVED}_recovered_"


def rebuild_store(data: DataFolder) -> Path:
    """Returns where the damaged store now is. Until the last step, a kill changes nothing."""
    with data.lock("commit"), TemporaryDirectory(prefix=REPAIR_PREFIX, dir=data.path) as name:
        fresh = DataFolder(Path(name))
        create_store(fresh)
        with suppress(FileNotFoundError):
            shutil.copyfile(data.forgotten, fresh.forgotten)
        with (
            closing(Salvage(data.store, fresh.path)) as salvage,
            closing(open_store(fresh)) as store,
            store.writing(),
        ):
            _carry(salvage, store)
        return _swap(data, fresh)


def _carry(salvage: Salvage, store: Store) -> None:
    salvage.carry_small_tables(store)
    forgotten.apply_file(store)
    placed = {session_key(each.id) for each in forgotten.entries(store)}
    for row in salvage.rows.values():
        # A row's key is the hash of its id, unless a byte of either was changed.
        key = row.key if row.key in salvage.blocks else session_key(row.id)
        placed.add(key)
        row.key = session_key(row.id)
        _write(store, row, salvage.messages(key, row.size))
    for key in salvage.blocks.keys() - placed:
        # Hidden, since nothing says that it was not excluded or deleted.
        name = f"{RECOVERED}{key:x}"
        row = SessionRow(session_key(name), name, name, SAVED, state="withdrawn")
        _write(store, row, salvage.messages(key, 0))
    # The index may hold the words of what was lost.
    note_erasure(store)


def _write(store: Store, row: SessionRow, messages: list[Message]) -> None:
    details = row.details()
    is_archived = row.state != "live" or not (row.source == SAVED or units.holders(store, row.key))
    session = Session(
        source=row.source,
        id=row.id,
        external_id=row.external_id,
        messages=messages,
        title=row.title,
        working_dir=row.working_dir,
        created_at=row.created_at,
        updated_at=row.updated_at,
        parent_id=row.parent_id,
        resume=row.resume,
        metadata=details,
        incarnation=row.incarnation,
        fidelity=row.read_ledger().fidelity,
        original=Original(str(details.get("path", "")), is_archived),
    )
    batch = Batch(store, _AS_IT_IS)
    batch.sessions.append((session, 0))
    batch.revise()
    batch.write()
    if row.state == "withdrawn":
        set_state(store, row.key, "withdrawn", bool(row.left_database))
    if any(DAMAGED in message.metadata for message in messages):
        mark_damaged(store, row.key)


def conclude(store: Store, set_aside: Path | None) -> Repair:
    """After the sources have been read again, and have given back what they could."""
    nameless = []
    with store.writing():
        for row in select_rows(store, "instr(id, ?) = 1 AND state = 'withdrawn'", RECOVERED):
            key = int(row.id.removeprefix(RECOVERED), 16)
            if select_rows(store, "key = ? AND size >= ?", key, row.size):
                forgotten.erase_rows(store, [row])
            else:
                nameless.append(row.id)
        incomplete = [row.id for row in select_rows(store, "is_damaged")]
    return Repair(str(set_aside) if set_aside else None, incomplete, nameless)


def _swap(data: DataFolder, fresh: DataFolder) -> Path:
    aside = Path(f"{data.store}.damaged-{time.strftime('%Y%m%dT%H%M%S')}")
    shutil.copyfile(data.store, aside)
    try:
        Path(f"{data.store}-shm").unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            Path(f"{data.store}-wal").replace(f"{aside}-wal")
        fresh.store.replace(data.store)
    except PermissionError:
        aside.unlink()
        raise StoreUnusable(
            f"{data.store} is open in another program, so nothing was changed. Quit the clients "
            "that use it, then repair it again."
        ) from None
    return aside
