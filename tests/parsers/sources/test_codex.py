"""Codex."""

import json
from pathlib import Path

import pytest
import zstandard

from parsers.records import Title
from tests.parsers.exports.made import imported
from tests.parsers.sources.made.codex import (
    THREAD,
    event,
    header,
    history,
    item,
    line,
    message,
    rollout,
)
from tests.parsers.sources.made.files import FOLDER, found, iso, put, put_rows, text

ID = f"codex_{THREAD}"
EARLIER, LATER = (f"{THREAD[:-1]}{digit}" for digit in "19")
HELLO = message("user", "hello")


def packed(plain):
    return put(Path(f"{plain}.zst"), zstandard.compress(plain.read_bytes()))


def test_paginated_mode_and_the_header(home):
    rollout(
        home,
        header(
            git={"branch": "main"}, originator="codex-tui", base_instructions={"text": "You are"}
        ),
        line("turn_context", {"model": "gpt-x"}),
        message("developer", "<permissions>"),
        HELLO,
        event("item_completed", item={"type": "UserMessage", "content": [text("hello")]}),
        item("reasoning", summary=[text("Hmm", "summary_text")], encrypted_content="AAAA"),
        event("item_completed", item={"type": "AgentMessage", "content": [text("hi", "Text")]}),
        message("assistant", "hi"),
        line("compacted", {"message": "recap", "replacement_history": [HELLO["payload"]]}),
        event("token_count", info={"total_token_usage": {"input_tokens": 9, "output_tokens": 2}}),
        event("token_count", info=None),
        event("thread_name_updated", thread_name="Cart"),
    )
    got = found("codex", home)
    assert [said[1:] for said in got.said] == [
        ("text", "hello"),
        ("thinking", "Hmm"),
        ("text", "hi"),
        ("context", "recap"),
    ]
    assert (got.session.title, got.session.resume) == (
        "Cart",
        f"cd '{FOLDER}' && codex resume {THREAD}",
    )
    tokens = {"input": 9, "output": 2}
    assert got.session.metadata == {
        "model": "gpt-x",
        "branch": "main",
        "entrypoint": "codex-tui",
        "tokens": tokens,
    }


@pytest.mark.parametrize(
    ("part", "origin", "typed"),
    [
        ("<environment_context>\n<cwd>/</cwd></environment_context>", "unknown", []),
        ("# AGENTS.md instructions for /work", "", []),
        ("A new kind of notice", "harness.notice", []),
        (
            "# AGENTS.md instructions are ignored",
            "user.text",
            ["# AGENTS.md instructions are ignored"],
        ),
        ("<div>why?</div>", "", ["<div>why?</div>"]),
        ("# Context from my IDE setup:\n## Open tabs\n## My request for Codex:\nfix", "", ["fix"]),
        (
            "<user_shell_command><command>ls</command><result>a</result></user_shell_command>",
            "",
            ["!ls"],
        ),
        ("<image name=[Image #1]>", "", []),
    ],
)
def test_only_what_was_typed_is_text(home, part, origin, typed):
    notes = {"content_item_kinds": [origin]}
    rollout(home, header(), message("user", part, internal_chat_message_metadata_passthrough=notes))
    assert found("codex", home).contents() == typed


def test_results_and_patches_in_each_shape(home):
    outputs = [
        json.dumps({"output": "no", "metadata": {"exit_code": 1}}),
        "Process exited with code 2\nOutput:\n",
    ]
    outputs += [[text("Output:\nExit code: 1", "input_text")]]
    script = r'tools.apply_patch("*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch")'
    results = (item("function_call_output", output=output) for output in outputs)
    rollout(home, header(), item("custom_tool_call", name="exec", input=script), *results)
    got = found("codex", home)
    assert (got.contents("tool_result")[0], got.metadata("edits")) == ("no", [["a.py"]])
    assert [m.metadata.get("is_error") for m in got.session.messages[1:]] == [True, True, None]


def test_a_file_from_before_the_envelope(home):
    path = rollout(
        home,
        {"id": "old", "timestamp": iso(), "instructions": None},
        {"record_type": "state"},
        HELLO["payload"],
    )
    got = found("codex", home)
    assert (got.session.id, got.said) == ("codex_old", [("user", "text", "hello")])
    assert imported(path).ids == ["codex_old"]


def test_a_subagent_leaves_out_its_copy_of_the_parent_and_a_fork_keeps_it(home):
    copy = [
        header(id=EARLIER),
        event("task_started", turn_id=EARLIER),
        message("user", "inherited"),
    ]
    own = [event("task_started", turn_id=LATER), HELLO]
    rollout(
        home,
        header(source={"subagent": {"thread_spawn": {"parent_thread_id": EARLIER}}}),
        *copy,
        *own,
    )
    got = found("codex", home)
    assert (got.session.id, got.session.parent_id, got.contents()) == (
        ID,
        f"codex_{EARLIER}",
        ["hello"],
    )
    rollout(home, header(forked_from_id=EARLIER), *copy, *own)
    got = found("codex", home)
    assert (got.session.id, got.session.parent_id, got.contents()) == (
        ID,
        None,
        ["inherited", "hello"],
    )


def test_a_paginated_subagent_starts_at_its_own_ordinal(home):
    start = header(parent_thread_id=EARLIER, subagent_history_start_ordinal=2)
    rollout(
        home,
        *(
            {**each, "ordinal": n}
            for n, each in enumerate([start, message("user", "inherited"), HELLO])
        ),
    )
    assert found("codex", home).contents() == ["hello"]


def test_a_thread_that_is_packed_resumed_and_archived_has_each_message_once(home, tools):
    exchanges = [("ok?", "yes")] * 2
    plain = history(home, exchanges[:1])
    once = tools.texts(ID)
    packed(plain)
    assert tools.texts(ID) == once
    plain.unlink()
    assert found("codex", home).contents() == ["ok?", "yes"]
    assert tools.texts(ID) == once
    history(home, exchanges)
    assert tools.texts(ID) == once * 2
    plain.parent.rename(home / ".codex/archived_sessions")
    assert tools.texts(ID) == once * 2
    assert not tools.get(ID)["session"]["archived"]


def test_a_reverted_thread_goes_on_in_a_further_file(home, tools):
    rollout(home, header(), message("user", "first", id="m1"))
    rollout(home, header(), message("user", "second", id="m2", second=9), ending="_r2")
    assert tools.texts(ID) == ["first", "second"]


def test_the_index_file_names_a_thread(home, tools):
    rollout(home, header(), HELLO)
    assert tools.get(ID)["session"]["name"] == "hello"
    put(
        home / ".codex/session_index.jsonl",
        [{"id": THREAD, "thread_name": n} for n in ("Old", "New")],
    )
    assert tools.get(ID)["session"]["name"] == "New"


def test_the_state_database_names_a_thread_unless_it_only_repeats_the_prompt(home):
    rows = [
        {"id": "a", "title": "Cart", "first_user_message": "hi"},
        {"id": "b", "title": "hi", "first_user_message": "hi"},
    ]
    put_rows(
        home / ".codex/state_5.sqlite",
        "threads",
        *rows,
        schema="CREATE TABLE threads (id, title, first_user_message)",
    )
    assert found("codex", home).titles == [Title("codex_a", "Cart")]
