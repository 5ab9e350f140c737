"""What the tools, the commands and the viewer can ask. The descriptions are what an agent reads."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from parsers.records import Kind, Role

MAX_QUERY_CHARACTERS = 100_000
MAX_SAVED_CHARACTERS = 20_000_000
MAX_LIMIT = 1000

Cursor = Annotated[str, Meta(description="next_cursor from the previous page.", max_length=4000)]
SessionId = Annotated[str, Meta(description="A session's id.", min_length=1, max_length=1000)]


def _text(description: str, max_length: int = 4000) -> Meta:
    return Meta(description=description, max_length=max_length)


def _limit(description: str) -> Meta:
    return Meta(description=description, ge=1, le=MAX_LIMIT)


class Request(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class Filters(Request, kw_only=True):
    source: (
        Annotated[
            str,
            _text("Only this source, such as claude_code, goose, codex, cursor, chatgpt or saved."),
        ]
        | None
    ) = None
    working_dir: Annotated[str, _text("A folder (and below), or a project's bare name.")] | None = (
        None
    )
    after_date: (
        Annotated[str, _text("2026-03-01, a timestamp, 7d, yesterday or last month. Inclusive.")]
        | None
    ) = None
    before_date: (
        Annotated[str, _text("As after_date. A bare date includes its whole day.")] | None
    ) = None
    file: (
        Annotated[
            str, _text("Only sessions that touched this file (a path or its end), edits first.")
        ]
        | None
    ) = None


class ListRequest(Filters, kw_only=True):
    limit: Annotated[int, _limit("Sessions per page.")] = 20
    cursor: Cursor | None = None


class SearchRequest(Filters, kw_only=True):
    query: Annotated[
        str,
        _text(
            "A question, keywords, an identifier or a pasted error. "
            'Also "exact phrases" and prefix*.',
            MAX_QUERY_CHARACTERS,
        ),
    ]
    match: Annotated[
        Literal["any", "all"], Meta(description="all: every word must occur in the session.")
    ] = "any"
    exclude: Annotated[str, _text("Leave out sessions that hold any of these words.")] | None = None
    session_id: (
        Annotated[str, _text("Search inside this session only, even the current one.")] | None
    ) = None
    exclude_session_id: Annotated[str, _text("Leave out this session.")] | None = None
    role: Annotated[Role, Meta(description="Only messages from this role.")] | None = None
    kind: (
        Annotated[
            Kind,
            Meta(description="Only this kind of message. context is searched only when named."),
        ]
        | None
    ) = None
    sort: Annotated[Literal["relevance", "recent"], Meta(description="The order of results.")] = (
        "relevance"
    )
    limit: Annotated[int, _limit("Sessions per page; with session_id, matches.")] = 10
    cursor: Cursor | None = None


class GetRequest(Request, kw_only=True):
    session_id: Annotated[
        str,
        Meta(description="A session's id, or a unique start of it.", min_length=1, max_length=1000),
    ]
    around: (
        Annotated[
            int,
            Meta(description="A message index from a search: read it and its neighbours.", ge=0),
        ]
        | None
    ) = None
    query: (
        Annotated[str, _text("Centre long messages on these words.", MAX_QUERY_CHARACTERS)] | None
    ) = None
    start: (
        Annotated[int, Meta(description="The first message's index. -10 reads the last ten.")]
        | None
    ) = None
    limit: Annotated[int, _limit("The most messages to return.")] | None = None
    include: (
        Annotated[
            list[Literal[Kind, "all"]],
            Meta(description="Kinds to read in full. Default: text, with tool calls on one line."),
        ]
        | None
    ) = None
    cursor: Cursor | None = None


class Turn(msgspec.Struct, forbid_unknown_fields=True):
    role: Role
    content: str


class SaveRequest(Request, kw_only=True):
    name: Annotated[str, _text("A title to find it by.", 1000)] | None = None
    messages: (
        Annotated[list[Turn], Meta(description="The conversation.", max_length=100_000)] | None
    ) = None
    text: Annotated[str, _text("Or a note, as one message.", MAX_SAVED_CHARACTERS)] | None = None
    working_dir: Annotated[str, _text("The project folder it belongs to.")] | None = None
    session_id: Annotated[str, _text("Append to this saved session.")] | None = None


class UpdateRequest(Request, kw_only=True):
    session_id: SessionId
    name: Annotated[str, _text("The new title.", 1000)]


class DeleteRequest(Request, kw_only=True):
    session_id: SessionId
