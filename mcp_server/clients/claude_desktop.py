"""What is particular to Claude Desktop: its packaged form, and when a set-up would not last."""

import os
import subprocess
from pathlib import Path

from parsers.contract import Home

_IS_RUNNING = {
    "darwin": ["pgrep", "-x", "Claude"],
    # Claude Code's program has the same name.
    "win32": [
        *("powershell", "-NoProfile", "-Command"),
        "(Get-Process claude).Path -match 'WindowsApps|AnthropicClaude' | Where-Object { $_ }",
    ],
}


def config(home: Home) -> Path:
    folder = home.app_config / "Claude"
    if home.platform == "win32":
        # The packaged app reads a private copy of AppData.
        packages = home.folder("LOCALAPPDATA", "AppData", "Local") / "Packages"
        if package := min(packages.glob("Claude_*"), default=None):
            private = package / "LocalCache" / "Roaming" / "Claude"
            folder = private if private.is_dir() or not folder.is_dir() else folder
    return folder / "claude_desktop_config.json"


def is_running(home: Home) -> bool:
    """It then holds its configuration in memory, and writes that over a change."""
    try:
        if command := _IS_RUNNING.get(home.platform):
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=20
            )
            return bool(done.stdout.strip())
        # Electron's lock is a link to HOST-PID, which a crash leaves behind.
        holder = config(home).with_name("SingletonLock").readlink()
        os.kill(int(holder.name.rpartition("-")[2]), 0)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return False
    return True


def denied_folders(home: Home) -> list[Path]:
    """macOS does not let the servers that it starts read these."""
    names = ("Desktop", "Documents", "Downloads") if home.platform == "darwin" else ()
    return [home.path / name for name in names]
