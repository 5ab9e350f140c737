"""Tool calls and results, written the same way whichever agent made them."""

import re
from functools import lru_cache
from typing import Any

from parsers.records import Message
from parsers.shapes.json_text import json_or_text

_PATH_ARGUMENTS = frozenset(
    {"file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file", "targetFile"}
    | {"relativeWorkspacePath", "relative_workspace_path", "file", "filename"}
    | {"filepath"}
)
# A tool that takes several files lists them, or an object for each.
_LIST_ARGUMENTS = _PATH_ARGUMENTS | {"files", "paths", "file_paths", "replacements"}
_EDITING = re.compile(r"edit(?!or)|write|replace|create|patch|insert|diff|delete", re.IGNORECASE)
_PATCHED_FILE = re.compile(
    r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.MULTILINE
)
_TERMINAL_CODE = re.compile(rb"\x1b\[[0-9;?]{0,40}[A-Za-z]")
_MAX_DEPTH = 50


def tool_call(
    name: Any, arguments: Any, call_id: Any, timestamp: float | None, metadata: dict[str, Any]
) -> Message:
    """A call as its name and `argument: value` lines, noting the files it reads or edits."""
    name = str(name or "tool")
    if not isinstance(arguments, dict):
        arguments = json_or_text(arguments)
    content = f"{name} {plain_text(arguments)}".rstrip()
    metadata = {**metadata, "tool_name": name}
    if call_id:
        metadata["tool_use_id"] = str(call_id)
    if "*** Begin Patch" in content:
        metadata["edits"] = patched_files(content)
    elif isinstance(arguments, dict) and (paths := _paths(arguments)):
        # Editors with one tool for everything name the action in `command`.
        action = f"{arguments.get('command') or name}"[:200]
        metadata["edits" if _is_editing(action) else "reads"] = paths
    return Message("assistant", "tool_call", content, timestamp, metadata)


@lru_cache(maxsize=256)
def _is_editing(action: str) -> bool:
    return bool(_EDITING.search(action))


def patched_files(patch: str) -> list[str]:
    return list(dict.fromkeys(_PATCHED_FILE.findall(patch)))


def _paths(arguments: dict[str, Any]) -> list[str]:
    paths = []
    for name, value in arguments.items():
        if name in _PATH_ARGUMENTS and value and isinstance(value, str):
            paths.append(value)
        elif name in _LIST_ARGUMENTS and isinstance(value, list):
            for item in value:
                paths += _paths(item if isinstance(item, dict) else {"path": item})
    return list(dict.fromkeys(paths)) if len(paths) > 1 else paths


def argument_lines(text: str, name: re.Pattern[str]) -> dict[str, str] | str:
    """A call's arguments from text in which `name` starts each; else the text as it is."""
    _, *pairs = name.split(text)
    return dict(zip(pairs[::2], map(str.strip, pairs[1::2]), strict=True)) or text.strip()


def tool_result(
    content: str,
    call_id: Any,
    timestamp: float | None,
    metadata: dict[str, Any],
    is_error: Any = False,
) -> Message:
    metadata = dict(metadata)
    if call_id:
        metadata["tool_use_id"] = str(call_id)
    if is_error:
        metadata["is_error"] = True
    return Message("tool", "tool_result", without_colours(content), timestamp, metadata)


def without_colours(output: str) -> str:
    """A terminal's codes would be glued to the words that they colour."""
    if "\x1b" not in output:
        return output
    # As bytes, since one emoji makes each copy of a string four times as large.
    plain = _TERMINAL_CODE.sub(b"", output.encode(errors="surrogatepass"))
    return plain.decode(errors="surrogatepass")


def plain_text(value: Any, depth: int = 0) -> str:
    """A JSON value without JSON's escapes, which would glue `\\n` to the next word."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if depth > _MAX_DEPTH:
        return repr(value)
    if isinstance(value, dict):
        return "\n".join(
            [
                f"{key}: {item if type(item) is str else plain_text(item, depth + 1)}"
                for key, item in value.items()
            ]
        )
    if isinstance(value, list):
        return "\n".join([plain_text(item, depth + 1) for item in value])
    return str(value).lower()
