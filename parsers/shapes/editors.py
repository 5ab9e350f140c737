"""Where editors of the VS Code family keep their data, and how they name files."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from parsers.contract import Home
from parsers.shapes.json_text import as_dict, as_text
from parsers.shapes.sidecars import sidecar_json

# Each editor's folder, and the one that its server has on a remote machine or in WSL.
_EDITORS = {
    "Code": ".vscode-server",
    "Code - Insiders": ".vscode-server-insiders",
    "VSCodium": ".vscodium-server",
    "Cursor": ".cursor-server",
    "Windsurf": ".windsurf-server",
}
_URI = re.compile(r"([a-z][a-z+.-]+)://([^/]*)(.*)", re.DOTALL)


def user_folder(home: Home, editor: str) -> Path:
    return Path(home.env.get("VSCODE_APPDATA") or home.app_config, editor, "User")


def user_folders(home: Home) -> list[Path]:
    """VS Code's, and those of the other editors that are installed."""
    usual, *others = (user_folder(home, editor) for editor in _EDITORS)
    others += [home.path / server / "data" / "User" for server in _EDITORS.values()]
    if home.env.get("VSCODE_PORTABLE"):
        others.append(home.folder("VSCODE_PORTABLE") / "user-data" / "User")
    return [usual, *filter(os.path.isdir, others)]


def uri_path(uri: Any) -> str:
    """The path in a URI, which is either spelled out or an object of its parts."""
    if isinstance(uri, dict):
        host = as_text(uri.get("authority")) if uri.get("scheme") == "file" else ""
        path = as_text(uri.get("path") or uri.get("fsPath"))
    elif spelled := _URI.fullmatch(as_text(uri)):
        host, path = spelled[2] if spelled[1] == "file" else "", unquote(spelled[3])
    else:
        return as_text(uri)
    if host:
        return f"//{host}{path}".replace("/", "\\")
    return path[1:].replace("/", "\\") if re.match(r"/[A-Za-z]:", path) else path


def workspace_folder(storage: Path) -> str | None:
    """The project that a folder in `workspaceStorage` belongs to."""
    record = as_dict(sidecar_json(storage / "workspace.json"))
    # A workspace of several folders is named by its file.
    beside_file = as_text(record.get("workspace")).rpartition("/")[0]
    return uri_path(record.get("folder") or beside_file) or None
