"""OpenCode."""

import sqlite3
from contextlib import closing

from tests.parsers.exports.made import imported
from tests.parsers.sources.made.files import FOLDER, found, ms, put, text
from tests.parsers.sources.made.opencode import folder, storage, tool, version_1, version_2

ID = "opencode_ses_1"
ASK, REPLY = ({"role": "user"}, text("why?")), ({"role": "assistant"}, text("because"))


def test_version_1(home):
    tokens = {"input": 1, "output": 2, "reasoning": 3, "cache": {"read": 10, "write": 20}}
    reply = {"role": "assistant", "modelID": "m", "tokens": tokens}
    version_1(
        home,
        (
            *ASK,
            {**text("file body"), "synthetic": True},
            {"type": "file", "url": "data:,AA", "filename": "a.png"},
        ),
        (
            reply,
            {"type": "step-start"},
            text("Hmm", "reasoning"),
            tool("ls", status="error", error="gone"),
        ),
        ({"role": "assistant", "summary": True}, text("recap")),
        title="Cart",
        parent_id="ses_0",
    )
    got = found("opencode", home)
    assert [kind for _, kind, _ in got.said] == [
        "text",
        "context",
        "attachment",
        "thinking",
        "tool_call",
        "tool_result",
        "context",
    ]
    assert (got.contents("tool_result"), got.metadata("is_error")) == (["gone"], [True])
    session = got.session
    assert (session.title, session.parent_id) == ("Cart", "opencode_ses_0")
    assert session.resume == f"cd '{FOLDER}' && opencode -s ses_1"
    assert session.metadata == {"model": "m", "tokens": {"input": 31, "output": 5}}


def test_version_2(home):
    call = {
        "type": "tool",
        "id": "c",
        "name": "ls",
        "state": {"status": "completed", "content": [text("a.py")]},
    }
    version_2(
        home,
        ("user", {"text": "why?"}),
        ("assistant", {"model": {"id": "m"}, "content": [call, text("because")]}),
        ("shell", {"command": "pwd", "output": {"output": "/work"}}),
        ("compaction", {"summary": "recap"}),
        title="New session - 2026-03-01T09:00:00.000Z",
    )
    got = found("opencode", home)
    assert [said[2] for said in got.said] == [
        "why?",
        "ls",
        "a.py",
        "because",
        "!pwd",
        "/work",
        "recap",
    ]
    assert (got.session.title, got.session.metadata) == (None, {"model": "m"})


def test_a_note_in_the_new_table_does_not_hide_the_old_rows(home):
    version_1(home, ASK)
    version_2(home, ("model-switched", {}))
    assert found("opencode", home).contents() == ["why?"]


def test_each_upgrade_has_each_message_once(home, tools):
    storage(home, ASK)
    assert tools.texts(ID) == ["why?"]
    version_1(home, ASK, REPLY)
    assert tools.texts(ID) == ["why?", "because"]
    version_2(
        home,
        ("user", {"text": "why?"}),
        ("assistant", {"content": [text("because")]}),
        ("user", {"text": "ok"}),
    )
    assert tools.texts(ID) == ["why?", "because", "ok"]
    storage(home, ASK, REPLY)
    assert tools.texts(ID) == ["why?", "because", "ok"]


def test_a_reply_that_streams_in_place_is_followed(home, tools):
    path = version_1(home, ASK, (REPLY[0], text("bec")))
    assert tools.texts(ID) == ["why?", "bec"]
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE part SET data = replace(data, 'bec', 'because')")
    assert tools.texts(ID) == ["why?", "because"]


def test_every_channels_database_is_read(home):
    version_1(home, ASK).rename(folder(home) / "opencode-beta.db")
    assert found("opencode", home).session.id == ID


def test_a_bad_row_or_file_costs_only_itself(home):
    version_1(home, (*ASK, "{secret"))
    storage(home, (*ASK, "{secret"))
    got = found("opencode", home)
    assert (got.contents(), len(got.problems)) == (["why?"] * 2, 2)
    assert "secret" not in str(got.problems)


def test_ids_and_links_lead_nowhere_outside_the_storage(home):
    outside = put(home / "private/prt.json", text("private")).parent
    storage(home, ({"role": "user", "id": str(outside)}, text("why?")), ({"role": "user"},))
    (folder(home) / "storage/part/msg_1").symlink_to(outside, target_is_directory=True)
    got = found("opencode", home)
    assert (got.contents(), len(got.problems)) == (["why?"], 1)


def test_a_storage_folder_is_imported_with_or_without_its_session_files(home):
    session_file = storage(home, ASK, REPLY)
    assert imported(folder(home)).texts == ["why?", "because"]
    session_file.unlink()
    assert imported(folder(home)).texts == ["why?", "because"]


def test_an_export_is_imported(home):
    info = {"id": "ses_1", "projectID": "p", "directory": FOLDER, "time": {"created": ms()}}
    got = imported(
        put(home / "export.json", {"info": info, "messages": [{"info": ASK[0], "parts": ASK[1:]}]})
    )
    assert (got.ids, got.texts) == ([ID], ["why?"])
