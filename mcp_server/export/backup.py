"""Sessions as the JSON that `import` restores."""

from collections.abc import Iterable, Iterator

import msgspec

from index.ingest.draft import fidelity_of
from index.results import session_info
from index.store.blocks import messages_from
from index.store.database import Store
from index.store.sessions import SessionRow
from parsers.exports.formats.backup import MessageRecord, SessionRecord, exact_time

# At six bytes for a character, the most that JSON takes, a record is within the limit of an import.
RECORD_CHARACTERS = 16_000_000
_METADATA_CHARACTERS = 200


def backup_json(store: Store, rows: Iterable[SessionRow]) -> Iterator[bytes]:
    yield b"["
    records = (record for row in rows for record in _records(store, row))
    for number, record in enumerate(records):
        yield b",\n" if number else b"\n"
        yield msgspec.json.encode(record)
    yield b"\n]\n"


def _records(store: Store, row: SessionRow) -> Iterator[SessionRecord]:
    header = msgspec.structs.asdict(session_info(row))
    header.update(
        created_at=exact_time(row.created_at),
        updated_at=exact_time(row.updated_at),
        parent_id=row.parent_id,
    )
    record = SessionRecord(
        **header,
        title=row.title,
        incarnation=row.incarnation,
        fidelity=fidelity_of(row),
        messages=[],
    )
    size = 0
    for index, message in messages_from(store, row.key, 0):
        weight = len(message.content) + _METADATA_CHARACTERS
        if size and size + weight > RECORD_CHARACTERS:
            yield record
            record, size = msgspec.structs.replace(record, messages=[], continues=True), 0
        size += weight
        record.messages.append(
            MessageRecord(
                index=index,
                role=message.role,
                kind=message.kind,
                content=message.content,
                timestamp=exact_time(message.timestamp),
                metadata=message.metadata,
            )
        )
    yield record
