"""Our own JSON export, which holds every field of a session from any source."""

import re
from decimal import Decimal
from typing import Annotated, Any

import msgspec

from parsers.exports.contract import Format
from parsers.exports.report import Refused, Report
from parsers.records import Kind, Message, Original, Role, Session
from parsers.shapes.json_text import Record
from parsers.shapes.times import iso

MARK = "chat-history-mcp"
VERSION = 1

# These follow from the other fields. They are there for other readers, and ignored here.
_DERIVED = {"name": "", "message_count": 0, "read_only": True}

_Name = Annotated[str, msgspec.Meta(min_length=1)]


class MessageRecord(msgspec.Struct, kw_only=True):
    index: int = 0
    role: Role
    kind: Kind
    content: str
    timestamp: str | None = None
    metadata: dict[str, Any] = {}


class SessionRecord(msgspec.Struct, kw_only=True):
    format: str = MARK
    version: int = VERSION
    id: _Name
    external_id: _Name
    source: _Name
    name: str = ""
    title: str | None = None
    working_dir: str | None = None
    created_at: str | None = None
    updated_at: str | None = None
    message_count: int = 0
    read_only: bool = True
    archived: bool = False
    parent_id: str | None = None
    resume: str | None = None
    metadata: dict[str, Any] = {}
    incarnation: str = ""
    fidelity: int = 0
    # A very long session goes on in further records.
    continues: bool = False
    messages: list[MessageRecord]


def exact_time(seconds: float | None) -> str | None:
    """ISO 8601 with as many decimals as it takes to read back the same number."""
    if not seconds:
        return None
    decimals = format(Decimal(repr(seconds)), "f").partition(".")[2].rstrip("0")
    return f"{iso(int(seconds))[:-1]}{f'.{decimals}' if decimals else ''}Z"


def _seconds(text: str | None, report: Report) -> float | None:
    """`datetime` stops at microseconds, so the decimals are read apart."""
    exact = re.fullmatch(r"(.{19})(\.[0-9]+)Z", text or "")
    seconds = report.time(f"{exact[1]}Z" if exact else text)
    return float(f"{seconds:.0f}{exact[2]}") if exact and seconds else seconds


def _read(record: Record, report: Report) -> Session:
    if isinstance(version := record.get("version"), int) and version > VERSION:
        raise Refused("it is from a newer release; upgrade chat-history-mcp")
    try:
        saved = msgspec.convert(record | _DERIVED, SessionRecord, strict=False)
    except msgspec.ValidationError as error:
        # The library's words may quote the value.
        place = str(error).rpartition(" - at ")
        raise Refused(f"{place[2]} is not valid" if place[1] else str(error)) from None
    return Session(
        id=saved.id,
        external_id=saved.external_id,
        source=saved.source,
        title=saved.title,
        working_dir=saved.working_dir,
        created_at=_seconds(saved.created_at, report),
        updated_at=_seconds(saved.updated_at, report),
        parent_id=saved.parent_id,
        resume=saved.resume,
        metadata=saved.metadata,
        incarnation=saved.incarnation,
        fidelity=saved.fidelity,
        continues=saved.continues,
        original=Original(str(saved.metadata.get("path") or ""), saved.archived),
        messages=[
            Message(one.role, one.kind, one.content, _seconds(one.timestamp, report), one.metadata)
            for one in saved.messages
        ],
    )


FORMAT = Format(
    name="backup",
    source="",
    label="chat-history-mcp backup",
    is_conversation=lambda record: record.get("format") == MARK,
    read=_read,
)
