"""Every source's sessions get the same record of their work."""

from importlib import import_module

import pytest

from mcp_server.reopening import ResumeCommand, way_back
from parsers.sources.registry import SOURCES
from tests.parsers.sources.made import aider

EXCHANGES = [("Mend the cart", "Mended"), ("And the tax?", "That too")]


@pytest.fixture(params=SOURCES)
def made(request, home, monkeypatch):
    monkeypatch.setenv("AIDER_CHAT_HISTORY_FILE", str(aider.log_path(home)))
    return import_module(f"tests.parsers.sources.made.{request.param}")


def test_its_overview_follows_it_as_it_grows(made, home, tools):
    for count in (1, 2):
        made.history(home, EXCHANGES[:count])
        [session_id] = tools.listed()
        overview = tools.get(session_id, view="overview")["overview"]
        messages = tools.history.whole_session(session_id)[1]
        calls = [message.index for message in messages if message.kind == "tool_call"]
        assert [each["text"] for each in overview["prompts"]] == [p for p, _ in EXCHANGES[:count]]
        assert overview["last_answer"] == EXCHANGES[count - 1][1]
        files = [(f["path"][-7:], f["edits"], f["index"]) for f in overview.get("files", [])]
        assert files == ([("cart.py", count, calls[-1])] if calls else [])
        edits = [m for hit in tools.search("", file="cart.py")["results"] for m in hit["matches"]]
        assert [match["index"] for match in edits] == calls[::-1]


def test_its_way_back_is_one_that_resume_takes(made, home, tools):
    made.history(home, EXCHANGES)
    session = tools.history.whole_session(tools.listed()[0])[0]
    assert not session.resume or isinstance(way_back(session), ResumeCommand)
