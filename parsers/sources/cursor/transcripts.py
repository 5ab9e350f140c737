"""Reads Cursor's agent transcripts, which time only prompts, and in JSONL have no results."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC
from itertools import pairwise
from pathlib import Path
from typing import Any

from parsers.contract import Unit
from parsers.problems import newer_format
from parsers.records import Message, Parsed, Session
from parsers.shapes.anthropic import block_messages
from parsers.shapes.json_text import as_dict, as_text
from parsers.shapes.messages import said, with_images
from parsers.shapes.pieces import in_pieces
from parsers.shapes.prompts import image_count
from parsers.shapes.shell import resume_command
from parsers.shapes.tags import split_tags
from parsers.shapes.times import parse_time
from parsers.shapes.tools import argument_lines, tool_call, tool_result

_SPEAKER = re.compile(r"^(user|assistant):[ \t]*$", re.MULTILINE)
_MARKER = re.compile(r"^\[(Thinking|Tool call|Tool result)\]", re.MULTILINE)
_BLOCK_END = re.compile(r"\n\n(?=\S)")
_ARGUMENT = re.compile(r"^  (\w+): ?", re.MULTILINE)
_REDACTED = re.compile(r"^\[REDACTED\]$|\[REDACTED\]\Z", re.MULTILINE)
_TIMESTAMP = re.compile(
    r"<timestamp>([^<(]{1,60}?)\s*(?:\((?:UTC|GMT)(?:([+-])(\d\d?)(?::?(\d\d))?)?\)\s*)?</timestamp>"
)
_CHAT_ID = re.compile(r"[0-9a-f-]{36}")
_WORD = re.compile(r"[A-Za-z0-9]+")


def is_line(record: dict[str, Any]) -> bool:
    return record.keys() == {"role", "message"} and as_dict(record["message"]).keys() == {"content"}


def is_text(head: str) -> bool:
    return head.split(maxsplit=2)[:2] == ["user:", "<user_query>"]


@in_pieces
def read_lines(unit: Unit) -> Iterator[Parsed]:
    messages: list[Message] = []
    unknown = set()
    with unit.json_lines() as lines:
        for line in lines:
            if (role := line.get("role")) in ("user", "assistant"):
                content = as_dict(line.get("message")).get("content")
                turn = _as_shown(block_messages(role, content, None, {}))
                images = image_count(content) if role == "user" else 0
                messages += with_images(turn, images, None, {})
            elif line.get("type") != "turn_ended":
                unknown.add(str(role or line.get("type")))
    yield from lines.problems
    if messages:
        yield _session(unit, messages, fidelity=1)
    elif unknown:
        yield newer_format(unit.where, unknown)


@in_pieces
def read_text(unit: Unit) -> Iterator[Parsed]:
    with unit.open() as file:
        text = file.read().decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    _, *pieces = _SPEAKER.split(text)
    messages: list[Message] = []
    for role, body in zip(pieces[::2], pieces[1::2], strict=True):
        messages += _as_shown(
            said("user", "text", body, None, {}) if role == "user" else _reply(body)
        )
    if messages:
        yield _session(unit, messages, fidelity=0)
    elif text.strip():
        yield newer_format(unit.where, ["text"])


def _reply(body: str) -> Iterator[Message]:
    prose, *pieces = _MARKER.split(body)
    yield from said("assistant", "text", prose, None, {})
    for marker, piece in zip(pieces[::2], pieces[1::2], strict=True):
        block, *prose_after = _BLOCK_END.split(piece, maxsplit=1)
        name, _, details = block.strip().partition("\n")
        if marker == "Thinking":
            yield from said("assistant", "thinking", block, None, {})
        elif marker == "Tool call":
            yield tool_call(name, argument_lines(details, _ARGUMENT), None, None, {})
        elif details.strip():
            yield tool_result(details.strip(), None, None, {"tool_name": name})
        yield from said("assistant", "text", "".join(prose_after), None, {})


def _as_shown(messages: Iterable[Message]) -> Iterator[Message]:
    for message in messages:
        if message.kind != "text":
            yield message
        elif message.role == "assistant":
            yield from said("assistant", "text", _REDACTED.sub("", message.content), None, {})
        else:
            yield from _prompt(message.content)


def _prompt(text: str) -> Iterator[Message]:
    time = None
    if stamp := _TIMESTAMP.search(text.partition("<user_query>")[0]):
        time, text = _time(stamp), text[: stamp.start()] + text[stamp.end() :]
    pieces = list(split_tags(text, ["user_query"]))
    is_wrapped = any(tag for tag, _ in pieces)
    for tag, words in pieces:
        yield from said("user", "context" if is_wrapped and not tag else "text", words, time, {})


def _time(stamp: re.Match[str]) -> float | None:
    """`Sunday, Jul 26, 2026, 1:06 PM (UTC+5:30)`. A general parser reads that offset backwards."""
    if "(" not in stamp[0]:
        return parse_time(stamp[1], zone=None)
    offset = int(stamp[3] or 0) * 3600 + int(stamp[4] or 0) * 60
    clock = parse_time(stamp[1], zone=UTC)
    return clock and (clock + offset if stamp[2] == "-" else clock - offset)


def _project(transcript: Path) -> Path | None:
    """`<data>/projects/<slug>`, if the transcript lies in its usual place."""
    return next((f.parent for f in transcript.parents[:3] if f.name == "agent-transcripts"), None)


def _cli_stores(transcript: Path) -> list[Path]:
    project = _project(transcript)
    workspaces = project.parent.parent.glob("chats/*") if project else ()
    return [store for folder in workspaces if (store := folder / transcript.stem).is_dir()]


def _session(unit: Unit, messages: list[Message], fidelity: int) -> Session:
    path, project = unit.path, _project(unit.path)
    # Only its place or its name holds the id. A renamed copy is named by what it says.
    own_id = path.stem if project or _CHAT_ID.fullmatch(path.stem) else ""
    folder = _working_dir(project.name, messages) if project else None
    is_subagent = path.parent.name == "subagents"
    # Only the CLI's own chats can be resumed.
    resume = resume_command("cursor-agent", "--resume", own_id, folder=folder)
    # A prompt's time stands for all that follows it.
    for earlier, message in pairwise(messages):
        message.timestamp = message.timestamp or earlier.timestamp
    return Session(
        source="cursor",
        external_id=own_id,
        working_dir=folder,
        parent_id=f"cursor_{path.parent.parent.name}" if is_subagent else None,
        resume=resume if _cli_stores(path) else None,
        messages=messages,
        fidelity=fidelity,
    )


def _working_dir(slug: str, messages: list[Message]) -> str | None:
    """The slug has lost the path's punctuation, which a file that the chat touched still has."""
    words = _WORD.findall(slug.lower())
    for message in messages if words else ():
        for path in (*message.metadata.get("reads", ()), *message.metadata.get("edits", ())):
            found = list(_WORD.finditer(as_text(path)))[: len(words)]
            if [word[0].lower() for word in found] == words:
                end = found[-1].end()
                if path[end : end + 1] in ("", "/", "\\"):
                    return str(path[:end])
    if len(words) < 2:
        return None
    drive, _, rest = slug.partition("-")
    return (
        f"{drive}:\\" + rest.replace("-", "\\") if len(drive) == 1 else "/" + slug.replace("-", "/")
    )
