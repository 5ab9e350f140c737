"""Where Cline and Roo keep their tasks and sessions."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from parsers.contract import Home, Layout, Source
from parsers.shapes.editors import user_folders
from parsers.shapes.json_text import as_list, as_text, json_or_text
from parsers.shapes.sidecars import sidecar_text
from parsers.sources.cline import cli, tasks

# Settings are JSON with comments, of which one string is needed.
_ROO_STORAGE = re.compile(
    r'^[^/\n]{0,200}"roo-cline\.customStoragePath"\s*:\s*("(?:[^"\\\n]|\\.)+")', re.MULTILINE
)


def _roots(home: Home) -> Iterator[Path]:
    data = Path(home.env.get("CLINE_DATA_DIR") or home.folder("CLINE_DIR", ".cline") / "data")
    yield Path(home.env.get("CLINE_SESSION_DATA_DIR") or data / "sessions")
    yield data / "tasks"
    for folder in user_folders(home):
        for extension in ("saoudrizwan.claude-dev", tasks.ROO):
            yield folder / "globalStorage" / extension / "tasks"
        settings = (folder / "settings.json").resolve()
        if moved := _ROO_STORAGE.search(sidecar_text(settings)):
            yield from (
                Path(as_text(path), "tasks") for path in as_list(json_or_text(f"[{moved[1]}]"))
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
            tasks.read,
            sidecars=tasks.sidecars,
            recognises=tasks.is_opening,
        ),
        Layout(
            ("*/*.messages.json",), cli.read, sidecars=cli.manifest_file, recognises=cli.is_session
        ),
    ),
    aliases=("roo",),
    label_of=_label,
)
