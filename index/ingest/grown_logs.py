"""Recognises a log that has grown, when it has neither an id nor times to be known by."""

from index.redaction.redact import redact
from index.store.blocks import messages_from
from index.store.database import Store
from index.store.sessions import select_rows
from parsers.records import Session


def keep_earlier_id(store: Store, unit: int, session: Session) -> None:
    """If the file held one conversation and this one begins with all of it, they are the same."""
    if "opening" not in session.metadata:
        return
    held = select_rows(store, "key IN (SELECT session FROM holdings WHERE unit = ? LIMIT 2)", unit)
    if len(held) != 1 or held[0].details().get("opening") != session.metadata["opening"]:
        return
    pairs = zip(messages_from(store, held[0].key, 0), session.messages, strict=False)
    if all(redact(new.content).startswith(redact(old.content)) for (_, old), new in pairs):
        session.id, session.external_id = held[0].id, held[0].external_id
