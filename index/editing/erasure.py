"""Erases our copy of sessions, and lets them in again. It never touches a source."""

import time
from collections.abc import Callable

from index.api.errors import NoSuchSession
from index.api.forgetting import Erasure, ForgetRequest
from index.api.hints import command_line
from index.api.requests import Filters
from index.ingest.write.identity import trace_of
from index.ingest.write.writer import Writer
from index.selection.filters import filtered
from index.selection.visibility import EVERYTHING, Condition, ambiguous_id, find_session, within
from index.store import forgotten, units
from index.store.database import Store, as_json
from index.store.sessions import (
    SessionRow,
    select_rows,
    session_info,
    session_key,
    set_state,
    with_subagents,
)

# Servers let go of a replaced segment within a second, and a read is far shorter.
_PATIENCE_SECONDS = 3


def forget(writer: Writer, request: ForgetRequest, dry_run: bool) -> Erasure:
    """Hidden sessions can be named too. The text is gone from the store, not yet from its files."""
    store = writer.store
    rows = [find_session(store, EVERYTHING, name) for name in request.session_ids]
    if not rows:
        rows = _wanted(request).rows(store)
    rows = with_subagents(store, rows)
    sharing = as_json(writer.maintenance.sharing_messages([row.key for row in rows]))
    forks = select_rows(store, "key IN (SELECT value FROM json_each(?)) ORDER BY id", sharing)
    if not dry_run:
        erase(store, rows, keeps_out=True)
    return Erasure(list(map(session_info, rows)), list(map(session_info, forks)))


def _wanted(request: ForgetRequest) -> Condition:
    wanted = within(EVERYTHING, request.source, None)
    if request.withdrawn:
        wanted = wanted.also("state = 'withdrawn'")
    if folder := request.working_dir:
        began, moved = (
            filtered(EVERYTHING, Filters(working_dir=folder)),
            within(EVERYTHING, None, folder),
        )
        wanted = wanted.also(
            f"({began.sql} OR id IN (SELECT session_id FROM session_folders WHERE {moved.sql}))",
            *began.values,
            *moved.values,
        )
    return wanted


def erase(store: Store, rows: list[SessionRow], keeps_out: bool) -> None:
    traces = [trace_of(store, row) for row in rows] if keeps_out else []
    with store.writing():
        forgotten.keep_out(store, traces)
        forgotten.erase_rows(store, rows)
        if rows:
            # The stores that `repair` set aside hold the text too, and cannot be edited.
            store.data.remove_damaged_copies()


def finish(writer: Writer, release_segments: Callable[[], None]) -> bool:
    """Whether no file in the data folder holds erased text any longer."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not writer.maintenance.finish_erasure():
        if time.monotonic() > deadline:
            return False
        release_segments()
        time.sleep(0.1)
    return True


def let_in_again(store: Store, name: str, dry_run: bool) -> list[str]:
    """Brings back a forgotten or withdrawn session, with its subagents. Returns their ids."""
    with store.writing():
        forgotten.apply_file(store)
        parents = {each.id: each.parent_id for each in forgotten.entries(store)}
        withdrawn = {row.id: row for row in select_rows(store, "state = 'withdrawn'")}
        parents |= {row.id: row.parent_id for row in withdrawn.values()}
        ids = [_named(name.strip(), parents)]
        for session_id in ids:
            ids += [
                child
                for child, parent in parents.items()
                if parent == session_id and child not in ids
            ]
        if not dry_run:
            forgotten.let_in(store, ids)
            for session_id in ids:
                units.read_again(store, session_key(session_id))
                if session_id in withdrawn:
                    set_state(store, session_key(session_id), "archived")
    return ids


def _named(name: str, parents: dict[str, str | None]) -> str:
    """As `find_session`. A source's own id is what follows the source's name in ours."""
    for matches in (
        [each for each in parents if each == name],
        [each for each in parents if each.endswith(f"_{name}")],
        [each for each in parents if name and f"_{name}" in f"_{each}"],
    ):
        heads = [each for each in matches if parents[each] not in matches]
        if len(heads) == 1:
            return heads[0]
        if heads:
            raise ambiguous_id(name, heads)
    raise NoSuchSession(
        f"{name!r} is neither forgotten nor withdrawn. "
        f"`{command_line('status')}` lists those that are."
    )
