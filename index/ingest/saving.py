"""Sessions that an agent saves itself, which are the only ones that can change."""

import time
from datetime import date

from index.errors import BadRequest
from index.ingest.writer import Writer
from index.requests import MAX_SAVED_CHARACTERS, SaveRequest
from index.source_names import SAVED
from index.store.database import Store, fact, set_fact, transaction
from index.store.facts import SAVED_COUNTER
from index.store.sessions import SessionRow, forgotten_incarnation, row_with_id
from parsers.records import Message, Session


def messages_of(request: SaveRequest) -> list[Message]:
    if request.messages and request.text:
        raise BadRequest("Give either messages or text, not both.")
    turns = [(turn.role, turn.content) for turn in request.messages or ()] or [
        ("user", request.text or "")
    ]
    if sum(len(content) for _, content in turns) > MAX_SAVED_CHARACTERS:
        raise BadRequest(
            f"One save takes up to {MAX_SAVED_CHARACTERS:,} characters. Append the rest with session_id."
        )
    now = time.time()
    messages = [
        Message(
            role,
            "tool_result" if role == "tool" else "text",
            content.encode(errors="replace").decode(),
            now,
        )
        for role, content in turns
        if content.strip()
    ]
    if not messages:
        raise BadRequest("There is nothing to save. Give messages or text.")
    return messages


def save_new(
    writer: Writer, messages: list[Message], name: str | None, working_dir: str | None
) -> str:
    session_id = _unused_id(writer.store)
    writer.add(
        Session(
            source=SAVED,
            external_id=session_id.removeprefix(f"{SAVED}_"),
            title=name,
            working_dir=working_dir,
            messages=messages,
            # Another machine's backup may hold a saved session of the same day and number.
            incarnation=f"{time.time() * 1000:.0f}",
        )
    )
    writer.flush()
    return session_id


def change(
    writer: Writer,
    row: SessionRow,
    messages: list[Message],
    name: str | None,
    working_dir: str | None,
) -> None:
    session = Session(
        source=SAVED,
        id=row.id,
        external_id=row.external_id,
        title=name,
        working_dir=working_dir,
        messages=messages,
        continues=True,
    )
    writer.add(session)
    writer.flush()


def _unused_id(store: Store) -> str:
    day = f"{date.today():%Y%m%d}"
    with transaction(store):
        counters = fact(store, SAVED_COUNTER, dict[str, int]) or {}
        while True:
            counters[day] = counters.get(day, 0) + 1
            session_id = f"{SAVED}_{day}_{counters[day]}"
            if (
                not row_with_id(store, session_id)
                and forgotten_incarnation(store, session_id) is None
            ):
                set_fact(store, SAVED_COUNTER, counters)
                return session_id
