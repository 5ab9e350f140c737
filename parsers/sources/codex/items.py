"""Reads a response item as the person saw it, without what Codex wraps around it."""

import re
from collections.abc import Iterator
from typing import Any

from parsers.records import Message, present
from parsers.shapes.json_text import as_dict, as_list, as_text, json_or_text
from parsers.shapes.messages import said
from parsers.shapes.openai import item_messages
from parsers.shapes.tags import split_tags
from parsers.shapes.tools import tool_call, tool_result

_INJECTED = re.compile(
    r"# AGENTS\.md instructions|Warning: (?:apply_patch was requested|The maximum number of)"
    r"|<(?:environment_context|user_instructions|turn_aborted|user_action|skill|hook_prompt"
    r"|subagent_notification|goal_context|codex_internal_context|recommended_plugins)[ >]"
)
_IMAGE_FRAME = re.compile(r"<image(?: name=.*)?>|</image>")
_EDITOR_CONTEXT = (
    "# Context from my IDE setup",
    "# Files mentioned by the user",
    "# In app browser",
)
_REQUEST_HEADING = re.compile(r"^#+ My request(?: for Codex)?:", re.MULTILINE)
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)


def read_item(item: dict[str, Any], time: float | None, model: str) -> Iterator[Message]:
    ids = present(id=as_text(item.get("id")))
    if item.get("role") == "user":
        yield from _prompt(item, time, ids)
    elif item.get("role") not in ("developer", "system"):
        for message in item_messages(item, time, ids):
            if message.kind == "tool_result":
                _unwrap_result(message)
            elif model:
                message.metadata["model"] = model
            if message.metadata.get("edits") == []:
                # A patch that a script applies is a string literal in it.
                patch = tool_call(None, message.content.replace("\\n", "\n"), None, None, {})
                message.metadata["edits"] = patch.metadata["edits"]
            yield message


def _prompt(item: dict[str, Any], time: float | None, ids: dict[str, Any]) -> Iterator[Message]:
    # Recent versions say where each part came from.
    notes = as_dict(item.get("internal_chat_message_metadata_passthrough"))
    origins = dict(enumerate(map(as_text, as_list(notes.get("content_item_kinds")))))
    content = item.get("content")
    for number, part in enumerate(as_list(content) or [{"text": content}]):
        text = as_text(as_dict(part).get("text")).strip()
        is_typed = origins.get(number, "").startswith("user.")
        if _IMAGE_FRAME.fullmatch(text):
            continue
        if text.startswith("<user_shell_command>"):
            for tag, body in split_tags(text, ("command", "result")):
                if tag == "command":
                    yield Message("user", "text", f"!{body}", time, dict(ids))
                elif tag:
                    yield tool_result(body, None, time, ids)
        elif text.startswith(_EDITOR_CONTEXT) and (heading := _REQUEST_HEADING.search(text)):
            yield from said("user", "context", text[: heading.start()], time, ids)
            yield from said("user", "text", text[heading.end() :], time, ids)
        elif not is_typed and ("." in origins.get(number, "") or _INJECTED.match(text)):
            yield from said("user", "context", text, time, ids)
        else:
            yield from said("user", "text", text, time, ids)


def _unwrap_result(result: Message) -> None:
    wrapped = as_dict(json_or_text(result.content))
    if wrapped.keys() == {"output", "metadata"} and isinstance(wrapped["output"], str):
        result.content = wrapped["output"]
        failed = as_dict(wrapped["metadata"]).get("exit_code")
    else:
        code = _EXIT_CODE.search(result.content[:300].partition("Output:")[0])
        failed = code and int(code[1])
    if failed:
        result.metadata["is_error"] = True
