"""Each client that can be set up: where its configuration is, and what an entry looks like."""

import os
import re
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from index.api.errors import BadRequest
from index.api.hints import PROGRAM
from mcp_server.clients import claude_desktop, hooks
from parsers.contract import Home
from parsers.shapes.editors import user_folder
from parsers.shapes.sidecars import settings_text

# Short, since clients put it before each tool's name and limit the whole to 60 characters.
ENTRY_NAME = "chat-history"


@dataclass(frozen=True)
class Client:
    name: str
    label: str
    config: Callable[[Home], Path]
    # What the person does before the client sees a change.
    restart: str
    program: str | None = None
    section: str = "mcpServers"
    command_key: str = "command"
    env_key: str = "env"
    # What else a new entry holds.
    defaults: Mapping[str, Any] = field(default_factory=dict)
    is_command_a_list: bool = False
    allows_trailing_commas: bool = False
    hook: hooks.Hook | None = None
    # No hook reaches its model, but it starts a server in each project and reads what that says.
    reads_brief_in_instructions: bool = False
    # Where it could not start a program.
    denied_folders: Callable[[Home], list[Path]] = lambda _: []
    would_overwrite: Callable[[Home], bool] = lambda _: False

    @property
    def can_recall(self) -> bool:
        return bool(self.hook or self.reads_brief_in_instructions)

    def start(self, command: str, options: list[Any]) -> dict[str, Any]:
        if self.is_command_a_list:
            return {self.command_key: [command, *options]}
        return {self.command_key: command, "args": options}

    def is_found(self, home: Home) -> bool:
        config = self.config(home)
        has_own_folder = config.parent != home.path and os.path.isdir(config.parent)  # noqa: PTH112 - never raises
        is_on_path = self.program and shutil.which(self.program, path=home.env.get("PATH", ""))
        return bool(has_own_folder or os.path.exists(config) or is_on_path)  # noqa: PTH110 - never raises


def _in_use(*places: Path) -> Path:
    """Of several files that a client reads: one with our entry, one that exists, or the last."""
    ours = (place for place in places if PROGRAM in settings_text(place))
    there = (place for place in places if os.path.exists(place))  # noqa: PTH110 - never raises
    return next(chain(ours, there), places[-1])


def _goose(home: Home) -> Path:
    if (root := Path(home.env.get("GOOSE_PATH_ROOT", ""))).is_absolute():
        return root / "config" / "config.yaml"
    if home.platform == "win32":
        return home.app_config / "Block" / "goose" / "config" / "config.yaml"
    return home.folder("XDG_CONFIG_HOME", ".config") / "goose" / "config.yaml"


def _opencode(home: Home) -> Path:
    folder = home.folder("XDG_CONFIG_HOME", ".config") / "opencode"
    return _in_use(folder / "opencode.jsonc", folder / "opencode.json")


def _vscode(home: Home) -> Path:
    portable = home.folder("VSCODE_PORTABLE") / "user-data" / "User"
    folder = portable if home.env.get("VSCODE_PORTABLE") else user_folder(home, "Code")
    return folder / "mcp.json"


def _cline(home: Home) -> Path:
    """The command and the extension share a file. Older extensions have one of their own."""
    if home.env.get("CLINE_MCP_SETTINGS_PATH"):
        return home.folder("CLINE_MCP_SETTINGS_PATH")
    data = home.folder("CLINE_DIR", ".cline") / "data"
    data = home.folder("CLINE_DATA_DIR") if home.env.get("CLINE_DATA_DIR") else data
    extension = user_folder(home, "Code") / "globalStorage" / "saoudrizwan.claude-dev"
    shared, own = (folder / "settings" / "cline_mcp_settings.json" for folder in (data, extension))
    return _in_use(shared, own, shared)


def _zed(home: Home) -> Path:
    if home.platform == "darwin":
        return home.path / ".config" / "zed" / "settings.json"
    return home.app_config / ("Zed" if home.platform == "win32" else "zed") / "settings.json"


