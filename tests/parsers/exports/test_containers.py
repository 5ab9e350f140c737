import gzip
import sqlite3
from contextlib import closing

import pytest
import zstandard

from parsers.exports.importer import read_path
from tests.parsers.exports.made import as_bytes, as_lines, chatgpt, claude, imported, turn, zipped

EXPORT = {
    "export/conversations-000.json": [chatgpt("a")],
    "export/conversations-001.json": [chatgpt("b")],
    "export/user.json": {"email": "someone@example.com"},
    "export/chat.html": "<html>",
    "export/file-1.dat": b"\0\1",
    "__MACOSX/export/._conversations-000.json": b"\0\5",
}
AGENT_LINES = as_lines(
    {"type": "queue-operation", "operation": "dequeue", "sessionId": "s1"},
    {"type": "user", "sessionId": "s1", "uuid": "u", "message": turn("user", "hi")},
)


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def test_shards_are_read_and_companions_pass_unmentioned(load):
    result = load(zipped(EXPORT), "export.zip")
    assert (result.ids, result.problems) == (["chatgpt_a", "chatgpt_b"], [])
    path = result.sessions[0].metadata["path"].replace("\\", "/")
    assert path.endswith("export.zip/export/conversations-000.json")


def test_an_export_inside_another_zip(load):
    result = load(zipped({"Activity/Conversations_1-chatgpt-0001.zip": zipped(EXPORT)}))
    assert result.ids == ["chatgpt_a", "chatgpt_b"]


def test_a_member_cannot_name_a_path_outside_its_archive(load):
    result = load(zipped({"/../../a.json": [chatgpt()]}), "x.zip")
    assert result.session.metadata["path"].replace("\\", "/").endswith("/x.zip/a.json")


@pytest.mark.parametrize("pack", [gzip.compress, zstandard.compress])
def test_compressed_files(load, pack):
    assert load(pack(as_bytes([chatgpt()]))).ids == ["chatgpt_c1"]
    assert load(pack(AGENT_LINES.encode()), "s1.jsonl.zst").texts == ["hi"]


def test_a_folder_sums_up_what_is_unrelated(tmp_path):
    guide = "Words.\n" * 30 + "User: an example\nAssistant: of a dialogue"
    others = {f"settings/{number}.json": {"theme": "dark"} for number in range(40)}
    folder = fill(tmp_path / "in", {**EXPORT, **others, "guide.md": guide})
    result = imported(folder)
    assert result.ids == ["chatgpt_a", "chatgpt_b"]
    assert len(result.problems) == 1 and "no known format: 41" in result.warnings
    assert imported(folder / "guide.md").texts == ["an example", "of a dialogue"]


def test_a_container_without_conversations_fails(load, tmp_path):
    assert "holds no conversations" in load(zipped({"photo.png": b"\0"})).failure
    assert "{theme: string}" in imported(fill(tmp_path / "in", {"a.json": {"theme": "x"}})).failure


def test_an_unreadable_shard_is_a_failure_of_its_own(load):
    result = load(zipped({**EXPORT, "export/conversations-002.json": '[{"id": "c", "ti'}))
    [problem] = result.problems
    assert len(result.sessions) == 2 and problem.failed and "cut short" in problem.reason


def test_links_out_of_a_folder_are_not_followed(tmp_path):
    outside = fill(tmp_path / "outside", {"b.json": [chatgpt("b")]})
    folder = fill(tmp_path / "in", {"a.json": [chatgpt("a")]})
    try:
        for name, target in {"b.json": outside / "b.json", "more": outside, "loop": folder}.items():
            (folder / name).symlink_to(target)
    except OSError:
        pytest.skip("this account cannot make links")
    result = imported(folder)
    assert result.ids == ["chatgpt_a"] and result.warnings.count("link out of the folder") == 2


def test_a_claude_manifest_leads_to_the_parts_beside_it(tmp_path):
    names = ["conversations-000.zip", "conversations-001.zip", "light_metadata-000.zip"]
    files = [{"filename": name, "export_url": "https://example.com/once"} for name in names]
    folder = fill(tmp_path / "in", {"manifest-1.json": {"data_files": files}})
    failure = imported(folder / "manifest-1.json").failure
    assert "download" in failure and "example.com" not in failure
    parts = {names[0]: {"conversations.json": [claude()]}, names[2]: {"users.json": []}}
    fill(folder, {name: zipped(members) for name, members in parts.items()})
    for path in (folder / "manifest-1.json", folder):
        result = imported(path)
        assert result.ids == ["claude_export_c1"] and names[1] in result.warnings
    assert "holds no conversations" in imported(folder / names[2]).warnings


def test_an_agents_file_is_read_by_its_own_reader(load):
    for content in (AGENT_LINES.encode("utf-16"), zipped({"projects/p/s1.jsonl": AGENT_LINES})):
        result = load(content, "s1.jsonl")
        assert (result.ids, result.texts, result.problems) == (["claude_s1"], ["hi"], [])


def test_databases(load, tmp_path):
    path = tmp_path / "copy.db"
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE sessions (id, name)")
        assert "['sessions']" in imported(path).failure
        database.executescript(
            "CREATE TABLE messages (id, session_id, role, content_json, created_timestamp);"
            "INSERT INTO sessions VALUES ('20260125_1', 'Tea');"
            """INSERT INTO messages VALUES (1, '20260125_1', 'user',
                '[{"type": "text", "text": "hi"}]', 1769335200);"""
        )
    for result in (imported(path), load(zipped({"sessions.db": path.read_bytes()}))):
        assert (result.ids, result.texts) == (["20260125_1"], ["hi"])


def test_sessions_come_while_the_file_is_read_and_progress_only_rises(tmp_path):
    chats = [chatgpt(f"c{number}", "word " * 2000) for number in range(500)]
    path = fill(tmp_path, {"big.json": {"conversations": chats}}) / "big.json"
    steps = []
    items = read_path(path, progress=lambda done, total: steps.append(done / total))
    assert next(items).id == "chatgpt_c0" and steps[-1] < 0.5
    assert len(list(items)) == 499
    assert steps == sorted(steps) and steps[-1] == 1
