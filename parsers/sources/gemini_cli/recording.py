"""Reads a recording, saved whole or as a log, and finds the project that it belongs to."""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path

from parsers.contract import Unit
from parsers.problems import newer_format
from parsers.records import Message, Parsed, Session
from parsers.shapes.json_text import Record, as_dict, as_text
from parsers.shapes.messages import Tally, has_conversation, undone
from parsers.shapes.pieces import in_pieces
from parsers.shapes.shell import resume_command
from parsers.shapes.sidecars import sidecar_json, sidecar_text
from parsers.shapes.times import parse_time
from parsers.sources.gemini_cli.messages import NOTICES, read_record
from parsers.sources.gemini_cli.replay import Replay


def chats_folder(recording: Path) -> Path | None:
    return next((folder for folder in recording.parents[:2] if folder.name == "chats"), None)


def project_files(recording: Path) -> list[Path]:
    """The project's own marker; where there is none, the list of all projects too."""
    if (chats := chats_folder(recording)) is None:
        return []
    marker = chats.parent / ".project_root"
    return [marker] if marker.exists() else [marker, chats.parent.parent.parent / "projects.json"]


def _working_dir(recording: Path, project_hash: str) -> str | None:
    match project_files(recording):
        case [marker]:
            return sidecar_text(marker).strip() or None
        case [marker, listing]:
            for folder, name in as_dict(as_dict(sidecar_json(listing)).get("projects")).items():
                if (
                    name == marker.parent.name
                    or sha256(folder.encode()).hexdigest() == project_hash
                ):
                    return folder
    return None


@in_pieces
def read_log(unit: Unit) -> Iterator[Parsed]:
    with unit.json_lines() as lines:
        yield from _session(unit.path, lines)
    yield from lines.problems


@in_pieces
def read_whole(unit: Unit) -> Iterator[Parsed]:
    # Resuming an old recording copies it into a log, which goes on from there.
    if unit.opener or not unit.path.with_suffix(".jsonl").is_file():
        yield from _session(unit.path, [as_dict(unit.json())])


def _session(path: Path, lines: Iterable[Record]) -> Iterator[Parsed]:
    replay, tally = Replay(), Tally()
    for line in lines:
        replay.take(line)
    header = replay.header
    messages: list[Message] = []
    for own_id, record in replay.finish():
        turn = read_record(own_id, record, own_id in replay.injected, tally)
        messages += undone(turn) if own_id in replay.rewound else turn
    if not has_conversation(messages):
        unknown = replay.types - {"user", "gemini", *NOTICES}
        if unknown or "type" in header or (header and "sessionId" not in header):
            yield newer_format(path, unknown or [header.get("type")])
        return
    own_id = as_text(header.get("sessionId")) or path.stem
    folder = _working_dir(path, as_text(header.get("projectHash")))
    parent = f"gemini_cli_{path.parent.name}" if path.parent.parent.name == "chats" else ""
    is_subagent = bool(parent) or header.get("kind") == "subagent"
    yield Session(
        source="gemini_cli",
        external_id=own_id,
        title=as_text(header.get("summary")) or None,
        working_dir=folder,
        created_at=parse_time(header.get("startTime")),
        parent_id=parent if is_subagent else None,
        resume=None if is_subagent else resume_command("gemini", "--resume", own_id, folder=folder),
        messages=messages,
        metadata=tally.totals(),
    )


def is_header(record: Record) -> bool:
    return {"sessionId", "projectHash"} <= record.keys()