def _windsurf(home: Home) -> Path:
    """It has become Devin Desktop, which keeps the file elsewhere."""
    is_windows = home.platform == "win32"
    devin = (home.app_config if is_windows else home.folder("XDG_CONFIG_HOME", ".config")) / "devin"
    older = home.path / ".codeium" / "windsurf" / "mcp_config.json"
    newer = devin / "mcp_config.json"
    return newer if os.path.isdir(devin) else older  # noqa: PTH112 - never raises


CLIENTS = {
    client.name: client
    for client in (
        Client(
            "claude-desktop",
            "Claude Desktop",
            claude_desktop.config,
            "Open Claude Desktop. If it is open, quit it fully first, not only its window.",
            denied_folders=claude_desktop.denied_folders,
            would_overwrite=claude_desktop.is_running,
        ),
        Client(
            "goose",
            "goose",
            _goose,
            "Start a new goose session.",
            program="goose",
            section="extensions",
            command_key="cmd",
            env_key="envs",
            defaults={
                "enabled": True,
                "type": "stdio",
                "name": ENTRY_NAME,
                "description": "Search and read past conversations with any AI agent",
                "timeout": 300,
            },
            reads_brief_in_instructions=True,
        ),
        Client(
            "claude-code",
            "Claude Code",
            lambda home: home.folder("CLAUDE_CONFIG_DIR") / ".claude.json",
            "Start a new Claude Code session.",
            program="claude",
            defaults={"type": "stdio"},
            hook=hooks.CLAUDE_CODE,
        ),
        Client(
            "codex",
            "Codex",
            lambda home: home.folder("CODEX_HOME", ".codex") / "config.toml",
            "Start a new Codex session.",
            program="codex",
            section="mcp_servers",
            hook=hooks.CODEX,
        ),
        Client(
            "cursor",
            "Cursor",
            lambda home: home.path / ".cursor" / "mcp.json",
            "Restart Cursor.",
            program="cursor",
            hook=hooks.CURSOR,
        ),
        Client(
            "gemini",
            "Gemini CLI",
            hooks.GEMINI.file,
            "Start a new Gemini CLI session, in a folder that it trusts.",
            program="gemini",
            hook=hooks.GEMINI,
        ),
        Client(
            "opencode",
            "OpenCode",
            _opencode,
            "Restart OpenCode.",
            program="opencode",
            section="mcp",
            env_key="environment",
            defaults={"type": "local"},
            is_command_a_list=True,
            allows_trailing_commas=True,
            reads_brief_in_instructions=True,
        ),
        Client(
            "vscode",
            "VS Code",
            _vscode,
            f"In VS Code, run MCP: List Servers, and start {ENTRY_NAME}.",
            program="code",
            section="servers",
            defaults={"type": "stdio"},
            allows_trailing_commas=True,
        ),
        Client(
            "copilot",
            "Copilot CLI",
            lambda home: home.folder("COPILOT_HOME", ".copilot") / "mcp-config.json",
            "Start a new Copilot CLI session.",
            program="copilot",
            defaults={"type": "local", "tools": ["*"]},
            hook=hooks.COPILOT,
        ),
        Client(
            "cline",
            "Cline",
            _cline,
            "Start a new Cline task.",
            program="cline",
            # Without it, Cline soon gives up on a server that starts on a busy machine.
            defaults={"timeout": 60},
        ),
        Client(
            "zed",
            "Zed",
            _zed,
            "Start a new thread in Zed's agent panel.",
            program="zed",
            section="context_servers",
            allows_trailing_commas=True,
        ),
        Client("windsurf", "Windsurf", _windsurf, "Restart Windsurf.", program="windsurf"),
    )
}

_OTHER_NAMES = {"vs-code": "vscode", "devin": "windsurf", "devin-desktop": "windsurf"}


def client_named(name: str) -> Client:
    wanted = re.sub(r"[\s_]+", "-", name.strip().lower()).removesuffix("-cli")
    wanted = _OTHER_NAMES.get(wanted, wanted)
    if wanted not in CLIENTS:
        raise BadRequest(f"Unknown client {name[:60]!r}. Use one of: {', '.join(CLIENTS)}")
    return CLIENTS[wanted]
