"""The reading commands, piped and in a terminal."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support.product import COMMAND, Server, run, run_json
from tests.support.transcripts import Transcript


def test_json_is_the_tools_structured_result(home):
    session = Transcript(home).user("walrus").tool("Bash", {"command": "ls"}, "tusk")
    with Server() as server:
        assert run_json("list") == server.call("list_sessions")
        assert run_json("search", "walrus", "tusk", "--match", "all") == server.call(
            "chat_history_search", query="walrus tusk", match="all"
        )
        assert run_json("show", session.id, "--include", "all", "--start", "-2") == server.call(
            "get_session", session_id=session.id, include=["all"], start=-2
        )


def test_piped_output_is_plain_and_whole(home):
    session = Transcript(home).user("walrus \x1b]0;title\x07 " + "é" * 30_000).assistant("the end")
    for command in (["list"], ["search", "walrus"], ["show", session.id]):
        output = run(*command).stdout
        assert session.id in output
        assert "\x1b" not in output
    assert output.endswith("the end\n")


def test_exit_status(home):
    Transcript(home).user("git push --force")
    assert run("search", "xylophone").stdout == ""
    assert "--force" in run("search", "--force").stdout
    assert "No session" in run("show", "nothing", status=1).stderr
    assert "not a date" in run("list", "--after-date", "soonish", status=2).stderr
    run("search", "push", "--limt", "3", status=2)
    run("search", status=2)
    run("frobnicate", status=2)


def test_one_thing_is_counted_in_the_singular(home):
    Transcript(home).user("walrus").write(b"no record\n").user("tusk")
    assert "1 record had to be skipped" in run("index").stderr
    asked = run("forget", "--source", "claude_code", input="n\n", status=1).stderr
    assert "Erase 1 session for good?" in asked


def test_a_listing_loads_no_library_that_it_does_not_use(home):
    session = Transcript(home).user("walrus")
    if os.name == "posix":
        # It is reported on every look, which must not count as a change.
        session.path.with_name("elsewhere.jsonl").symlink_to(home / "elsewhere.jsonl")
    run("index")
    report = run("list", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "sqlite3" in loaded
    assert not loaded & {"jinja2", "mcp", "numpy", "rich", "whoosh"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a signal")
def test_an_interrupted_command_ends_quietly(home):
    session = Transcript(home).user("walrus " * 100_000)
    with subprocess.Popen(
        [COMMAND, "export", session.id],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A test run in the background would hand down its deafness to this signal.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.read(1)
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=30)
    assert (process.returncode, errors) == (130, b"")


def test_a_relative_folder_is_relative_to_the_current_one(home):
    session = Transcript(home, str(home)).user("walrus")
    Transcript(home).user("walrus")
    assert [
        each["id"] for each in run_json("list", "--working-dir", ".", cwd=home)["sessions"]
    ] == [session.id]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_highlighted_matches_and_no_control_from_history(home):
    Transcript(home).user("two walruses \x1b]52;c;aGk=\x07")
    reader, terminal = os.openpty()
    subprocess.run(
        [COMMAND, "search", "walrus"], stdout=terminal, stderr=subprocess.DEVNULL, check=True
    )
    output = os.read(reader, 1 << 16)
    os.close(terminal)
    os.close(reader)
    assert b"\x1b[1mwalruses\x1b[0m" in output
    assert b"\x1b]" not in output
