"""Claude Code's `/export`, or a copy of its terminal: prompts after `>`, replies after a dot."""

import re
from collections.abc import Iterator

from parsers.exports.transcript.markers import Marker
from parsers.records import Message, Role
from parsers.shapes.tools import tool_result

_SIGNS: dict[str, Role] = {">": "user", "❯": "user", "⏺": "assistant", "●": "assistant"}


def screen_markers(lines: list[str]) -> list[Marker]:
    """Whatever goes on from the line above is indented, so a sign in the margin is a marker."""
    markers = [
        Marker(number, 2, _SIGNS[line[0]], line[0])
        for number, line in enumerate(lines)
        if line[1:2] in (" ", "\xa0") and line[0] in _SIGNS
    ]
    return markers if len({marker.role for marker in markers}) == 2 else []


def screen_messages(role: Role, lines: list[str]) -> Iterator[Message]:
    text = "\n".join(line.removeprefix("  ") for line in lines)
    said, *results = (piece.strip() for piece in re.split(r"(?m)^ {0,4}⎿", text))
    call = re.match(r"([\w:.-]+(?: [\w.-]+){0,3}?)(?: \(MCP\))?\(", said)
    if role == "assistant" and call and (results or (said.endswith(")") and " " not in call[1])):
        yield Message(role, "tool_call", said, None, {"tool_name": call[1]})
    else:
        is_command = role == "user" and re.fullmatch(r"/[\w:-]+", said)
        yield Message(role, "context" if is_command else "text", said, None, {})
    for result in results:
        yield tool_result(re.sub(r"(?m)^ {1,3}", "", result), None, None, {})


def banner_folder(banner: str) -> str | None:
    found = re.search(r"(?m)(?:cwd: |[▘▝] +)((?:~|/|[A-Z]:\\)[^│\n]{0,300})", banner)
    return found[1].strip() if found else None
