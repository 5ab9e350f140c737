"""What the tools, the commands and the viewer get back."""

from typing import Any

import msgspec

from index.sizes import bounded, cut
from index.source_names import SAVED
from index.store.sessions import SessionRow
from parsers.records import Kind, Message, Role
from parsers.shapes.times import iso


class SessionInfo(msgspec.Struct, gc=False):
    id: str
    external_id: str
    source: str
    name: str
    working_dir: str | None
    created_at: str
    updated_at: str
    message_count: int
    read_only: bool
    archived: bool
    parent_id: str | None
    resume: str | None
    metadata: dict[str, Any]


class BriefSession(msgspec.Struct, omit_defaults=True, gc=False):
    id: str
    name: str
    source: str
    updated_at: str
    working_dir: str | None = None
    parent_id: str | None = None
    archived: bool = False


class MessageInfo(msgspec.Struct, omit_defaults=True, gc=False):
    """When `length` is set, `content` is the part from `offset` of a message that long."""

    index: int
    role: Role
    kind: Kind
    content: str
    timestamp: str | None
    metadata: dict[str, Any]
    offset: int = 0
    length: int | None = None


class Match(msgspec.Struct, gc=False):
    index: int
    role: Role
    kind: Kind
    snippet: str


class Hit(msgspec.Struct, omit_defaults=True, gc=False):
    """`also_in` names forks whose best match is a copy of this session's."""

    session: BriefSession
    matches: list[Match]
    also_in: list[str] = []


class Result(msgspec.Struct, omit_defaults=True, kw_only=True):
    notice: str | None = None

    def add_notice(self, *notices: str | None) -> None:
        self.notice = " ".join(filter(None, (self.notice, *notices))) or None


class SessionList(Result, omit_defaults=True):
    sessions: list[SessionInfo]
    total: int
    next_cursor: str | None = None


class SessionPage(Result, omit_defaults=True):
    """`last_index` is that of the session's last message, of any kind."""

    session: SessionInfo
    messages: list[MessageInfo]
    last_index: int
    subagents: list[BriefSession] = []
    next_cursor: str | None = None


class SearchResults(Result, omit_defaults=True):
    """`marked` is for `highlights`: each searched word or phrase, with `*` after a prefix."""

    results: list[Hit]
    total: int
    next_cursor: str | None = None
    marked: list[str] = []


class SavedSession(Result, omit_defaults=True):
    session: SessionInfo


class DeletedSession(Result, omit_defaults=True):
    deleted: str


def session_info(row: SessionRow, metadata_bytes: int | None = None) -> SessionInfo:
    """With `metadata_bytes`, fields of any length are cut so that a page has room for messages."""
    details = row.details()
    if metadata_bytes and len(row.metadata) * 4 > metadata_bytes:
        details = bounded(details, metadata_bytes)
    is_whole = metadata_bytes is None
    return SessionInfo(
        row.id,
        row.external_id,
        row.source,
        row.name if is_whole else cut(row.name, 300),
        row.working_dir if is_whole else row.working_dir and cut(row.working_dir, 600),
        iso(row.created_at),
        iso(row.updated_at),
        row.message_count,
        row.source != SAVED,
        row.state == "archived",
        row.parent_id or None,
        row.resume if is_whole or len(row.resume or "") < 1000 else None,
        details,
    )


def message_info(index: int, message: Message) -> MessageInfo:
    time = iso(message.timestamp) if message.timestamp else None
    return MessageInfo(index, message.role, message.kind, message.content, time, message.metadata)
