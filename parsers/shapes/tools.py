"""Tool calls and results, written the same way whichever agent made them."""

import re
from typing import Any

from parsers.records import Message
from parsers.shapes.json_text import json_or_text

_PATH_ARGUMENTS = frozenset(
    {"file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file", "targetFile"}
    | {"relativeWorkspacePath", "relative_workspace_path", "file", "filename"}
)
_EDITING = re.compile(r"edit(?!or)|write|replace|create|patch|insert|diff|delete", re.IGNORECASE)
_PATCHED_FILE = re.compile(
    r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.MULTILINE
)
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
_MAX_DEPTH = 50


def tool_call(
    name: Any, arguments: Any, call_id: Any, timestamp: float | None, metadata: dict[str, Any]
) -> Message:
    """A call as its name and `argument: value` lines, noting the files it reads or edits."""
    name = str(name or "tool")
    arguments = json_or_text(arguments)
    content = f"{name} {plain_text(arguments)}".rstrip()
    metadata = {**metadata, "tool_name": name}
    if call_id:
        metadata["tool_use_id"] = str(call_id)
    if "*** Begin Patch" in content:
        metadata["edits"] = list(dict.fromkeys(_PATCHED_FILE.findall(content)))
    elif isinstance(arguments, dict) and (keys := arguments.keys() & _PATH_ARGUMENTS):
        paths = sorted({path for key in keys if isinstance(path := arguments[key], str) and path})
        # Editors with one tool for everything name the action in `command`.
        if paths:
            edits = _EDITING.search(f"{arguments.get('command') or name}"[:200])
            metadata["edits" if edits else "reads"] = paths
    return Message("assistant", "tool_call", content, timestamp, metadata)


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
    return _TERMINAL_CODE.sub("", output) if "\x1b" in output else output


def plain_text(value: Any, depth: int = 0) -> str:
    """A JSON value without JSON's escapes, which would glue `\\n` to the next word."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if depth > _MAX_DEPTH:
        return repr(value)
    if isinstance(value, dict):
        return "\n".join([f"{key}: {plain_text(item, depth + 1)}" for key, item in value.items()])
    if isinstance(value, list):
        return "\n".join([plain_text(item, depth + 1) for item in value])
    return str(value).lower()
