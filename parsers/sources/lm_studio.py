"""LM Studio: one JSON file a chat, in which each message has versions."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from parsers.contract import Home, Layout, Source, Unit
from parsers.problems import newer_format
from parsers.records import Message, Parsed, Role, Session
from parsers.shapes.anthropic import result_text
from parsers.shapes.json_text import Record, as_dict, as_list, as_text, each_record, json_or_text
from parsers.shapes.messages import Tally, has_conversation, said, with_images
from parsers.shapes.openai import part_messages
from parsers.shapes.pieces import in_pieces, set_aside
from parsers.shapes.sidecars import settings_text
from parsers.shapes.times import parse_time
from parsers.shapes.tools import tool_call, tool_result
from parsers.shapes.tree import Node, tree_messages

_ENDING = ".conversation.json"
_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant", "system": "system"}
_START, _END = "start", "end"


def _roots(home: Home) -> Iterator[Path]:
    folders = [home.path / ".lmstudio", home.path / ".cache" / "lm-studio"]
    moved = Path(settings_text(home.path / ".lmstudio-home-pointer").strip())
    if moved.is_absolute() and moved not in folders:
        folders.append(moved)
    return (folder / "conversations" for folder in folders)


def _is_chat(record: Record) -> bool:
    first = as_dict(next(iter(as_list(record.get("messages"))), None))
    return "createdAt" in record and "versions" in first


@in_pieces
def _read(unit: Unit) -> Iterator[Parsed]:
    chat, tally = as_dict(unit.lazy_json("messages")), Tally()
    created_at = parse_time(chat.get("createdAt"))
    # A chat's file is named for the millisecond at which it began.
    own_id = unit.path.name.removesuffix(_ENDING)
    if unit.opener and not own_id.isdigit():
        own_id = str(chat.get("createdAt") or "")
    has_begun = chat.get("messages") != []
    messages = said("system", "context", chat.get("systemPrompt"), None, {})
    nodes = _nodes(each_record(chat.pop("messages", None)), own_id, tally)
    messages += tree_messages(set_aside(nodes), _END)
    if not has_conversation(messages):
        if has_begun:
            yield newer_format(unit.where, ["unknown"])
        return
    # Only replies have times. A prompt was sent just before the reply that follows it.
    following = None
    for message in reversed(messages):
        if message.kind != "alternate":
            following = message.timestamp = message.timestamp or following
    title, latest = as_text(chat.get("name")), ("userLastMessagedAt", "assistantLastMessagedAt")
    yield Session(
        source="lm_studio",
        external_id=own_id,
        title=title if title not in ("", "Untitled") else None,
        created_at=created_at,
        updated_at=max(parse_time(chat.get(key)) or 0 for key in latest) or created_at,
        messages=messages,
        metadata=tally.totals()
        | {"model": as_text(as_dict(chat.get("lastUsedModel")).get("identifier")) or tally.model},
    )


def _nodes(entries: Iterator[Record], chat: str, tally: Tally) -> Iterator[Node]:
    """Each version as a child of the version that is shown before it."""
    shown = _START
    yield Node(_START, None, None, [])
    repeats: Counter[str] = Counter()
    for entry in entries:
        versions = []
        for version in map(as_dict, as_list(entry.get("versions"))):
            messages = list(_messages(version, tally))
            first_step = as_dict(next(iter(as_list(version.get("steps"))), None))
            # A prompt has no id, and its place changes when an earlier one is deleted.
            words = "".join([chat, *(message.content for message in messages[:1])])
            own_id = as_text(first_step.get("stepIdentifier")) or xxh3_64_hexdigest(words.encode())
            repeats[own_id] += 1
            own_id += f"/{repeats[own_id]}"
            for message in messages:
                message.metadata["id"] = own_id
            versions.append(Node(own_id, shown, None, messages))
        if versions:
            selected = entry.get("currentlySelected") or 0
            shown = versions[int(selected) if selected in range(len(versions)) else -1].id
            yield from versions
    yield Node(_END, shown, None, [])


def _messages(version: Record, tally: Tally) -> Iterator[Message]:
    role = _ROLES.get(as_text(version.get("role")))
    steps = list(map(as_dict, as_list(version.get("steps")))) or [version]
    failed = {step.get("callId") for step in steps if _has_failed(step)}
    for step in steps if role else ():
        stamp = as_text(step.get("stepIdentifier")).partition("-")[0]
        time, metadata = parse_time(stamp) if len(stamp) == 13 else None, {}
        if role == "assistant":
            generation = as_dict(step.get("genInfo"))
            counts = as_dict(generation.get("stats"))
            metadata = tally.reply(
                generation.get("identifier")
                or as_dict(version.get("senderInfo")).get("senderName"),
                counts.get("promptTokensCount"),
                counts.get("predictedTokensCount"),
            )
        yield from _step(role or "user", step, failed, time, metadata)


def _has_failed(step: Record) -> bool:
    status = as_dict(as_dict(step.get("statusState")).get("status")).get("type")
    return type(step.get("callId")) is int and status in ("toolCallFailed", "toolCallDenied")


def _step(
    role: Role, step: Record, failed: set[object], time: float | None, metadata: Record
) -> list[Message]:
    content = step.get("content")
    parts = list(map(as_dict, as_list(content))) or [{"type": "text", "text": content}]
    messages: list[Message] = []
    for is_text, run in groupby(parts, key=lambda part: part.get("type") == "text"):
        if not is_text:
            messages += [m for part in run for m in _other_part(part, failed, time, metadata)]
            continue
        # A reply is kept as the fragments in which it arrived, its chat template's marks too.
        text = "".join(as_text(part.get("text")) for part in run if not part.get("isStructural"))
        if as_dict(step.get("style")).get("type") == "thinking":
            messages += said(role, "thinking", text, time, metadata)
        else:
            messages += part_messages(role, text, time, metadata)
    images = sum([part.get("fileType") == "image" for part in parts]) if role == "user" else 0
    return with_images(messages, images, time, metadata)


def _other_part(
    part: Record, failed: set[object], time: float | None, metadata: Record
) -> Iterator[Message]:
    request = as_dict(part.get("toolCallRequest")) or part
    number = part.get("callId")
    call_id = part.get("toolCallId") or request.get("id") or str(number or "")
    if part.get("type") == "toolCallRequest":
        arguments = request.get("parameters") or request.get("arguments")
        yield tool_call(request.get("name"), arguments, call_id, time, metadata)
    elif part.get("type") == "toolCallResult":
        output = result_text(json_or_text(part.get("content")))
        yield tool_result(output, call_id, time, {}, type(number) is int and number in failed)
    elif part.get("type") == "file" and part.get("fileType") != "image":
        yield from said(
            "user", "attachment", part.get("name") or part.get("fileIdentifier"), time, {}
        )


SOURCE = Source(
    name="lm_studio",
    label="LM Studio",
    roots=_roots,
    layouts=(Layout((f"**/*{_ENDING}",), _read, recognises=_is_chat),),
    aliases=("lmstudio",),
)
