"""How a client starts this server. It has another PATH, folder and environment than a shell."""

import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from index.api.errors import HistoryError
from index.api.hints import PROGRAM, own_scripts, shell_line
from index.config.data_folder import DATA_VARIABLE, DataFolder
from parsers.contract import Home
from parsers.sources.registry import SOURCES


@dataclass(frozen=True)
class Launch:
    command: str
    env: dict[str, str]

    @classmethod
    def current(cls, home: Home, denied_folders: Sequence[Path] = ()) -> "Launch":
        env = {name: home.env[name] for name in _variables_that_move_history(home)}
        if home.env.get(DATA_VARIABLE):
            env[DATA_VARIABLE] = str(DataFolder.default().path)
        return cls(_lasting_command(home, denied_folders), env)


def _lasting_command(home: Home, denied_folders: Sequence[Path]) -> str:
    """Links are kept: one in ~/.local/bin outlives an upgrade, and its target may not."""
    on_path = (shutil.which(PROGRAM, path=folder) for folder in os.get_exec_path(home.env))
    cause = "a temporary environment, such as uvx makes, which a client could not start later"
    denied = {folder.resolve() for folder in denied_folders}
    for script in filter(None, (*own_scripts(), *on_path)):
        if around := denied.intersection(Path(script).resolve().parents):
            cause = f"{around.pop()}, where macOS does not let this client start a program"
        elif not _is_temporary(Path(script)):
            return os.path.abspath(script)  # noqa: PTH100 - `resolve` would follow links
    raise HistoryError(
        f"{PROGRAM} is running from {cause}. Install it with "
        f"`{shell_line('uv', 'tool', 'install', _origin())}` or with pipx, then run this again."
    )


def _is_temporary(script: Path) -> bool:
    """uv and pipx tag their caches. uv tags each environment too, so that level is skipped."""
    return any((folder / "CACHEDIR.TAG").is_file() for folder in script.resolve().parents[2:])


def _origin() -> str:
    """What the running copy was installed from."""
    # Slow to load, and the session hook uses this module too.
    from importlib import metadata
    from urllib.request import url2pathname

    try:
        record = json.loads(metadata.distribution(PROGRAM).read_text("direct_url.json") or "")
    except (metadata.PackageNotFoundError, ValueError):
        return "PATH-TO-THE-PROJECT"
    url = urlsplit(record["url"])
    if "vcs_info" in record:
        return f"{record['vcs_info']['vcs']}+{record['url']}"
    return url2pathname(url.path) if url.scheme == "file" else str(record["url"])


def _variables_that_move_history(home: Home) -> list[str]:
    """Such as CODEX_HOME: without it, the server would look elsewhere than this command does."""

    def roots(env: dict[str, str]) -> list[Path]:
        return [root for each in SOURCES.values() for root in each.roots(replace(home, env=env))]

    usual = roots({})
    return sorted(name for name, value in home.env.items() if roots({name: value}) != usual)
