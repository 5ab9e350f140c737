"""What a reply quotes."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.api.search import SearchRequest
from index.search.excerpts import MATCH_CHARACTERS, SAME_AS_ABOVE, Source, excerpts
from mcp_server.replies.model_text import model_text
from tests.support.transcripts import Transcript


def padding(topic, count):
    return " ".join(f"Remark {n} is about {topic} and changes nothing." for n in range(count))


def snippets(hit):
    return {match["index"]: match["snippet"] for match in hit["matches"]}


def test_a_question_comes_with_the_answer_that_ended_its_turn(home, tools):
    session = Transcript(home).user("Which queue should the invoice mailer use?")
    session.assistant("Let me look.").tool("Bash", {"command": "ls"}, "app.py")
    session.assistant("Take SQS, since it retries by itself.").user("thanks").assistant("Welcome.")
    (hit,) = tools.search("queue for the invoice mailer")["results"]
    assert snippets(hit) == {
        0: "Which queue should the invoice mailer use?",
        4: "Take SQS, since it retries by itself.",
    }
    (prompts,) = tools.search("queue for the invoice mailer", role="user")["results"]
    assert list(snippets(prompts)) == [0]


def test_whole_sentences_are_quoted_from_the_middle_of_a_long_answer(home, tools):
    answer = "The walrus cache expires after 90 s, e.g. at noon. Nothing else may clear it."
    Transcript(home).assistant(f"{padding('paint', 900)} {answer} {padding('tiles', 900)}")
    (hit,) = tools.search("when does the walrus cache expire")["results"]
    snippet = hit["matches"][0]["snippet"]
    assert answer in snippet
    assert all(run.startswith(("Remark", "The")) for run in snippet.strip("…").split(" … "))
    assert snippet.endswith(".…")


def test_the_best_session_gets_the_room_and_the_others_a_line(home, tools):
    best = Transcript(home).user("Plan the walrus tusk survey").assistant(padding("the tusk", 200))
    for number in range(12):
        Transcript(home).user(f"{padding(number, 20)} One walrus. {padding('paint', 20)}")
    result = tools.search("walrus tusk survey")
    first, *others = result["results"]
    assert first["session"]["id"] == best.id and sum(map(len, snippets(first).values())) > 2500
    assert len(others) >= 4 and all(len(hit["matches"]) == 1 for hit in others)
    assert all(len(hit["matches"][0]["snippet"]) < 120 for hit in others)
    assert len(json.dumps(result, ensure_ascii=False)) <= 6000
    seen = [hit["session"]["id"] for hit in result["results"]]
    while cursor := result.get("next_cursor"):
        result = tools.search("walrus tusk survey", cursor=cursor)
        seen += [hit["session"]["id"] for hit in result["results"]]
    assert len(seen) == len(set(seen)) == 13


def test_prose_comes_first_unless_the_query_is_an_error(home, tools):
    session = Transcript(home).user("go")
    session.tool("Bash", {"command": "grep -r 'walrus pool' ."}, "fatal: walrus pool is dry")
    session.assistant("The pool of the walrus is refilled at night, by a timer in the pump house.")
    kinds = [
        tools.search(query)["results"][0]["matches"][0]["kind"]
        for query in ("how is the walrus pool filled", "fatal: walrus pool is dry")
    ]
    assert kinds == ["text", "tool_result"]


def test_a_failed_call_and_its_result_say_so(home, tools):
    session = Transcript(home).tool("Bash", {"command": "make walrus"}, "walrus built")
    call = {"type": "tool_use", "id": "t9", "name": "Bash", "input": {"command": "feed walrus"}}
    result = {"type": "tool_result", "tool_use_id": "t9", "content": "no walrus", "is_error": True}
    session.write(session.line("assistant", [call]) + session.line("user", [result]))
    (hit,) = tools.search("walrus", session_id=session.id)["results"]
    assert {match["index"] for match in hit["matches"] if match.get("failed")} == {2, 3}
    assert "#3 tool_result (failed)" in model_text(
        tools.history.search(SearchRequest(query="walrus", session_id=session.id))
    )


def test_the_same_text_is_quoted_once(home, tools):
    plan = (
        "The walrus moves to the north pool on Friday, once the new filter has been fitted there."
    )
    for _ in range(6):
        Transcript(home).user(plan).user("hm").user(plan)
    result = tools.search("walrus north pool")
    assert json.dumps(result).count(plan) == 1
    assert all(SAME_AS_ABOVE in snippets(hit).values() for hit in result["results"][1:])


def test_a_decision_comes_with_the_later_message_that_changed_it(home, tools):
    session = Transcript(home).user("We will use Redis for the session cache.")
    for number in range(14):
        session.assistant(f"Redis session cache, step {number}. {padding('the cache', 12)}")
    change = "Actually, keep the cache in Postgres instead: one service less to run."
    session.user(change).user("Now the footer.")
    for inside in ({}, {"session_id": session.id}):
        (hit,) = tools.search("Redis session cache", **inside)["results"]
        assert snippets(hit)[15] == change


def test_our_own_replies_are_known_by_their_opening(home, tools):
    Transcript(home).user("the walrus plan")
    asking = Transcript(home).user("look it up")
    for query in ("walrus", 'walrus "zebra\ncrossing" yak'):
        asking.tool("Bash", {}, json.dumps(tools.search(query)))
        asking.tool("Bash", {}, model_text(tools.history.search(SearchRequest(query=query))))
    assert "walrus" not in " ".join(tools.texts(asking.id))


PIECES = [
    "walrus",
    "Tusk",
    " ",
    "\n",
    ". ",
    "```",
    "é",
    "İ",
    "日本。",
    '"',
    "x" * 400,
    "\x1b[0m",
    "1.",
]


@given(
    st.lists(st.tuples(st.lists(st.sampled_from(PIECES)).map("".join), st.booleans()), max_size=5),
    st.integers(0, 3000),
)
def test_excerpts_keep_to_their_room_and_invent_nothing(texts, room):
    sources = [Source(text, is_prose, 1, 0) for text, is_prose in texts]
    found = excerpts(sources, {"walrus tusk": 2, "walrus": 1, "日 本": 1}, room)
    # One sentence is quoted whatever the room.
    assert sum(len(text) + MATCH_CHARACTERS for text in found if text) <= max(room + 10, 520)
    for text, source in zip(found, sources, strict=True):
        whole = "".join(source.text.replace("\x1b[0m", "").split())
        assert all("".join(run.split()) in whole for run in text.split("…"))


def test_a_long_page_gives_one_session_no_more_than_a_client_passes_on(home, tools):
    session = Transcript(home)
    for turn in range(12):
        session.user(" ".join(f"The walrus {'🦭' * 40} {turn} {n}." for n in range(90)))
    assert len(json.dumps(tools.search("walrus", limit=100), ensure_ascii=False).encode()) < 24_000


@pytest.mark.parametrize("others", ["—", "İ ß ǅ 🚀", "".join(map(chr, range(0x410, 0x430)))])
def test_a_word_is_quoted_whatever_its_case_and_accents_and_the_text_around(home, tools, others):
    around = f"{others} {padding('paint', 500)}"
    Transcript(home).user(f"{around} The ÉCLAIR needs more cream. {around}")
    (hit,) = tools.search("eclair")["results"]
    assert "The ÉCLAIR needs more cream." in hit["matches"][0]["snippet"]
