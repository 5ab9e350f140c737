"""Continue: one JSON file a session, from its editor extensions and its CLI alike."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from parsers.contract import Home, Layout, Source, Unit
from parsers.problems import newer_format
from parsers.records import Message, Parsed, Session, present
from parsers.shapes.anthropic import result_text
from parsers.shapes.editors import uri_path
from parsers.shapes.json_text import Record, as_dict, as_list, as_text, each_record
from parsers.shapes.messages import Tally, has_conversation, said, with_images
from parsers.shapes.openai import chat_messages
from parsers.shapes.pieces import in_pieces, set_aside
from parsers.shapes.prompts import answered, recap
from parsers.shapes.sidecars import sidecar_json, stamp
from parsers.shapes.times import parse_time
from parsers.shapes.tools import tool_result

_LISTING = "sessions.json"
_PLACEHOLDER_TITLES = ("New Session", "Untitled Session")
_ROLES = frozenset({"user", "assistant", "thinking", "tool", "system"})
_FAILED_COMMAND = re.compile(r"Command failed with|Error \(exit code ")
_ANSWER = re.compile(
    r'User (?:selected option \d+|provided custom answer|answered): "(.*)"', re.DOTALL
)


def _roots(home: Home) -> Iterator[Path]:
    yield home.folder("CONTINUE_GLOBAL_DIR", ".continue") / "sessions"


def _is_session(record: Record) -> bool:
    return {"sessionId", "history", "workspaceDirectory"} <= record.keys()


@lru_cache(maxsize=2)
def _start_times(listing: Path, _: object) -> dict[str, float | None]:
    """A session's own file has no times. Older lists give them as dates, newer as milliseconds."""
    return {
        as_text(entry.get("sessionId")): parse_time(entry.get("dateCreated"), zone=None)
        for entry in map(as_dict, as_list(sidecar_json(listing)))
    }


@in_pieces
def _read(unit: Unit) -> Iterator[Parsed]:
    if unit.path.name == _LISTING:
        return
    record, tally = as_dict(unit.lazy_json("history")), Tally()
    items = each_record(record.pop("history", None))
    finished: set[str] = set()
    messages = list(set_aside(m for item in items for m in _messages(item, tally, finished)))
    if not has_conversation(messages):
        record = as_dict(unit.json())
        bodies = (as_dict(item.get("message")) for item in each_record(record.get("history")))
        unknown = {str(body.get("role")) for body in bodies} - _ROLES
        if unknown or "history" not in record:
            yield newer_format(unit.where, unknown or ["unknown"])
        return
    own_id, title = as_text(record.get("sessionId")) or unit.path.stem, as_text(record.get("title"))
    listing = unit.path.with_name(_LISTING)
    yield Session(
        source="continue",
        external_id=own_id,
        title=title if title and title not in _PLACEHOLDER_TITLES else None,
        working_dir=uri_path(record.get("workspaceDirectory")) or None,
        created_at=_start_times(listing, stamp(listing)).get(own_id),
        # Nothing else says when it was last used.
        updated_at=None if unit.opener else unit.path.stat().st_mtime,
        messages=messages,
        metadata={"model": as_text(record.get("chatModelTitle")), **tally.totals()},
    )


def _messages(item: Record, tally: Tally, finished: set[str]) -> Iterator[Message]:
    """`finished` has the calls whose result was read: the editor writes it again as a message."""
    message, summary = as_dict(item.get("message")), item.get("conversationSummary")
    ids, content = present(id=as_text(message.get("id"))), message.get("content")
    match message.get("role"):
        case "user":
            parts = list(map(as_dict, as_list(content))) or [{"text": content}]
            typed = "\n".join(as_text(part.get("text")) for part in parts)
            images = sum([part.get("type") == "imageUrl" for part in parts])
            yield from with_images(said("user", "text", typed, None, ids), images, None, ids)
            for attached in map(as_dict, as_list(item.get("contextItems"))):
                text = result_text([attached.get("name"), attached.get("content")])
                yield from said("user", "attachment", text, None, ids)
        case "thinking":
            yield from said("assistant", "thinking", result_text(content), None, ids)
        # The CLI's compaction leaves only its summary, as a reply.
        case "assistant" if not summary or content != summary:
            yield from _reply(item, ids, tally, finished)
        case "tool" if as_text(message.get("toolCallId")) not in finished:
            yield tool_result(result_text(content), message.get("toolCallId"), None, ids)
    yield from recap(summary, None, ids)


def _reply(item: Record, ids: Record, tally: Tally, finished: set[str]) -> Iterator[Message]:
    message = as_dict(item.get("message"))
    usage = as_dict(message.get("usage"))
    logged = as_dict(next(iter(as_list(item.get("promptLogs"))), None))
    metadata = ids | tally.reply(
        usage.get("model") or logged.get("modelTitle"),
        usage.get("prompt_tokens") or usage.get("promptTokens"),
        usage.get("completion_tokens") or usage.get("completionTokens"),
    )
    states = list(map(as_dict, as_list(item.get("toolCallStates")) or [item.get("toolCallState")]))
    reply = {
        "content": message.get("content"),
        "reasoning": as_dict(item.get("reasoning")).get("text"),
        "tool_calls": message.get("toolCalls") or [state.get("toolCall") for state in states],
    }
    yield from chat_messages("assistant", reply, None, metadata)
    for state in states:
        outputs = list(map(as_dict, as_list(state.get("output"))))
        text = result_text([output.get("content") for output in outputs])
        failed = state.get("status") in ("errored", "canceled") or any(
            _FAILED_COMMAND.match(as_text(output.get("status") or output.get("content")))
            for output in outputs
        )
        if text or failed:
            finished.add(call_id := as_text(state.get("toolCallId")))
            yield tool_result(text, call_id, None, ids, failed)
        if answer := _ANSWER.fullmatch(text):
            yield from answered([answer[1]], None, ids)


SOURCE = Source(
    name="continue",
    label="Continue",
    roots=_roots,
    layouts=(Layout(("*.json",), _read, recognises=_is_session),),
)
