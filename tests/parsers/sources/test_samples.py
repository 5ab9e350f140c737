"""Files that the real programs wrote, and what their users saw."""

import json
import shutil

import pytest

from tests.parsers.sources.made.files import found, said


@pytest.fixture
def read(samples, tmp_path):
    def read(name, folder):
        got = found(name, None, roots=[shutil.copytree(samples / folder, tmp_path / "copy")])
        assert not got.problems
        return got

    return read


@pytest.mark.parametrize(
    ("name", "folder", "sessions", "prompts"),
    [
        ("claude_desktop", "claude-code/projects", 5, 11),
        ("claude_desktop", "claude-desktop/local-agent-mode-sessions", 3, 4),
        ("goose", "goose", 5, 7),
        ("codex", "codex", 7, 18),
        ("gemini_cli", "gemini-cli/tmp", 5, 9),
        ("cursor", "cursor/User/globalStorage", 1, 1),
        ("cursor", "cursor/dot-cursor/projects", 1, 1),
        ("opencode", "opencode/sqlite-v1", 1, 1),
        ("cline", "cline/cli/sessions", 1, 5),
        ("cline", "cline/extension/tasks", 1, 1),
        ("cline", "roo/tasks", 1, 1),
        ("copilot", "copilot-cli/session-state", 4, 5),
        ("copilot", "vscode-copilot/User/workspaceStorage", 4, 11),
        ("pi", "pi/sessions", 3, 92),
        ("aider", "aider", 2, 5),
    ],
)
def test_sessions_and_prompts(read, name, folder, sessions, prompts):
    got = read(name, folder)
    typed = [
        each for session in got.sessions for each in said(session) if each[:2] == ("user", "text")
    ]
    assert (len(got.sessions), len(typed)) == (sessions, prompts)


def test_codex_items_say_what_its_events_showed(read, samples):
    sessions = read("codex", "codex").sessions
    for session in sessions:
        for path in samples.glob(f"codex/sessions/2026/0[456]/*/*{session.external_id}.jsonl"):
            payloads = [json.loads(line)["payload"] for line in path.read_bytes().splitlines()]
            shown = [
                p["message"].strip()
                for p in payloads
                if p.get("type") in ("user_message", "agent_message")
            ]
            assert [m.content for m in session.messages if m.kind == "text"] == shown
