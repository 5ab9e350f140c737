"""Reads a response item as the person saw it, without what Codex wraps around it."""

import re
from collections.abc import Iterator

from parsers.records import Message, present
from parsers.shapes.anthropic import result_text
from parsers.shapes.json_text import Record, as_dict, as_list, as_text, json_or_text
from parsers.shapes.messages import said, with_images
from parsers.shapes.openai import item_messages
from parsers.shapes.prompts import answered
from parsers.shapes.tags import split_tags
from parsers.shapes.tools import patched_files, tool_result
from parsers.sources.codex.imported import with_tool_traffic

_INJECTED = re.compile(
    r"# AGENTS\.md instructions|Warning: (?:apply_patch was requested|The maximum number of)"
    r"|<(?:environment_context|user_instructions|turn_aborted|user_action|skill|hook_prompt"
    r"|subagent_notification|goal_context|codex_internal_context|recommended_plugins"
    r"|realtime_delegation)[ >]"
)
_IMAGE_FRAME = re.compile(r"<image(?: name=.*)?>|</image>")
_EDITOR_CONTEXT = (
    "# Context from my IDE setup",
    "# Files mentioned by the user",
    "# In app browser",
)
_REQUEST_HEADING = re.compile(r"^#+ My request(?: for Codex)?:", re.MULTILINE)
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_SCRIPTED_FAILURE = re.compile(r'"exit_code": ?-?[1-9]')
_REFUSALS = (
    "Script failed",
    "exec_command failed",
    "apply_patch verification failed",
    "failed to parse function arguments",
    "aborted by user",
)
_CIPHERTEXT = re.compile(r"\b\w{1,40}: gAAAAA[\w=-]{40,}+$\n?", re.MULTILINE)
_ENVELOPE = re.compile(r"Message Type: (\w+)\n(?:[\w ]+: .*\n){0,8}Payload:")


def read_item(item: Record, time: float | None, model: str) -> list[Message]:
    ids = present(id=as_text(item.get("id")))
    if item.get("type") == "agent_message":
        return agent_message(item, time)
    if item.get("role") == "user":
        parts = map(as_dict, as_list(item.get("content")))
        images = sum([part.get("type") == "input_image" for part in parts])
        return with_images(_prompt(item, time, ids), images, time, ids)
    if item.get("role") in ("developer", "system"):
        return []
    messages: list[Message] = []
    for message in item_messages(item, time, ids):
        if message.kind == "tool_result":
            messages += _result(message)
            continue
        if model:
            message.metadata["model"] = model
        if message.kind == "tool_call":
            messages.append(_call(message))
        elif message.content.startswith('{"author":') and "recipient" in (
            envelope := as_dict(json_or_text(message.content))
        ):
            messages += agent_message(envelope, time)
        else:
            messages += with_tool_traffic(message)
    return messages


def agent_message(item: Record, time: float | None) -> list[Message]:
    """What an agent is told from above is its prompt, and what it hears back is a result."""
    text, ids = result_text(item.get("content")).strip(), present(id=as_text(item.get("id")))
    is_task = as_text(item.get("recipient")).startswith(f"{item.get('author')}/")
    if envelope := _ENVELOPE.match(text):
        text, is_task = text[envelope.end() :].strip(), is_task or envelope[1] == "NEW_TASK"
    if not text or text.startswith("gAAAAA"):
        return []
    if is_task:
        return said("user", "text", text, time, ids)
    return [tool_result(text, None, time, {**ids, "tool_name": "agent_message"})]


def _prompt(item: Record, time: float | None, ids: Record) -> Iterator[Message]:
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
                    yield tool_result(body, None, time, ids, _has_failed(body))
        elif text.startswith(_EDITOR_CONTEXT) and (heading := _REQUEST_HEADING.search(text)):
            yield from said("user", "context", text[: heading.start()], time, ids)
            yield from said("user", "text", text[heading.end() :], time, ids)
        elif not is_typed and ("." in origins.get(number, "") or _INJECTED.match(text)):
            yield from said("user", "context", text, time, ids)
        else:
            yield from said("user", "text", text, time, ids)


def _call(call: Message) -> Message:
    if "gAAAAA" in call.content:
        call.content = _CIPHERTEXT.sub("", call.content).rstrip()
    if call.metadata.get("edits") == []:
        # A patch that a script applies is a string literal in it.
        call.content = re.sub(r'\\([n"\\])', lambda c: c[1].replace("n", "\n"), call.content)
        call.metadata["edits"] = patched_files(call.content)
    return call


def _result(result: Message) -> list[Message]:
    fields = as_dict(json_or_text(result.content))
    if fields.keys() == {"output", "metadata"} and isinstance(fields["output"], str):
        result.content = fields["output"]
        failed = as_dict(fields["metadata"]).get("exit_code")
    else:
        failed = _has_failed(result.content)
    if failed:
        result.metadata["is_error"] = True
    if fields.keys() != {"answers"}:
        return [result]
    replies = [as_dict(each).get("answers") for each in as_dict(fields["answers"]).values()]
    return [result, *answered(replies, result.timestamp, result.metadata)]


def _has_failed(output: str) -> bool:
    if output.startswith("Script completed"):
        return bool(_SCRIPTED_FAILURE.search(output))
    code = _EXIT_CODE.search(output[:300].partition("Output:")[0])
    return bool(int(code[1])) if code else output.startswith(_REFUSALS)
