"""Where Gemini CLI keeps its recordings."""

from collections.abc import Iterator
from pathlib import Path

from parsers.contract import Home, Layout, Source
from parsers.sources.gemini_cli import recording


def _roots(home: Home) -> Iterator[Path]:
    yield home.folder("GEMINI_CLI_HOME") / ".gemini" / "tmp"


SOURCE = Source(
    name="gemini_cli",
    label="Gemini CLI",
    roots=_roots,
    layouts=(
        Layout(
            patterns=("*/chats/*.json", "*/chats/*/*.json"),
            read=recording.read_whole,
            sidecars=recording.project_files,
            recognises=lambda record: recording.is_header(record) and "messages" in record,
        ),
        Layout(
            patterns=("*/chats/*.jsonl", "*/chats/*/*.jsonl"),
            read=recording.read_log,
            sidecars=recording.project_files,
            recognises=recording.is_header,
        ),
    ),
)
