"""The parts of a Gemini API message, as Gemini CLI and its fork Qwen Code record them."""

import re
from typing import Any

from parsers.records import Message
from parsers.shapes.json_text import Record, as_dict, as_text
from parsers.shapes.messages import said, with_images
from parsers.shapes.tools import plain_text

_INJECTED = (
    "<session_context>",
    "<hook_context>",
    "System: Please continue.",
    "<system-reminder>",
    "<qwen:user-prompt-submit-context>",
)
_FILES_HEADING = "--- Content from referenced files ---"
_EXIT_CODE = re.compile(r"^Exit Code: (.*)$", re.MULTILINE)


def parts_of(content: Any) -> list[Record]:
    parts = content if isinstance(content, list) else [content]
    return [{"text": part} if isinstance(part, str) else as_dict(part) for part in parts]


def text_of(content: Any) -> str:
    return "".join(
        as_text(p.get("text")) for p in parts_of(content) if not p.get("thought")
    ).strip()


def prompt_messages(content: Any, shown: Any, time: float | None, ids: Record) -> list[Message]:
    """`shown` is what was typed, where that is not what the model was sent."""
    parts = [piece for part in parts_of(content) for piece in _apart_from_hook(part)]
    injected: list[Record] = []
    sent: list[Record] = []
    for part in parts:
        is_injected = as_text(part.get("text")).lstrip().startswith(_INJECTED)
        (injected if is_injected else sent).append(part)
    prompt, _, files = text_of(sent).partition(_FILES_HEADING)
    typed = text_of(shown) or prompt.strip()
    # What a custom command expanded to.
    expanded = prompt if prompt.strip() != typed else ""
    messages = said("user", "text", typed, time, ids)
    messages += said("user", "attachment", files.removesuffix("--- End of content ---"), time, ids)
    messages += said("user", "context", f"{text_of(injected)}\n{expanded}", time, ids)
    media = (as_dict(part.get("inlineData") or part.get("fileData")) for part in parts)
    images = sum([as_text(each.get("mimeType")).startswith("image/") for each in media])
    return with_images(messages, images, time, ids)


def _apart_from_hook(part: Record) -> list[Record]:
    """With `--prompt`, a session-start hook's output and the prompt are one text."""
    hook, end, prompt = as_text(part.get("text")).partition("</hook_context>")
    is_joined = prompt and hook.startswith("<hook_context>")
    return [{"text": hook + end}, {"text": prompt}] if is_joined else [part]


def response_text(function_response: Record) -> str:
    response = as_dict(function_response.get("response"))
    return plain_text(response.get("output", response.get("error", response)))


def has_failed_command(tool: Any, output: str) -> bool:
    """The shell tool's call may succeed whatever its command does. The code follows the output."""
    codes = _EXIT_CODE.findall(output[-500:]) if tool == "run_shell_command" else []
    return bool(codes) and codes[-1] not in ("0", "(none)")
