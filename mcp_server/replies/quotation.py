"""Recalled words, fenced off and labelled so that they cannot pose as the reply."""

import re

from xxhash import xxh32_hexdigest

from index.api.quoting import QUOTED_HISTORY
from index.api.results import BriefSession, MessageInfo, SessionInfo

# A model reads a tag in any letter case, and with spaces in it.
_FENCE = re.compile(r"(?i)[<＜]\s*/?\s*history")
# How a reply heads a message: `[#2 user]`, `## #2 user` and `#2 user:`.
_HEADING = re.compile(r"(?i)#(?=\s{0,9}\d{1,12}\s{1,9}(?:user|assistant|system|tool))")


def shown_name(session: SessionInfo | BriefSession) -> str:
    return session.name or "(Untitled)"


def quoted(lines: list[str]) -> str:
    """The fence is one that the text does not hold, so nothing recalled can pose as the reply."""
    text = "\n".join(lines)
    fence = "history"
    if _FENCE.search(text):
        fence += f"-{xxh32_hexdigest(text.encode())}"
    return f"{QUOTED_HISTORY}\n<{fence}>\n{text}\n</{fence}>"


def inert(recalled: str) -> str:
    """With a backslash before whatever could pass for the heading of another message."""
    return _HEADING.sub(r"\\#", recalled) if "#" in recalled else recalled


def speaker(role: str, kind: str) -> str:
    return role if kind == "text" else kind if kind.startswith("tool") else f"{role} {kind}"


def summary_line(session: SessionInfo | BriefSession, source: str, *more: str) -> str:
    parts = (
        session.id,
        shown_name(session),
        source,
        f"{session.updated_at[:16]}Z",
        session.working_dir,
        *more,
        session.parent_id and f"subagent of {session.parent_id}",
        session.archived and "archived",
    )
    line = " | ".join([part for part in parts if isinstance(part, str) and part])
    return inert(" ".join(line.splitlines()))


def message_heading(message: MessageInfo, time: str | None) -> str:
    parts = [f"#{message.index}", speaker(message.role, message.kind)]
    if message.metadata.get("is_error"):
        parts.append("error")
    elif message.failed:
        parts.append("failed")
    if time:
        parts.append(time)
    if message.length is not None:
        parts.append(f"part from {message.offset} of length {message.length}")
    return f"[{' '.join(parts)}]"
