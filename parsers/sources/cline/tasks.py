"""Reads a task of the Cline or Roo extension, with what the files beside it say."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from parsers.contract import Unit
from parsers.records import Message, Parsed, Session, present
from parsers.shapes.json_text import Record, as_dict, as_list, as_text
from parsers.shapes.messages import Tally, token_sum
from parsers.shapes.pieces import in_pieces, set_aside
from parsers.shapes.sidecars import sidecar_json, stamp
from parsers.shapes.times import parse_time
from parsers.sources.cline.turns import read_turns, unknown_turns

ROO = "rooveterinaryinc.roo-cline"
_WORKING_DIR = re.compile(
    r"^# Current (?:Working|Workspace) Directory \((.+)\) Files", re.MULTILINE
)


def sidecars(history: Path) -> list[Path]:
    # Cline's list changes with every task, but this task's entry only with its screen messages.
    return [history.with_name("history_item.json"), history.with_name("ui_messages.json")]


@lru_cache(maxsize=2)
def _listed_tasks(listing: Path, _: object) -> dict[str, Record]:
    return {str(task.get("id")): task for task in map(as_dict, as_list(sidecar_json(listing)))}


@in_pieces
def read(unit: Unit) -> Iterator[Parsed]:
    task, tally = unit.path.parent, Tally()
    messages = list(set_aside(read_turns(unit.lazy_json("messages"), tally)))
    if not messages:
        yield from unknown_turns(unit.where, unit.json())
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
            entrypoint="roo" if roo_item or ROO in task.parts else "extension",
        ),
    )


def _stated_working_dir(messages: list[Message]) -> str | None:
    found = (
        _WORKING_DIR.search(message.content) for message in messages if message.kind == "context"
    )
    return next((match[1] for match in found if match), None)


def is_opening(record: Record) -> bool:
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
