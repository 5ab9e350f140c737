"""How to run this server and its peers, each in a home of its own, and to search through MCP."""

import argparse
import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from benchmarks.measuring import Cost, cost_of
from benchmarks.scratch import scratch
from tests.support.product import COMMAND, Server

TRANSCRIPTS = ".claude/projects"
_QUIET = {"DO_NOT_TRACK": "1", "AGENTSVIEW_TELEMETRY_ENABLED": "0", "HF_HUB_OFFLINE": "1"}
_JSON_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|[\\nrt])")


def _letters(text: str) -> str:
    """Without what programs add to a quotation: marks around the match, and JSON's escapes."""
    unescaped = _JSON_ESCAPE.sub(lambda found: json.loads(f'"{found[0]}"'), text)
    return re.sub(r"</?mark>|[\W_]", "", unescaped).lower()


@dataclass
class Reply:
    text: str
    structure: dict[str, Any]
    is_error: bool
    milliseconds: float

    @property
    def characters(self) -> int:
        """A client shows its model the text or the structure."""
        structure = json.dumps(self.structure, ensure_ascii=False, separators=(",", ":"))
        return max(len(self.text), len(structure))

    def quotes(self, passage: str) -> bool:
        return bool(wanted := _letters(passage)) and wanted in _letters(self.text)


def call(server: Server, tool: str, **arguments: object) -> Reply:
    started = time.perf_counter()
    reply = server.reply(tool, **arguments)
    milliseconds = (time.perf_counter() - started) * 1000
    text = "\n".join(block.get("text", "") for block in reply["content"])
    return Reply(text, reply.get("structuredContent") or {}, reply.get("isError"), milliseconds)


@dataclass
class Program:
    """`indexer` is the name of a second executable, where the server does not index."""

    name: str
    index_arguments: list[str]
    serve_arguments: list[str]
    search_tool: str
    listing_tool: str | None = None
    search_options: dict[str, object] = field(default_factory=dict)
    indexer: str | None = None
    stop_arguments: list[str] | None = None
    executable: Path = Path(COMMAND)
    # Ours, to search by meaning.
    model: Path | None = None

    @property
    def is_ours(self) -> bool:
        return self.search_tool == OURS.search_tool

    @contextmanager
    def home_with(self, history: Path) -> Iterator[Path]:
        """Peers write into their home, so each program gets a copy of the transcripts."""
        with scratch() as (home, _):
            os.environ.update(_QUIET, CHAT_HISTORY_DIR=str(home / "data"))
            shutil.copytree(history / TRANSCRIPTS, home / TRANSCRIPTS)
            try:
                yield home
            finally:
                if self.stop_arguments:
                    subprocess.run([self.executable, *self.stop_arguments], capture_output=True)

    def index(self) -> Cost:
        if self.model:
            cost_of("semantic", "on", "--model", self.model)
        indexer = self.executable.with_name(self.indexer or self.executable.name)
        return cost_of(*self.index_arguments, executable=indexer)

    def serve(self) -> Server:
        return Server(command=[self.executable, *self.serve_arguments])

    def search(self, server: Server, **arguments: object) -> Reply:
        return call(server, self.search_tool, **arguments, **self.search_options)


OURS = Program("chat-history-mcp", ["index"], ["serve"], "chat_history_search", "list_sessions")
_PEERS = (
    Program("everychat", ["sync"], ["mcp"], "search_chats", "recent_chats"),
    Program(
        "claude-archive",
        ["reindex", "--source", "claude_code"],
        [],
        "search_chats",
        "list_recent_chats",
        indexer="claude-archive-index",
    ),
    Program(
        "agentsview",
        ["sync"],
        ["mcp"],
        "search_sessions",
        "list_sessions",
        {"include_active": True},
        stop_arguments=["daemon", "stop"],
    ),
    Program("deja-vu", ["index"], ["mcp"], "recall"),
)


def by_meaning(model: str) -> Program:
    """`model` is a folder, so nothing is fetched."""
    return replace(OURS, name="by meaning too", model=Path(model).absolute())


def add_peers(parser: argparse.ArgumentParser) -> None:
    known = {each.name: each for each in _PEERS}

    def peer(text: str) -> Program:
        name, _, path = text.partition("=")
        if name not in known or not Path(path).is_file():
            raise ValueError(text)
        return replace(known[name], executable=Path(path).absolute())

    parser.add_argument(
        "peers",
        nargs="*",
        type=peer,
        metavar="NAME=PATH",
        help=f"a peer and its server's executable: {', '.join(known)}. Install each in an "
        "environment of its own. Some look for updates, so run without a network if that matters",
    )
