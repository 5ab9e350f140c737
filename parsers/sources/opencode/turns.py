"""Reads OpenCode's sessions, whose shapes are much the same in files, 1.x rows and 2.x rows."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum

from parsers.problems import newer_format
from parsers.records import Kind, Message, Parsed, Role, Session, present
from parsers.shapes.anthropic import result_text
from parsers.shapes.json_text import Record, as_dict, as_list, as_text
from parsers.shapes.messages import Tally, said, token_sum, with_images
from parsers.shapes.pieces import set_aside
from parsers.shapes.prompts import answered, recap
from parsers.shapes.shell import resume_command
from parsers.shapes.times import parse_time
from parsers.shapes.tools import tool_call, tool_result
from parsers.shapes.whereabouts import Whereabouts

_PLACEHOLDER_TITLE = re.compile(r"(New|Child) session - \d{4}-[\d:.TZ-]+")
_SILENT_PARTS = frozenset(
    {"step-start", "step-finish", "snapshot", "patch", "retry", "compaction", "file", "agent"}
    | {"text", "reasoning", "subtask"}
)


class Generation(IntEnum):
    """Each upgrade copies the sessions, and leaves the old ones behind."""

    FILES = 0
    V1 = 1
    V2 = 2


def session(
    header: Record,
    turns: Iterable[Record],
    generation: Generation,
    where: str,
    program: str = "opencode",
) -> Iterator[Parsed]:
    """`header` has the database's column names. A turn's parts are its `content`."""
    tally, unknown = Tally(), set[str]()
    folder, place = as_text(header.get("directory")), Whereabouts()
    place.move(folder)

    def read() -> Iterator[Message]:
        nonlocal place
        has_moved = False
        for turn in turns:
            # After a move, the header has the latest folder.
            if (left := _directory(as_dict(turn.get("previous")))) and not has_moved:
                place, has_moved = Whereabouts(left, left), True
            place.move(_directory(turn) or as_text(as_dict(turn.get("path")).get("cwd")))
            yield from place.marked(list(_messages(turn, tally)))
            parts = map(as_dict, as_list(turn.get("content")))
            unknown.update(as_text(part.get("type")) for part in parts)
            if turn.get("role") not in ("user", "assistant"):
                unknown.add(as_text(turn.get("role")))

    messages = list(set_aside(read()))
    if not messages:
        if unknown := unknown - _SILENT_PARTS:
            yield newer_format(where, unknown)
        return
    own_id, title = str(header["id"]), as_text(header.get("title"))
    parent, repository = as_text(header.get("parent_id")), as_text(header.get("worktree"))
    yield Session(
        source=program,
        external_id=own_id,
        title=title if title and not _PLACEHOLDER_TITLE.fullmatch(title) else None,
        working_dir=place.first_folder or None,
        created_at=parse_time(header.get("time_created")),
        parent_id=f"{program}_{parent}" if parent else None,
        resume=resume_command(program, "-s", own_id, folder=folder),
        messages=messages,
        fidelity=int(generation),
        metadata={
            **tally.totals(),
            "forked_from": as_text(header.get("fork_session_id")),
            # Folders that are in no repository share one project, at the root.
            "repository": repository if repository != "/" else "",
        },
    )


def _directory(move: Record) -> str:
    return as_text(as_dict(move.get("location")).get("directory"))


def created(record: Record) -> float | None:
    return parse_time(as_dict(record.get("time")).get("created") or record.get("time_created"))


def _messages(turn: Record, tally: Tally) -> Iterator[Message]:
    time, metadata = created(turn), present(id=as_text(turn.get("id")))
    match turn.get("role"):
        case "user":
            prompt = said("user", "text", turn.get("text"), time, metadata)
            prompt += _parts("user", "text", turn, metadata)
            files = map(as_dict, as_list(turn.get("content")) + as_list(turn.get("files")))
            images = sum([as_text(file.get("mime")).startswith("image/") for file in files])
            yield from with_images(prompt, images, time, metadata)
        case "assistant":
            tokens = as_dict(turn.get("tokens"))
            metadata |= tally.reply(
                turn.get("modelID") or as_dict(turn.get("model")).get("id"),
                token_sum(tokens.get("input"), *as_dict(tokens.get("cache")).values()),
                token_sum(tokens.get("output"), tokens.get("reasoning")),
            )
            is_recap = turn.get("summary") is True
            for message in _parts("assistant", "context" if is_recap else "text", turn, metadata):
                if is_recap and message.kind == "context":
                    message.metadata["recap"] = True
                yield message
        case "shell":
            shell = as_dict(turn.get("shell")) | turn
            yield Message("user", "text", f"!{as_text(shell.get('command'))}", time, dict(metadata))
            output = shell.get("output")
            if (text := as_text(as_dict(output).get("output", output))) or shell.get("exit"):
                yield tool_result(text, None, time, metadata, shell.get("exit"))
        case "compaction":
            yield from recap(turn.get("summary") or turn.get("text"), time, metadata)
        case "synthetic" | "system" | "skill":
            yield from said("system", "context", turn.get("text"), time, metadata)


def _parts(role: Role, kind: Kind, turn: Record, shared: Record) -> Iterator[Message]:
    time = created(turn)
    for part in map(as_dict, as_list(turn.get("content"))):
        metadata = shared
        if part_id := as_text(part.get("id")):
            metadata = shared | {"id": f"{shared.get('id')}/{part_id}"}
        match part.get("type"):
            case "text":
                own_kind: Kind = "context" if part.get("synthetic") else kind
                yield from said(role, own_kind, part.get("text"), time, metadata)
            case "reasoning":
                yield from said(role, "thinking", part.get("text"), time, metadata)
            case "subtask":
                yield from said(role, kind, part.get("prompt"), time, metadata)
            case "file":
                yield from said(role, "attachment", part.get("filename"), time, metadata)
            case "tool":
                yield from _tool(part, time, metadata)


def _tool(part: Record, time: float | None, metadata: Record) -> Iterator[Message]:
    state, call_id = as_dict(part.get("state")), part.get("callID") or part.get("id")
    yield tool_call(
        part.get("tool") or part.get("name"), state.get("input"), call_id, time, metadata
    )
    if state.get("status") in ("completed", "error"):
        error = as_dict(state.get("error")).get("message") or state.get("error")
        text = result_text([state.get("output"), state.get("content"), error])
        ended = parse_time(as_dict(state.get("time")).get("end")) or time
        details, ids = as_dict(state.get("metadata")), present(id=metadata.get("id"))
        failed = state["status"] == "error" or details.get("exit")
        yield tool_result(text, call_id, ended, ids, failed)
        yield from answered(details.get("answers"), ended, ids)
