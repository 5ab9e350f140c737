"""Reads a session of Cline's CLI: its messages, and the manifest beside them."""

from collections.abc import Iterator
from pathlib import Path

from parsers.contract import Unit
from parsers.records import Parsed, Session
from parsers.shapes.json_text import Record, as_dict, as_text
from parsers.shapes.messages import Tally
from parsers.shapes.pieces import in_pieces, set_aside
from parsers.shapes.shell import resume_command
from parsers.shapes.sidecars import sidecar_json
from parsers.shapes.whereabouts import Whereabouts
from parsers.sources.cline.turns import read_turns, unknown_turns


def is_session(record: Record) -> bool:
    return {"version", "sessionId", "agent", "messages"} <= record.keys()


def manifest_file(messages: Path) -> list[Path]:
    return [messages.with_name(f"{messages.name.removesuffix('.messages.json')}.json")]


@in_pieces
def read(unit: Unit) -> Iterator[Parsed]:
    record, tally = as_dict(unit.lazy_json("messages")), Tally()
    messages = list(set_aside(read_turns(record.pop("messages", None), tally)))
    if not messages:
        yield from unknown_turns(unit.where, as_dict(unit.json()).get("messages"))
        return
    (manifest_path,) = manifest_file(unit.path)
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
    details = as_dict(manifest.get("metadata"))
    git, where = as_dict(details.get("git")), Whereabouts()
    where.move(folder, as_text(git.get("branch")))
    yield Session(
        source="cline",
        external_id=own_id,
        title=as_text(details.get("title")) or None,
        working_dir=folder or None,
        parent_id=parent,
        resume=None if parent else resume_command("cline", "--id", own_id, folder=folder),
        messages=where.marked(messages),
        metadata={
            "model": as_text(manifest.get("model")),
            **tally.totals(),
            "entrypoint": "cli",
            "branch": where.branch,
            "repository_url": as_text(git.get("url")),
        },
    )
