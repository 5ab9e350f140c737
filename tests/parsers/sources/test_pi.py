"""pi."""

import pytest

from tests.parsers.sources.made.files import found, text
from tests.parsers.sources.made.pi import entry, session

ASK = entry("u", None, "user", "why?")


def test_every_kind_of_entry(home):
    blocks = [{"type": "thinking", "thinking": "Hmm"}, text("because")]
    session(
        home,
        entry("u", None, "user", '<skill name="pdf" location="/a">body</skill>\n\nwhy?'),
        entry(
            "a",
            "u",
            "assistant",
            blocks,
            model="m",
            usage={"input": 1, "cacheRead": 8, "output": 2},
        ),
        entry("b", "a", "bashExecution", command="ls", output="gone", exitCode=2),
        {"type": "compaction", "id": "c", "parentId": "b", "summary": "recap"},
        {"type": "session_info", "id": "n", "parentId": "c", "name": "Cart"},
    )
    got = found("pi", home)
    assert [said[2] for said in got.said] == [
        "body",
        "why?",
        "Hmm",
        "because",
        "!ls",
        "gone",
        "recap",
    ]
    assert (got.contents("context"), got.metadata("is_error")) == (["body", "recap"], [True])
    assert got.session.title == "Cart"
    assert got.session.metadata == {"model": "m", "tokens": {"input": 9, "output": 2}}


def test_an_abandoned_branch_keeps_its_place_as_alternates(home, tools):
    first = [ASK, entry("a", "u", "assistant", "first")]
    session(home, *first)
    tools.list()
    session(home, *first, entry("b", "u", "assistant", "second"))
    messages = tools.get("pi_s1", include=["all"])["messages"]
    assert [(m["kind"], m["content"]) for m in messages] == [
        ("text", "why?"),
        ("alternate", "first"),
        ("text", "second"),
    ]


@pytest.mark.parametrize("parent", ["lost", "u"])
def test_a_lost_or_looping_link_abandons_nothing(home, parent):
    session(home, {**ASK, "parentId": "a"}, entry("a", parent, "assistant", "because"))
    assert found("pi", home).contents() == ["why?", "because"]


def test_a_version_1_file_that_is_migrated_has_each_message_once(home, tools):
    session(home, entry(None, None, "user", "why?"), entry(None, None, "assistant", "because"))
    assert tools.get("pi_s1")["session"]["message_count"] == 2
    session(home, ASK, entry("a", "u", "assistant", "because"))
    assert tools.texts("pi_s1") == ["why?", "because"]
