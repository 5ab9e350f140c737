"""Where Cline and Roo keep their tasks, and what the files beside a task say about it."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from parsers.contract import Home, Layout, Source, Unit
from parsers.reading import newer_format
from parsers.records import Message, Parsed, Session, present
from parsers.shapes.editors import user_folders
from parsers.shapes.json_text import as_dict, as_list, as_text, json_or_text
from parsers.shapes.messages import Tally, token_sum
from parsers.shapes.shell import resume_command
from parsers.shapes.sidecars import sidecar_json, sidecar_text, stamp
from parsers.shapes.times import parse_time
from parsers.sources.cline.turns import Record, read_turns

_ROO = "rooveterinaryinc.roo-cline"
# Settings are JSON with comments, of which one string is needed.
_ROO_STORAGE = re.compile(
    r'^[^/\n]{0,200}"roo-cline\.customStoragePath"\s*:\s*("(?:[^"\\\n]|\\.)+")', re.MULTILINE
)
_WORKING_DIR = re.compile(
    r"^# Current (?:Working|Workspace) Directory \((.+)\) Files", re.MULTILINE
)


def _roots(home: Home) -> Iterator[Path]:
    data = Path(home.env.get("CLINE_DATA_DIR") or home.folder("CLINE_DIR", ".cline") / "data")
    yield Path(home.env.get("CLINE_SESSION_DATA_DIR") or data / "sessions")
    yield data / "tasks"
    for folder in user_folders(home):
        for extension in ("saoudrizwan.claude-dev", _ROO):
            yield folder / "globalStorage" / extension / "tasks"
        settings = (folder / "settings.json").resolve()
        if moved := _ROO_STORAGE.search(sidecar_text(settings)):
            yield from (
                Path(as_text(path), "tasks") for path in as_list(json_or_text(f"[{moved[1]}]"))
            )


def _task_sidecars(history: Path) -> list[Path]:
    # Cline's list changes with every task, but this task's entry only with its screen messages.
    return [history.with_name("history_item.json"), history.with_name("ui_messages.json")]


@lru_cache(maxsize=2)
def _listed_tasks(listing: Path, _: object) -> dict[str, Record]:
    return {str(task.get("id")): task for task in map(as_dict, as_list(sidecar_json(listing)))}


def _read_task(unit: Unit) -> Iterator[Parsed]:
    task, tally = unit.path.parent, Tally()
    turns = unit.json()
    messages = list(read_turns(as_list(turns), tally))
    if not messages:
        yield from _no_messages(unit, turns)
        return
    roo_item = as_dict(sidecar_json(task / "history_item.json"))
    listing = task.parent.parent / "state" / "taskHistory.json"
    item = roo_item or _listed_tasks(listing, stamp(listing)).get(task.name, {})
    parent = as_text(item.get("parentTaskId"))
    folder = as_text(item.get("workspace") or item.get("cwdOnTaskInitialization"))
    tokens = present(input=token_sum(item.get("tokensIn")), output=token_sum(item.get("tokensOut")))
    yield Session(
        source="cline",
        # A file that was copied out of its task's folder is named by what it says.
        external_id=task.name if task.parent.name == "tasks" or item or not unit.opener else "",
        working_dir=folder or _stated_working_dir(messages),
        # Older tasks are named for the millisecond at which they began.
        created_at=parse_time(task.name) if re.fullmatch(r"\d{13}", task.name) else None,
        updated_at=parse_time(item.get("ts")),
        parent_id=f"cline_{parent}" if parent else None,
        messages=messages,
        metadata=tally.totals()
        | present(
            model=tally.model or as_text(item.get("modelId")),
            tokens=tokens,
            entrypoint="roo" if roo_item or _ROO in task.parts else "extension",
        ),
    )


def _stated_working_dir(messages: list[Message]) -> str | None:
    found = (
        _WORKING_DIR.search(message.content) for message in messages if message.kind == "context"
    )
    return next((match[1] for match in found if match), None)


def _no_messages(unit: Unit, turns: Any) -> Iterator[Parsed]:
    if turns != []:
        yield newer_format(
            unit.path, (as_dict(turn).get("type") for turn in as_list(turns) or [turns])
        )


def _manifest(messages: Path) -> list[Path]:
    return [messages.with_name(f"{messages.name.removesuffix('.messages.json')}.json")]


def _read_cli_session(unit: Unit) -> Iterator[Parsed]:
    record, tally = as_dict(unit.json()), Tally()
    messages = list(read_turns(as_list(record.get("messages")), tally))
    if not messages:
        yield from _no_messages(unit, record.get("messages"))
        return
    (manifest_path,) = _manifest(unit.path)
    manifest = as_dict(sidecar_json(manifest_path))
    own_id = as_text(record.get("sessionId")) or manifest_path.stem
    folder, parent = as_text(manifest.get("cwd")), None
    if record.get("agent") in ("subagent", "teammate"):
        # Its file lies in the folder of the session that began it, and may carry that one's id.
        lead = unit.path.parent.name
        own_id, parent = f"{lead}_{manifest_path.stem}", f"cline_{lead}"
        folder = folder or as_text(
            as_dict(sidecar_json(unit.path.with_name(f"{lead}.json"))).get("cwd")
        )
    yield Session(
        source="cline",
        external_id=own_id,
        title=as_text(as_dict(manifest.get("metadata")).get("title")) or None,
        working_dir=folder or None,
        parent_id=parent,
        resume=None if parent else resume_command("cline", "--id", own_id, folder=folder),
        messages=messages,
        metadata={"model": as_text(manifest.get("model")), **tally.totals(), "entrypoint": "cli"},
    )


def _is_task_opening(record: Record) -> bool:
    """A task's first message, alone or in its bare list. Any API log may start with `<task>`."""
    first = (
        next(iter(as_list(record["messages"])), None) if record.keys() == {"messages"} else record
    )
    texts = (
        as_text(as_dict(block).get("text")) for block in as_list(as_dict(first).get("content"))
    )
    return any(
        text.startswith("<environment_details>")
        or (text.startswith("<task>\n") and text.endswith("\n</task>"))
        for text in texts
    )


def _label(metadata: Mapping[str, Any]) -> str:
    return "Roo Code" if metadata.get("entrypoint") == "roo" else "Cline"


SOURCE = Source(
    name="cline",
    label="Cline",
    roots=_roots,
    layouts=(
        Layout(
            ("*/api_conversation_history.json",),
            _read_task,
            sidecars=_task_sidecars,
            recognises=_is_task_opening,
        ),
        Layout(
            patterns=("*/*.messages.json",),
            read=_read_cli_session,
            sidecars=_manifest,
            recognises=lambda record: (
                {"version", "sessionId", "agent", "messages"} <= record.keys()
            ),
        ),
    ),
    aliases=("roo",),
    label_of=_label,
)
