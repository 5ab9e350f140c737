"""A goose session from its header and its turns, whichever file held them."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from parsers.contract import Unit
from parsers.problems import newer_format
from parsers.records import Kind, Message, Parsed, Role, Session, present
from parsers.shapes.anthropic import result_text
from parsers.shapes.json_text import as_dict, as_list, as_text
from parsers.shapes.messages import said, with_images
from parsers.shapes.pieces import emptying
from parsers.shapes.prompts import image_count
from parsers.shapes.shell import resume_command
from parsers.shapes.times import parse_time
from parsers.shapes.tools import tool_call, tool_result

_TEXT_BLOCKS: dict[str, tuple[str, Kind]] = {
    "text": ("text", "text"),
    "thinking": ("thinking", "thinking"),
    "reasoning": ("text", "thinking"),
    "systemNotification": ("msg", "context"),
    "conversationCompacted": ("msg", "context"),
    "error": ("message", "context"),
}
_KNOWN_BLOCKS = frozenset(
    {*_TEXT_BLOCKS, "image", "document", "redactedThinking", "actionRequired"}
)
# A compaction's summary has no mark of its own, but the model is told this straight after it.
_AFTER_RECAP = re.compile(r".{0,60}The previous message contains a summary")


class Turn(NamedTuple):
    time: float | None
    messages: list[Message]
    unknown_blocks: tuple[str, ...]


def read_turn(record: Any) -> Turn:
    turn = as_dict(record)
    messages = _messages(turn)
    blocks = [] if messages else as_list(turn.get("content", [record]))
    unknown = {str(as_dict(block).get("type")) for block in blocks} - _KNOWN_BLOCKS
    return Turn(parse_time(turn.get("created")), messages, tuple(unknown))


def session_of(header: dict[str, Any], turns: list[Turn], unit: Unit) -> Iterator[Parsed]:
    if header.get("session_type") == "hidden":
        return
    unknown = {name for turn in turns for name in turn.unknown_blocks}
    messages = [message for turn in emptying(turns) for message in turn.messages]
    for summary, following in pairwise(messages):
        if summary.kind == following.kind == "context" and _AFTER_RECAP.match(following.content):
            summary.metadata["recap"] = True
    if unknown and not messages:
        yield newer_format(f"{unit.path} (session {header['id']})", unknown)
        return
    own_id, created_at = str(header["id"]), parse_time(header.get("created_at"))
    totals = as_dict(header.get("accumulated_usage"))
    parent_id = as_text(header.get("parent_session_id"))
    folder = as_text(header.get("working_dir"))
    is_subagent = header.get("session_type") == "sub_agent"
    yield Session(
        source="goose",
        id=own_id,
        external_id=own_id,
        incarnation=_incarnation(own_id, created_at),
        parent_incarnation=_incarnation(parent_id, parse_time(header.get("parent_created_at"))),
        title=as_text(header.get("name") or header.get("description")) or None,
        working_dir=folder or None,
        created_at=created_at,
        updated_at=parse_time(header.get("updated_at")),
        parent_id=parent_id if is_subagent else None,
        resume=resume_command(
            "goose", "session", "--resume", "--session-id", own_id, folder=folder
        ),
        messages=messages,
        is_deleted=header.get("is_deleted") is True,
        metadata={
            "session_type": header.get("session_type"),
            "model": as_dict(header.get("model_config")).get("model_name"),
            "provider": header.get("provider_name"),
            "tokens": present(
                input=header.get("accumulated_input_tokens") or totals.get("input_tokens"),
                output=header.get("accumulated_output_tokens") or totals.get("output_tokens"),
            ),
        },
    )


def _incarnation(session_id: str, created_at: float | None) -> str:
    """Only counter ids are given out twice; the older ones hold the time of day."""
    is_counter = len(session_id.partition("_")[2]) < 6
    return f"{created_at:.0f}" if created_at and is_counter else ""


def _messages(turn: dict[str, Any]) -> list[Message]:
    role: Role = "user" if as_text(turn.get("role")).lower() == "user" else "assistant"
    time, flags = parse_time(turn.get("created")), as_dict(turn.get("metadata"))
    unseen = flags.get("userVisible") is False or flags.get("turnContext")
    inference, usage = as_dict(flags.get("inference")), as_dict(flags.get("usage"))
    metadata = present(
        id=turn.get("id"),
        model=inference.get("resolvedModel") or inference.get("requestedModel"),
        usage=present(
            input_tokens=usage.get("inputTokens"), output_tokens=usage.get("outputTokens")
        ),
    )
    messages = list(_blocks(role, turn.get("content"), bool(unseen), time, metadata))
    if role == "user" and not unseen:
        return with_images(messages, image_count(turn.get("content")), time, metadata)
    return messages


def _blocks(
    role: Role, content: Any, unseen: bool, time: float | None, metadata: dict[str, Any]
) -> Iterator[Message]:
    for block in map(as_dict, as_list(content)):
        block_type = as_text(block.get("type"))
        if block_type in ("toolRequest", "frontendToolRequest"):
            call = as_dict(block.get("toolCall"))
            value = as_dict(call.get("value"))
            arguments = value.get("arguments", call.get("error"))
            yield tool_call(value.get("name"), arguments, block.get("id"), time, metadata)
        elif block_type == "toolResponse":
            result = as_dict(block.get("toolResult"))
            value = as_dict(result.get("value"))
            exit_code = as_dict(value.get("structuredContent")).get("exit_code")
            failed = result.get("status") == "error" or value.get("isError") or exit_code
            items = value.get("content", result.get("value"))
            # One output can be stored once for each audience.
            texts = dict.fromkeys(map(result_text, [*as_list(items), result.get("error")]))
            yield tool_result(
                "\n".join(filter(None, texts)), block.get("id"), time, metadata, failed
            )
        elif block_type in _TEXT_BLOCKS:
            key, kind = _TEXT_BLOCKS[block_type]
            yield from said(role, "context" if unseen else kind, block.get(key), time, metadata)
