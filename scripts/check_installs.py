"""Installs the project outside the checkout, from a wheel and from git, and runs a search."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
LINE = {"type": "user", "uuid": "u1", "message": {"role": "user", "content": "the walrus plan"}}


def check(requirement: str, folder: Path) -> None:
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    programs = folder / "venv" / SCRIPTS
    subprocess.run([programs / "pip", "install", "-q", requirement], check=True, cwd=folder)
    transcripts = folder / ".claude" / "projects" / "-work"
    transcripts.mkdir(parents=True)
    # Large enough that workers do the indexing, since they find the package by themselves.
    (transcripts / "found.jsonl").write_text(json.dumps(LINE) + " " * (20 << 20), encoding="utf-8")
    scratch = {
        "HOME": str(folder),
        "USERPROFILE": str(folder),
        "CHAT_HISTORY_DIR": str(folder / "data"),
    }
    scratch["SYSTEMROOT"] = os.environ.get("SYSTEMROOT", "")
    for command in (["search", "walrus"], ["export", "claude_found", "--format", "html"]):
        output = subprocess.check_output(
            [programs / "chat-history-mcp", *command], cwd=folder, env=scratch
        )
        if b"the walrus plan" not in output:
            sys.exit(f"`{command[0]}` failed after installing {requirement}")
    print(f"Installed {requirement} and found the session.")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(
            [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, PROJECT],
            check=True,
        )
        check(str(next(folder.glob("*.whl"))), folder / "wheel")
        check(f"git+{PROJECT.as_uri()}", folder / "git")


if __name__ == "__main__":
    main()
