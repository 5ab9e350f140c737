"""Turns a session's `resume` back into words to run, or an address to open.

A backup can say anything there, so no shell sees it, and only the agents' own commands are run.
"""

import re
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from index.api.errors import HistoryError
from index.api.hints import command_line
from index.api.results import SessionInfo
from parsers.shapes.shell import resume_command

# What comes before the session's id.
KNOWN_COMMANDS = (
    "claude --resume",
    "cline --id",
    "codex resume",
    "copilot --resume",
    "cursor-agent --resume",
    "gemini --resume",
    "goose session --resume --session-id",
    "kilo -s",
    "kimi --session",
    "llm chat --cid",
    "opencode -s",
    "pi --session",
    "qwen --resume",
)
_POWERSHELL_WORD = re.compile(r"'((?:[^']|'')*+)'|([^\s;]+|;)")
_DOUBLED_QUOTE = re.compile("(['\u2018-\u201b])\\1")
# Windows starts npm's programs through cmd.exe, which would act on these.
_ACTIVE_IN_CMD = re.compile(r'["%!^&|<>()\r\n]')
_ADDRESS = re.compile(r"https://[\w.-]+/[\w./%-]*", re.ASCII)


class ResumeCommand(NamedTuple):
    words: list[str]
    folder: str | None


def way_back(session: SessionInfo) -> ResumeCommand | str:
    read_it = f"Read it with `{command_line('show', session.id)}`."
    if not session.resume:
        raise HistoryError(f"{session.app} has no command that reopens this session. {read_it}")
    if _ADDRESS.fullmatch(session.resume):
        return session.resume
    if session.archived:
        raise HistoryError(f"{session.app} no longer has this session. {read_it}")
    for words in _readings(session.resume):
        folder = words[1] if len(words) > 3 and words[0] == "cd" else None
        words = words[3:] if folder else words
        is_known = " ".join(words[:-1]) in KNOWN_COMMANDS and " " not in "".join(words[:-1])
        if is_known and resume_command(*words, folder=folder) == session.resume:
            if sys.platform == "win32" and _ACTIVE_IN_CMD.search(words[-1]):
                break
            # goose finds its sessions from anywhere, but works where it is started.
            usual = session.working_dir
            return ResumeCommand(
                words, folder or (usual if usual and Path(usual).is_dir() else None)
            )
    raise HistoryError(f"The stored command is not one that reopens a session. {read_it}")


def _readings(command: str) -> list[list[str]]:
    """Its words to PowerShell, and to a POSIX shell."""
    pairs = _POWERSHELL_WORD.findall(command)
    powershell = [bare or _DOUBLED_QUOTE.sub(r"\1", quoted) for quoted, bare in pairs]
    try:
        return [powershell, shlex.split(command)]
    except ValueError:
        return [powershell]
