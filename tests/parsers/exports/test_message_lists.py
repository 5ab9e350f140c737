"""API messages, JSONL, ShareGPT and turn logs, and the ids of conversations that have none."""

import pytest

from tests.parsers.exports.made import as_lines, turn

HI, HELLO = turn("user", "hi"), turn("assistant", "hello")


def test_chat_completions(load):
    call = {"id": "t", "type": "function", "function": {"name": "f", "arguments": '{"a": 1}'}}
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    result = load(
        [
            turn("developer", "rules"),
            turn("user", [{"type": "text", "text": "look"}, image]),
            turn("assistant", None, tool_calls=[call]),
            turn("tool", "42", tool_call_id="t"),
            {"role": "assistant", "function_call": {"name": "g", "arguments": "{bad"}},
            turn("assistant", "<think>hm</think>done"),
        ]
    )
    assert result.said == [
        ("system", "context", "rules"),
        ("user", "text", "look"),
        ("assistant", "tool_call", "f a: 1"),
        ("tool", "tool_result", "42"),
        ("assistant", "tool_call", "g {bad"),
        ("assistant", "thinking", "hm"),
        ("assistant", "text", "done"),
    ]
    assert result.session.messages[3].metadata["tool_use_id"] == "t"
    assert result.session.created_at is None


def test_responses(load):
    output = [
        {"type": "reasoning", "summary": [{"text": "hm"}], "encrypted_content": "AAAA"},
        {"type": "function_call", "call_id": "t", "name": "f", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "t", "output": "42"},
        {"type": "item_reference", "id": "x"},
        {"type": "message", **turn("assistant", [{"type": "output_text", "text": "done"}])},
    ]
    result = load({"instructions": "rules", "input": "go", "output": output})
    assert [message[1:] for message in result.said] == [
        ("context", "rules"),
        ("text", "go"),
        ("thinking", "hm"),
        ("tool_call", "f"),
        ("tool_result", "42"),
        ("text", "done"),
    ]


def test_an_anthropic_tool_result_is_no_human_turn(load):
    answer = turn("user", [{"type": "tool_result", "tool_use_id": "t", "content": "42"}])
    assert load({"system": [{"type": "text", "text": "rules"}], "messages": [HI, answer]}).said == [
        ("system", "context", "rules"),
        ("user", "text", "hi"),
        ("tool", "tool_result", "42"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        {"request": {"messages": [HI]}, "response": {"choices": [{"message": HELLO}]}},
        {"Messages": [{"Role": "User", "Content": "hi"}, {"ROLE": "AI", "TEXT": "hello"}]},
        {"input": {"messages": [HI]}, "preferred_output": [HELLO], "non_preferred_output": [HI]},
        {"conversations": [{"messages": [HI, HELLO]}]},
        {"contents": [{"role": "user", "parts": [{"text": "hi"}]}, turn("model", "hello")]},
        [[HI, HELLO]],
        as_lines({"body": {"messages": [HI, HELLO]}}),
        as_lines({"speaker": "human", "message": "hi"}, {"sender": "GPT-4o", "text": "hello"}),
        as_lines(
            {"user_name": "A"}, {"is_user": True, "mes": "hi"}, {"is_user": False, "mes": "hello"}
        ),
        as_lines(
            {"type": "session", "name": "Tea", "currNode": "b"},
            {"type": "message", "message": {"id": "a", **HI}},
            {"type": "message", "message": {"id": "b", "parent": "a", **HELLO}},
            {"type": "message", "message": {"id": "c", "parent": "a", **turn("assistant", "no")}},
        ),
    ],
)
def test_other_wrappers_and_spellings(load, content):
    result = load(content)
    assert (result.texts, len(result.sessions), result.problems) == (["hi", "hello"], 1, [])


def test_lines_are_grouped_by_the_conversation_that_they_name(load):
    lines = [{**HI, "session_id": "a"}, {**HI, "session_id": 2}, {**HELLO, "session_id": "a"}]
    sessions = load(as_lines(*lines)).sessions
    assert [(s.id, len(s.messages)) for s in sessions] == [("jsonl_a", 2), ("jsonl_2", 1)]


@pytest.mark.parametrize(
    "time",
    [
        1769335200,
        1769335200000,
        "2026-01-25T11:00:00+01:00",
        "25.01.2026 10:00",
        "Jan 25, 2026 10am",
    ],
)
def test_time_spellings(load, time):
    assert load([{**HI, "ts": time}]).session.messages[0].timestamp == 1769335200


def test_an_ambiguous_date_is_not_guessed(load):
    result = load([{**HI, "timestamp": "01/02/2026"}])
    assert result.session.messages[0].timestamp is None
    assert "day/month or month/day" in result.warnings


def test_sharegpt_tools_and_markup(load):
    turns = [
        {"from": "function_call", "value": '{"name": "f", "arguments": {"a": 1}}'},
        {"from": "observation", "value": "42"},
        {"from": "gpt", "value": '<div class="markdown prose"><p>a &amp; b</p></div>'},
    ]
    assert [message[1:] for message in load([{"conversations": turns}]).said] == [
        ("tool_call", "f a: 1"),
        ("tool_result", "42"),
        ("text", "a & b"),
    ]


def test_a_turn_log_joins_its_fields_and_keeps_their_structure(load):
    findings = [{"file": "cart.py", "notes": ["rounds twice"]}]
    turns = [
        {
            "turn": 1,
            "role": "assistant",
            "summary": "Fixed",
            "actions": "edit",
            "findings": findings,
        },
        {"turn": 1, "question": "Why?", "answer": "Floats."},
    ]
    result = load({"metadata": {"project": "shop", "date": "2026-01-25"}, "conversation": turns})
    assert result.said == [
        ("assistant", "text", "Fixed\n\nedit\n\ncart.py\n\nrounds twice"),
        ("user", "text", "Why?"),
        ("assistant", "text", "Floats."),
    ]
    session = result.session
    assert session.messages[0].metadata == {"turn": 1, "actions": "edit", "findings": findings}
    assert (session.metadata["project"], session.created_at) == ("shop", 1769299200)


def test_conversations_that_open_alike_stay_apart(load):
    one, other = ([HI, HELLO, turn("user", word)] for word in ("tea", "coffee"))
    assert load(one).ids != load(other).ids
    assert len(set(load(as_lines(*[{"messages": one}] * 3)).ids)) == 3


def test_a_timed_log_keeps_its_id_as_it_grows(load):
    start = [{**HI, "ts": 1769335200}, {**HELLO, "ts": 1769335203}]
    assert load(as_lines(*start)).ids == load(as_lines(*start, turn("user", "more"))).ids
    assert load(as_lines(*start)).ids != load(as_lines(start[0], {**HELLO, "ts": 1769335209})).ids


def test_an_id_that_two_files_use_has_two_incarnations(load):
    one, other = (load({"id": 1, "messages": [turn("user", word)]}).session for word in "ab")
    assert one.id == other.id and one.incarnation != other.incarnation


def test_the_order_of_keys_changes_no_id(load):
    def calling(arguments):
        return [HI, turn("assistant", [{"type": "tool_use", "name": "f", "input": arguments}])]

    assert load(calling({"a": 1, "b": 2})).ids == load(calling({"b": 2, "a": 1})).ids


def test_json_pasted_with_its_code_fence(load):
    assert load(f"```json\n{as_lines([HI, HELLO])}```\n").texts == ["hi", "hello"]
