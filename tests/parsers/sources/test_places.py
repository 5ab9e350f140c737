"""Where each source is looked for, on each platform and under its overrides."""

import pytest

from parsers.contract import Home
from parsers.shapes.editors import uri_path
from parsers.shapes.shell import resume_command
from parsers.sources.registry import SOURCES

MAC, WINDOWS = "Library/Application Support", "AppData/Roaming"
CLINE = "User/globalStorage/saoudrizwan.claude-dev/tasks"


@pytest.mark.parametrize(
    ("name", "platform", "folder"),
    [
        ("claude_desktop", "darwin", f"{MAC}/Claude/local-agent-mode-sessions"),
        ("claude_desktop", "win32", f"{WINDOWS}/Claude/claude-code-sessions"),
        ("goose", "darwin", ".local/share/goose/sessions"),
        ("goose", "win32", f"{WINDOWS}/Block/goose/data/sessions"),
        ("codex", "win32", ".codex/archived_sessions"),
        ("gemini_cli", "darwin", ".gemini/tmp"),
        ("cursor", "linux", ".config/Cursor/User/globalStorage"),
        ("cursor", "darwin", f"{MAC}/Cursor/User/globalStorage"),
        ("opencode", "win32", ".local/share/opencode"),
        ("cline", "win32", f"{WINDOWS}/Code/{CLINE}"),
        ("copilot", "darwin", f"{MAC}/Code/User/workspaceStorage"),
        ("pi", "win32", ".pi/agent/sessions"),
    ],
)
def test_usual_places(home, name, platform, folder):
    assert home / folder in list(SOURCES[name].roots(Home(home, {}, platform)))


@pytest.mark.parametrize("editor", [".config/Windsurf", ".vscode-server/data"])
def test_other_editors_count_once_installed(home, editor):
    (home / editor / "User").mkdir(parents=True)
    assert home / editor / CLINE in list(SOURCES["cline"].roots(Home(home, {}, "linux")))


@pytest.mark.parametrize(
    ("name", "variable", "below"),
    [
        ("claude_desktop", "CLAUDE_CONFIG_DIR", "projects"),
        ("goose", "GOOSE_PATH_ROOT", "data/sessions"),
        ("goose", "XDG_DATA_HOME", "goose/sessions"),
        ("codex", "CODEX_HOME", "sessions"),
        ("gemini_cli", "GEMINI_CLI_HOME", ".gemini/tmp"),
        ("cursor", "XDG_CONFIG_HOME", "Cursor/User/globalStorage"),
        ("cursor", "CURSOR_DATA_DIR", "projects"),
        ("opencode", "XDG_DATA_HOME", "opencode"),
        ("opencode", "OPENCODE_DB", ""),
        ("cline", "CLINE_DIR", "data/sessions"),
        ("cline", "CLINE_DATA_DIR", "sessions"),
        ("cline", "CLINE_SESSION_DATA_DIR", ""),
        ("copilot", "COPILOT_HOME", "session-state"),
        ("copilot", "VSCODE_APPDATA", "Code/User/workspaceStorage"),
        ("pi", "PI_CODING_AGENT_DIR", "sessions"),
        ("pi", "PI_CODING_AGENT_SESSION_DIR", ""),
        ("aider", "AIDER_CHAT_HISTORY_FILE", ""),
    ],
)
def test_overrides(home, tmp_path, name, variable, below):
    assert tmp_path / below in list(
        SOURCES[name].roots(Home(home, {variable: str(tmp_path)}, "linux"))
    )


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///work/a%23b", "/work/a#b"),
        ("file://server/share/a", "\\\\server\\share\\a"),
        ("vscode-remote://ssh-remote%2Bbox/work", "/work"),
        ({"scheme": "file", "path": "/C:/work"}, "C:\\work"),
    ],
)
def test_an_editors_uri(uri, path):
    assert uri_path(uri) == path


def test_ids_and_folders_stay_text_in_a_command():
    assert resume_command("go", "a; rm b", folder="/$(x)") == "cd '/$(x)' && go 'a; rm b'"
    assert resume_command("go", "it's", folder="C:\\a b") == "cd 'C:\\a b'; go 'it''s'"
    assert resume_command("go", "--skip-permissions") is None
