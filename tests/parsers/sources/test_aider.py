"""Aider."""

import re
import unicodedata
from datetime import datetime

import pytest

from tests.parsers.exports.made import imported
from tests.parsers.sources.made.aider import LAUNCH, log_path
from tests.parsers.sources.made.files import found, put, said

REPLY = "Like so:\n```md\n#### In a fence  \n> quoted  \n```"
LOG = f"""{LAUNCH}
#### /add cart.py\x20\x20
> Added cart.py to the chat\x20\x20

#### /ask two\x20\x20
#### lines\x20\x20

#### two\x20\x20
#### lines\x20\x20

<thinking-content-7b>
Hmm
</thinking-content-7b>

{REPLY}

> Tokens: 2.5k sent, 1k cache hit, 16 received. Cost: $0.01 message.\x20\x20

#### <blank>\x20\x20
{LAUNCH.replace("09:00", "10:00")}{LAUNCH.replace("09:00", "11:00")}
#### café\x20\x20
"""


def words(text):
    return unicodedata.normalize("NFC", text).split()


@pytest.fixture
def load(home):
    return lambda log: imported(put(log_path(home), log))


def test_each_launch_with_a_prompt_is_a_session(home, load):
    first, second = load(LOG).sessions
    assert [each[1:] for each in said(first)][1:] == [
        ("context", "/add cart.py"),
        ("tool_call", "add path: cart.py"),
        ("text", "/ask two\nlines"),
        ("thinking", "Hmm"),
        ("text", REPLY),
    ]
    assert first.metadata["tokens"] == {"input": 2500, "output": 16}
    assert (first.metadata["model"], first.working_dir) == ("gpt-x", str(home / "shop"))
    assert second.created_at == datetime(2026, 3, 1, 11).timestamp()


def test_a_replys_own_heading_and_quote_are_not_markers(load):
    reply = "#### Heading\n> a quote"
    assert load(f"{LAUNCH}\n#### why?  \n\n{reply}\n").texts == ["why?", reply]


def test_a_fence_that_was_left_open_swallows_nothing(load):
    log = f"{LAUNCH}\n#### one  \n\n```py\nx =\n\n#### two  \n\n```py\ny = 2\n```\n"
    assert load(log).texts == ["one", "```py\nx =", "two", "```py\ny = 2\n```"]


@pytest.mark.parametrize(
    "save",
    [
        lambda log: ("\ufeff" + log.replace("\n", "\r\n")).encode(),
        lambda log: log.encode("utf-16"),
        lambda log: log.replace("#### café  ", "####\xa0café\xa0\xa0").encode(),
        lambda log: log.replace("é", "e\u0301").encode(),
        lambda log: re.sub(" +\n", "\n", log).encode(),
    ],
)
def test_a_copy_saved_elsewhere_is_the_same(load, tmp_path, save):
    clean, copy = load(LOG), imported(put(tmp_path / "copy.txt", save(LOG)))
    assert copy.ids == clean.ids
    assert list(map(words, copy.texts)) == list(map(words, clean.texts))


def test_projects_are_found_below_a_configured_root(home):
    put(log_path(home), LOG)
    assert len(found("aider", home, roots=[home]).sessions) == 2


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_followed_log_in_another_encoding_names_the_cause(home, encoding):
    put(log_path(home), LOG.encode(encoding))
    assert "not UTF-8" in found("aider", home, roots=[home]).problems[0].reason


def test_a_replacement_character_that_was_said_is_no_fault(home):
    put(log_path(home), f"{LAUNCH}\n#### why \ufffd?  \n")
    assert found("aider", home, roots=[home]).said[-1] == ("user", "text", "why \ufffd?")
