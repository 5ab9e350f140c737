"""pi: one JSONL file a session, whose entries form a tree."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from parsers.contract import Home, Layout, Source, Unit
from parsers.problems import newer_format
from parsers.records import Message, Parsed, Session, present
from parsers.shapes.anthropic import block_messages, result_text
from parsers.shapes.json_text import as_dict, as_list, as_text
from parsers.shapes.messages import Tally, has_conversation, said, token_sum, undone, with_images
from parsers.shapes.pieces import in_pieces
from parsers.shapes.prompts import image_count, recap
from parsers.shapes.shell import resume_command
from parsers.shapes.tags import split_tags
from parsers.shapes.times import parse_time
from parsers.shapes.tools import tool_call, tool_result

_KNOWN_TYPES = frozenset(
    {"session", "message", "session_info", "compaction", "branch_summary", "custom_message"}
    | {"model_change", "thinking_level_change", "label", "custom"}
)


def _roots(home: Home) -> Iterator[Path]:
    yield home.folder("PI_CODING_AGENT_DIR", ".pi", "agent") / "sessions"
    if home.env.get("PI_CODING_AGENT_SESSION_DIR"):
        yield home.folder("PI_CODING_AGENT_SESSION_DIR")


def _is_header(record: dict[str, Any]) -> bool:
    return record.get("type") == "session" and "cwd" in record


@in_pieces
def _read(unit: Unit) -> Iterator[Parsed]:
    header: dict[str, Any] = {}
    tally, title, types = Tally(), "", set()
    parents: dict[str, str] = {}
    messages: list[Message] = []
    with unit.json_lines() as lines:
        for entry in lines:
            types.add(as_text(entry.get("type")))
            if _is_header(entry):
                header = header or entry
                continue
            if "parentId" not in entry and any(parents):
                continue  # A scrap of a half-written line, which must not end the shown branch.
            if entry.get("type") == "session_info":
                title = as_text(entry.get("name"))
            entry_id = as_text(entry.get("id"))
            parents[entry_id] = as_text(entry.get("parentId"))
            messages += _messages(entry, tally)
    yield from lines.problems
    shown = _shown_branch(parents)
    undone(message for message in messages if message.metadata.get("id", "") not in shown)
    if has_conversation(messages):
        folder = as_text(header.get("cwd")) or None
        yield Session(
            source="pi",
            external_id=as_text(header.get("id")) or unit.path.stem.rpartition("_")[2],
            title=title or None,
            working_dir=folder,
            created_at=parse_time(header.get("timestamp")),
            resume=resume_command("pi", "--session", str(unit.path), folder=folder),
            messages=messages,
            # pi gives ids to the entries of a version 1 file when it next opens it.
            fidelity=int(any(parents)),
            metadata={**tally.totals(), "forked_from": as_text(header.get("parentSession"))},
        )
    elif unknown := types - _KNOWN_TYPES:
        yield newer_format(unit.where, unknown)


def _shown_branch(parents: dict[str, str]) -> set[str]:
    """The last entry and its ancestors. Where a line was lost, the one before it stands in."""
    previous = dict(zip(parents, ["", *parents], strict=False))
    shown, entry = {""}, next(reversed(parents), "")
    while entry not in shown:
        shown.add(entry)
        parent = parents[entry]
        entry = parent if not parent or parent in parents else previous[entry]
    return shown


def _messages(entry: dict[str, Any], tally: Tally) -> Iterator[Message]:
    body = as_dict(entry.get("message")) or entry
    time = parse_time(entry.get("timestamp")) or parse_time(body.get("timestamp"))
    ids = present(id=as_text(entry.get("id")), parent_id=as_text(entry.get("parentId")))
    content = body.get("content")
    match body.get("role") or entry.get("type"):
        case "user":
            yield from with_images(_prompt(content, time, ids), image_count(content), time, ids)
        case "assistant":
            usage = as_dict(body.get("usage"))
            read = token_sum(*map(usage.get, ("input", "cacheRead", "cacheWrite")))
            metadata = ids | tally.reply(body.get("model"), read, usage.get("output"))
            for block in as_list(content) or [content]:
                if as_dict(block).get("type") == "toolCall":
                    name, arguments = block.get("name"), block.get("arguments")
                    yield tool_call(name, arguments, block.get("id"), time, metadata)
                else:
                    yield from block_messages("assistant", [block], time, metadata)
            yield from said("system", "context", body.get("errorMessage"), time, ids)
        case "toolResult":
            metadata = ids | present(tool_name=as_text(body.get("toolName")))
            call_id, failed = body.get("toolCallId"), body.get("isError")
            yield tool_result(result_text(content), call_id, time, metadata, failed)
        case "bashExecution":
            yield Message("user", "text", f"!{as_text(body.get('command'))}", time, dict(ids))
            yield tool_result(as_text(body.get("output")), None, time, ids, body.get("exitCode"))
        case "compaction":
            yield from recap(body.get("summary"), time, ids)
        case "branch_summary" | "custom_message" | "custom" | "hookMessage":
            text = body.get("summary") or result_text(content)
            yield from said("system", "context", text, time, ids)


def _prompt(content: Any, time: float | None, ids: dict[str, Any]) -> Iterator[Message]:
    for message in block_messages("user", content, time, ids):
        # A skill that the person names is written out in front of their words.
        is_skill = message.content.startswith("<skill name=")
        for tag, text in split_tags(message.content, ["skill"] if is_skill else []):
            yield from said("user", "context" if tag else message.kind, text, time, ids)


SOURCE = Source(
    name="pi",
    label="pi",
    roots=_roots,
    layouts=(Layout(("*/*.jsonl", "*.jsonl"), _read, recognises=_is_header),),
    version=2,
)
