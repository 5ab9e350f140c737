"""Which files of a folder or an archive are worth opening."""

import io
import os
import re
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from parsers.discovery import is_inside
from parsers.problems import unreadable
from parsers.records import Problem

_SUFFIXES = frozenset(
    {".json", ".jsonl", ".ndjson", ".txt", ".text", ".log", ".md", ".markdown", ".html"}
    | {".csv", ".tsv", ".zip", ".gz", ".zst", ".db", ".sqlite", ".sqlite3", ".vscdb"}
)
SKIPPED_FOLDERS = frozenset({"__MACOSX", ".git", "node_modules", ".venv", "site-packages"})
# What exports hold beside their chats: account details, uploads, and pages about them.
_COMPANIONS = (
    r"\._.*|files_.*\.zip|(index|report|archive_browser)\.html|(users?|user_settings|ads|sora"
    r"|message_feedback|model_comparisons|(shared|sectioned)_conversations|export_manifest|shopping"
    r"|conversation_asset_file_names|library_files|group_chats|codex|login_history"
    r"|prod-mc-auth-mgmt-api|prod-mc-billing)\.json"
)


def folder_files(root: Path) -> Iterator[Path | Problem]:
    """The files below `root` that could hold conversations. Links are not followed."""
    pending = [root]
    while pending:
        folder = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            yield unreadable(str(folder), error)
            continue
        has_list = has_chat_list(entry.name for entry in entries)
        for entry in entries:
            if entry.name in SKIPPED_FOLDERS:
                continue
            path = Path(entry.path)
            if _is_link(entry):
                # A link within the folder leads to files that the walk finds anyway.
                is_wanted = _has_known_ending(entry.name) or not path.suffix
                if is_wanted and not is_inside(path, root):
                    yield Problem(entry.path, "is a link out of the folder; import its target")
            elif entry.is_dir():
                pending.append(path)
            elif entry.is_file() and is_worth_reading(
                entry.name, has_list, partial(io.FileIO, path)
            ):
                yield path


def _is_link(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32":  # To Python, a junction is no symbolic link.
        tag = entry.stat(follow_symlinks=False).st_reparse_tag
        return tag in (stat.IO_REPARSE_TAG_MOUNT_POINT, stat.IO_REPARSE_TAG_SYMLINK)
    return entry.is_symlink()


def has_chat_list(names: Iterable[str]) -> bool:
    """Whether one of them is, by its name, an export's list of chats."""
    return any(re.fullmatch(r"conversations(-\d+)?\.json", name.lower()) for name in names)


def is_worth_reading(name: str, beside_chat_list: bool, opener: Callable[[], IO[bytes]]) -> bool:
    # ChatGPT's page repeats its list.
    if name.lower() == "chat.html":
        return not beside_chat_list
    if name.startswith(".") or re.search(r"\.[A-Za-z]\w{0,9}$", name):
        return _has_known_ending(name)
    # Google AI Studio names a chat's file by its title alone.
    try:
        with opener() as file:
            return re.search(rb'"(runSettings|chunkedPrompt)"', file.read(100)) is not None
    except Exception:  # Decompressors each have their own, and nothing says that this is a chat.
        return False


def _has_known_ending(name: str) -> bool:
    return Path(name).suffix.lower() in _SUFFIXES and not re.fullmatch(_COMPANIONS, name.lower())
