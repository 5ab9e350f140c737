"""Cline and Roo Code."""

import json

from parsers.sources.registry import SOURCES
from tests.parsers.sources.made.cline import DETAILS, ROO, call, cli_session, result, task, turn
from tests.parsers.sources.made.files import (
    FOLDER,
    START,
    editor_folder,
    found,
    ms,
    put,
    said,
    text,
)

OPENING = turn("user", "<task>\nfix it\n</task>", DETAILS)


def test_tool_calls_written_as_xml(home):
    task(
        home,
        OPENING,
        turn(
            "assistant",
            "<thinking>Hmm</thinking>Writing <b>it</b>.\n"
            "<write_to_file><path>a.html</path><content><path>b</path></content></write_to_file>",
        ),
        turn("user", "[write_to_file for 'a.html'] Result:", "saved", DETAILS),
        turn("assistant", "<attempt_completion>\n<result>Fixed.</result>\n</attempt_completion>"),
        turn(
            "user",
            "[attempt_completion] Result:",
            "The user has provided feedback.\n<feedback>\nthanks\n</feedback>",
        ),
        turn("user", "[ERROR] You did not use a tool in your previous response!"),
    )
    got = found("cline", home)
    assert [said[1:] for said in got.said if said[1] != "context"] == [
        ("text", "fix it"),
        ("thinking", "Hmm"),
        ("text", "Writing <b>it</b>."),
        ("tool_call", "write_to_file path: a.html\ncontent: <path>b</path>"),
        ("tool_result", "saved"),
        ("text", "Fixed."),
        ("text", "thanks"),
    ]
    assert got.metadata("edits") == [["a.html"]]


def test_an_answer_is_the_persons_but_a_file_with_the_same_tags_is_not(home):
    page = "1 | <answer>42</answer>"
    asked = turn("assistant", call("ask_followup_question", question="Which?"))
    task(
        home,
        asked,
        turn("user", result("<answer>\nthe red\n</answer>")),
        turn("user", result(page)),
    )
    got = found("cline", home)
    assert (got.contents(), got.contents("tool_result")) == (["Which?", "the red"], [page])


def test_clines_list_describes_a_task(home):
    path = task(home, OPENING)
    entry = {
        "id": str(ms()),
        "ts": ms(9),
        "cwdOnTaskInitialization": "/listed",
        "modelId": "m",
        "tokensIn": 5,
    }
    put(path.parents[2] / "state/taskHistory.json", [{"id": "other"}, entry])
    session = found("cline", home).session
    assert (session.working_dir, session.created_at, session.updated_at) == (
        "/listed",
        START,
        START + 9,
    )
    assert session.metadata == {"model": "m", "tokens": {"input": 5}, "entrypoint": "extension"}


def test_roo(home):
    extras = [
        {"type": "reasoning", "summary": [text("Hmm")]},
        turn("assistant", "recap", isSummary=True),
    ]
    path = task(home, OPENING, *extras, extension=ROO)
    put(path.with_name("history_item.json"), {"workspace": "/roo", "parentTaskId": "p"})
    got = found("cline", home)
    assert [said[1:] for said in got.said[2:]] == [("thinking", "Hmm"), ("context", "recap")]
    assert (got.session.working_dir, got.session.parent_id) == ("/roo", "cline_p")
    assert SOURCES["cline"].label_of(got.session.metadata) == "Roo Code"


def test_roos_setting_moves_its_tasks(home):
    put(home / "moved/tasks/t1/api_conversation_history.json", [OPENING])
    setting = f'"roo-cline.customStoragePath": {json.dumps(str(home / "moved"))},'
    put(
        editor_folder(home) / "settings.json",
        f'{{\n// "roo-cline.customStoragePath": "/old"\n{setting}\n}}',
    )
    assert found("cline", home).session.id == "cline_t1"


def test_the_cli_and_its_subagents(home):
    prompt = turn(
        "user",
        '<user_input mode="act">fix it</user_input>',
        {"type": "file", "path": "a", "content": "x"},
    )
    calls = call("read_files", files=[{"path": "a"}]), call("editor", path="b")
    path = cli_session(home, prompt, turn("assistant", *calls, modelInfo={"id": "m"}))
    put(path.with_name("s1.json"), {"cwd": FOLDER, "metadata": {"title": "Cart"}})
    cli_session(home, turn("user", "look"), name="helper", agent="subagent")
    got = found("cline", home)
    lead, child = got.by_id["cline_s1"], got.by_id["cline_s1_helper"]
    assert said(lead)[:2] == [("user", "text", "fix it"), ("user", "attachment", "a\nx")]
    assert (lead.title, lead.resume) == ("Cart", f"cd '{FOLDER}' && cline --id s1")
    assert (got.metadata("reads"), got.metadata("edits")) == ([["a"]], [["b"]])
    assert (child.parent_id, child.working_dir) == ("cline_s1", FOLDER)
