import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.parsers.exports.made import as_lines, chatgpt, imported, turn

CHATS = [json.dumps(chatgpt(f"c{n}", "thé {", '"好"\\'), ensure_ascii=False) for n in range(3)]
IDS = ["chatgpt_c0", "chatgpt_c1", "chatgpt_c2"]


def test_unrecognised_json_is_described_without_its_words(load):
    failure = load(
        [{"uuid": "1", "chat_msgs": [{"sender": 1}], "my oolong note": "oolong"}]
    ).failure
    assert "not recognised" in failure and "oolong" not in failure
    assert "[{uuid: string, chat_msgs: [{sender: number}], …: string}]" in failure
    assert "nearest known format is claude_export" in failure
    assert "--format takes: chatgpt, " in failure


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ('[\n"User: hi",\n"Assistant: hello"\n]', "[string, …]"),
        ([{"role": "admin", "text": "x"}], "{role: string, text: string}"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", "binary"),
        (b"PK\x03\x04 and no more", "incomplete ZIP"),
        (CHATS[0][:-40], "cut short"),
        ('{"a": 1,\n"b" 2}', "not valid at line 2"),
    ],
)
def test_failures_name_their_cause(load, content, cause):
    assert cause in load(content).failure


def test_wrong_calls(load, tmp_path):
    assert "no such file" in imported(tmp_path / "gone").failure
    assert "--format takes" in load(CHATS[0], format_name="chatgtp").failure
    assert "not recognised as librechat" in load(CHATS[0], format_name="librechat").failure


def test_an_empty_export_is_no_failure(load):
    assert "holds no conversations" in load("[]").warnings


@pytest.mark.parametrize(
    ("before", "between"), [("[", ", "), ('{"conversations": [', ","), ("", "\n")]
)
@settings(max_examples=50)
@given(kept=st.integers(1, 2), cut=st.integers(2, len(CHATS[0].encode()) - 1))
def test_a_cut_file_keeps_its_complete_conversations(load, before, between, kept, cut):
    result = load(
        (before + between.join([*CHATS[:kept], ""])).encode() + CHATS[kept].encode()[:cut]
    )
    assert result.ids == IDS[:kept]
    assert result.texts[:2] == ["thé {", '"好"\\']
    assert "cut short" in result.warnings


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("fault", ['"Tea', '"T"ea"', "Tea", "9" * 5000])
def test_a_broken_conversation_costs_no_other(load, place, fault):
    chats = [chat.replace('"Tea"', fault) if n == place else chat for n, chat in enumerate(CHATS)]
    result = load("[\n" + ",\n".join(chats) + "\n]")
    assert result.ids == IDS[:place] + IDS[place + 1 :]
    assert f"(line {place + 2}" in result.warnings


@pytest.mark.parametrize("lax", ["NaN", "9" * 30, '"two\nlines"', "[1, 2, ]", '{"a": ",]", }'])
def test_lax_json_is_read_whole(load, lax):
    result = load("[" + ",".join(CHATS).replace('"title"', f'"x": {lax}, "title"') + ",]")
    assert (result.ids, result.problems) == (IDS, [])


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(["\ud83d", "\ude02", "\\", "ud83d", "é", '"', "["]), min_size=1),
    st.sampled_from([0, (1 << 18) - 45, (1 << 19) - 38]),
    st.booleans(),
)
def test_half_an_emoji_becomes_a_replacement_character(load, pieces, padding, by_line):
    text = "x" * padding + "".join(pieces)
    records = [turn("user", text), turn("assistant", "ok")]
    mended = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    assert load(as_lines(*records) if by_line else records).texts == [mended, "ok"]


def test_bad_lines_are_located_and_their_number_is_bounded(load):
    good = as_lines(turn("user", "a\u2028b"), turn("assistant", "c"))
    result = load('{"role": "us\n' + good + "oolong\n" * 500 + good)
    assert result.texts == ["a\u2028b", "c"] * 2
    assert "(line 1): skipped" in result.warnings and "496 more" in result.warnings
    assert len(result.problems) < 10 and "oolong" not in result.warnings


def test_a_stray_byte_in_a_long_export_spoils_one_character(load):
    chats = [chatgpt("a", "é" * 600_000), chatgpt("b", "a§b")]
    result = load(json.dumps(chats, ensure_ascii=False).encode().replace("§".encode(), b"\xff"))
    assert result.texts == ["é" * 600_000, "a\ufffdb"]
    assert "not UTF-8" in result.warnings
