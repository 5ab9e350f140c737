"""What holds for every format, however the file was saved."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsers.exports.registry import FORMATS, format_names
from tests.parsers.exports.made import imported, one_of_each

PROMPT, REPLY = "Un café à Köln, s’il vous plaît?", "Voilà: “naïve” – 3 €."
FILES = one_of_each(PROMPT, REPLY)
ROOT = Path(__file__).parents[3]
each_format = pytest.mark.parametrize("name", FORMATS)


@each_format
def test_is_recognised_without_a_file_name(load, name):
    result = load(FILES[name])
    assert result.said == [("user", "text", PROMPT), ("assistant", "text", REPLY)]
    assert result.session.source == (FORMATS[name].source or "saved")
    assert result.session.id == f"{result.session.source}_{result.session.external_id}"
    path = Path(result.session.metadata["path"])
    assert result.session.file_time == path.stat().st_mtime
    assert not result.problems
    assert load(FILES[name], format_name=name).ids == result.ids


@each_format
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_saved_on_windows_it_is_the_same(load, name, encoding):
    saved = load(f"\n\n{FILES[name]}\n".replace("\n", "\r\n").encode(encoding), "Renamed.TXT")
    assert saved.texts == [PROMPT, REPLY]
    assert saved.ids == load(FILES[name]).ids
    assert ("Windows-1252" in saved.warnings) == (encoding == "cp1252")


@each_format
def test_a_long_file_in_windows_1252_is_the_same(load, name):
    reply = REPLY + " Très bien." * 100_000
    saved = load(one_of_each(PROMPT, reply)[name].encode("cp1252"))
    assert saved.texts == [PROMPT, reply]
    assert "Windows-1252" in saved.warnings


@each_format
@pytest.mark.parametrize("padding", [b"", b" "])
def test_a_stray_byte_spoils_one_character_and_is_reported_once(load, name, padding):
    saved = load(FILES[name].encode().replace("€".encode(), b"\xff") + padding)
    assert saved.texts == [PROMPT, REPLY.replace("€", "\ufffd")]
    assert saved.warnings.count("not UTF-8") == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_transcript_may_end_in_an_accent_or_within_one(load, encoding):
    text = "User: Un café?\nAssistant: Voilà"
    assert load(text.encode(encoding)).texts == ["Un café?", "Voilà"]
    assert load(text.encode(encoding)[:-1]).texts == ["Un café?", "Voil"]


@each_format
@pytest.mark.parametrize("words", ["Ripe", "Mûre, n’est-ce pas"])
@pytest.mark.parametrize(
    ("saved", "read"),
    [
        (b"\xed\xa0\xbc\xed\xbd\x85", "🍅"),
        (b"\xed\xa0\xbc", "\ufffd"),
        (b"\xf0\x9f\x8d", "\ufffd"),
        (b"\xf0\x9f", "\ufffd"),
    ],
)
def test_a_badly_encoded_emoji_costs_itself_at_most(load, name, words, saved, read):
    result = load(one_of_each(f"{words} @?", "Yes.")[name].encode().replace(b"@", saved))
    assert result.texts == [f"{words} {read}?", "Yes."]
    assert ("U+FFFD" in result.warnings) == (read == "\ufffd")


def test_windows_1252_may_have_a_pair_that_is_also_utf8(load):
    text = "User: „Gruß“ aus Köln\nAssistant: Schön"
    assert load(text.encode("cp1252")).texts == ["„Gruß“ aus Köln", "Schön"]


def test_one_accent_at_the_very_end_shows_windows_1252(load):
    assert load("User: And?\nAssistant: Voilà".encode("cp1252")).texts == ["And?", "Voilà"]


@each_format
def test_a_title_on_top_changes_no_message_and_no_id(load, name):
    titled = load(f"My tea chat\n\n{FILES[name]}")
    assert (titled.texts, titled.ids) == ([PROMPT, REPLY], load(FILES[name]).ids)


@settings(max_examples=40)
@given(st.text(st.characters(min_codepoint=0xA1, categories=["L", "So", "P"]), min_size=1))
def test_utf8_is_never_taken_for_another_encoding(load, words):
    assert load(f"User: {words}\nAssistant: ok").texts == [words, "ok"]


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])


@pytest.mark.parametrize(
    "name", [name for name in FORMATS if name not in ("text", "jsonl", "ms_copilot")]
)
@settings(max_examples=40)
@given(data=st.data())
def test_any_field_may_hold_anything(load, name, data):
    record = json.loads(FILES[name])
    places = list(_places(record))
    holder, key = places[data.draw(st.integers(0, len(places) - 1))]
    holder[key] = data.draw(st.sampled_from([None, 7, -1.5, True, "", "x", [], [[3]], {"a": {}}]))
    result = load(record)
    assert result.sessions or result.problems
    for problem in result.problems:
        assert "Error" not in problem.reason and "Köln" not in problem.reason
    for message in (message for session in result.sessions for message in session.messages):
        assert isinstance(message.content, str) and (message.content or name == "backup")


def test_every_format_is_documented():
    page = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8")
    assert [name for name in FORMATS if f"`{name}`" not in page] == []
    assert {"chatgpt", "goose"} < set(format_names())


def test_the_registry_loads_no_parsing_library():
    heavy = {"ijson", "html.parser", "dateutil", "zstandard"}
    code = f"import sys, parsers.exports.registry; print({heavy} & sys.modules.keys())"
    output = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)
    assert output.strip() == "set()"


def test_real_exports_give_their_counts(samples):
    with (samples / "SOURCES.tsv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["visible_messages"]]
    assert rows
    for row in rows:
        result = imported(samples / row["file"])
        # There, a step that holds only a tool call or a thought is counted too.
        every_step = "tool-only" in row["notes"]
        # And a turn counts once however artifacts divide it, but not if it is only an image.
        turns = {
            (number, message.role, message.metadata.get("id", place))
            for number, session in enumerate(result.sessions)
            for place, message in enumerate(session.messages)
            if every_step or (message.kind == "text" and message.content != "[image]")
        }
        count = len(turns)
        assert count == int(row["visible_messages"]), row["file"]
        if row["conversations"].isdigit():
            assert len(result.sessions) == int(row["conversations"]), row["file"]
