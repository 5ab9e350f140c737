"""Reads Zed's database, in which a thread is one row of compressed JSON."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from parsers.contract import Home, Layout, Source, Unit
from parsers.problems import newer_format
from parsers.records import Parsed, Session, present
from parsers.shapes.json_lines import MAX_LINE_BYTES
from parsers.shapes.json_text import Record, as_dict, as_list, as_text, each_record, load_lazily
from parsers.shapes.messages import has_conversation, token_sum
from parsers.shapes.pieces import in_pieces, set_aside
from parsers.shapes.sqlite import read_only
from parsers.shapes.times import parse_time
from parsers.shapes.whereabouts import Whereabouts
from parsers.sources.zed.messages import read_message

_PLACEHOLDER_TITLES = ("", "New Thread", "New Agent Thread")


def _roots(home: Home) -> Iterator[Path]:
    if home.platform == "darwin":
        yield home.app_config / "Zed" / "threads"
    elif home.platform == "win32":
        yield home.folder("LOCALAPPDATA", "AppData", "Local") / "Zed" / "threads"
    else:
        yield home.xdg_data / "zed" / "threads"
        yield from home.path.glob(".var/app/dev.zed.Zed*/data/zed/threads")


def _fingerprints(path: Path) -> dict[str, str]:
    with read_only(path) as database:
        rows = database.execute(
            "SELECT id, summary, updated_at, data_type, length(data) FROM threads"
        )
        return {row["id"]: repr(list(row.values())) for row in rows}


def _unpacked(row: Record) -> Any:
    import zstandard

    data = row.pop("data")
    if row["data_type"] == "zstd":
        with zstandard.ZstdDecompressor().stream_reader(data) as stream:
            data = stream.read(MAX_LINE_BYTES)
        if len(data) == MAX_LINE_BYTES:
            raise ValueError(f"larger than the limit of {MAX_LINE_BYTES >> 20} MiB")
    return load_lazily(data if isinstance(data, bytes) else str(data).encode(), "messages")


@in_pieces
def _read(unit: Unit) -> Iterator[Parsed]:
    with read_only(unit.path) as database:
        row = database.execute("SELECT * FROM threads WHERE id = ?", (unit.key,)).fetchone()
    if row is None:
        return
    thread = as_dict(_unpacked(row))
    snapshot = as_dict(thread.get("initial_project_snapshot"))
    worktrees = list(map(as_dict, as_list(snapshot.get("worktree_snapshots"))))
    listed = as_text(row.get("folder_paths")).splitlines()
    folders = listed or [as_text(worktree.get("worktree_path")) for worktree in worktrees]
    folder = next(iter(folders), "")
    git = next(
        (as_dict(w.get("git_state")) for w in worktrees if w.get("worktree_path") == folder), {}
    )
    has_begun = thread.get("messages") != []
    entries = each_record(thread.pop("messages", None))
    messages = list(set_aside(m for entry in entries for m in read_message(entry, folders)))
    if not has_conversation(messages):
        if has_begun:
            yield newer_format(unit.where, [f"version {thread.get('version')}"])
        return
    where = Whereabouts()
    where.move(folder, as_text(git.get("current_branch")))
    usage, title = as_dict(thread.get("cumulative_token_usage")), as_text(row.get("summary"))
    read = token_sum(*(count for name, count in usage.items() if name.endswith("input_tokens")))
    yield Session(
        source="zed",
        external_id=unit.key,
        title=None if title in _PLACEHOLDER_TITLES else title,
        working_dir=folder or None,
        created_at=parse_time(snapshot.get("timestamp") or row.get("created_at")),
        updated_at=parse_time(row["updated_at"]),
        parent_id=f"zed_{row['parent_id']}" if row.get("parent_id") else None,
        messages=where.marked(messages),
        metadata={
            "model": as_text(as_dict(thread.get("model")).get("model")),
            "tokens": present(input=read, output=token_sum(usage.get("output_tokens"))),
            "branch": where.branch,
            "repository_url": as_text(git.get("remote_url")),
        },
    )


SOURCE = Source(
    name="zed",
    label="Zed",
    roots=_roots,
    layouts=(
        Layout(("threads.db",), _read, sessions=_fingerprints, tables=frozenset({"threads"})),
    ),
)
