"""Input past a limit is refused by name, in a process whose memory is capped."""

import gzip
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.parsers.exports.made import chatgpt, zipped

MIB = 1 << 20
GOOD = json.dumps(chatgpt()).encode()
CAPPED_IMPORT = """
import sys
from pathlib import Path
from parsers.exports.importer import read_path
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))
for item in read_path(Path(sys.argv[1])):
    print(getattr(item, "id", None) or item.reason)
"""


@pytest.fixture
def capped(tmp_path):
    def run(*pieces):
        path = tmp_path / "file"
        with path.open("wb") as file:
            file.writelines(pieces)
        command = [sys.executable, "-c", CAPPED_IMPORT, path]
        output = subprocess.check_output(command, cwd=Path(__file__).parents[3], text=True)
        path.unlink()
        return output

    return run


@pytest.mark.parametrize("opener", [b"[", b'{"a":'])
def test_nesting(capped, opener):
    assert "limit of 20,000 levels" in capped(opener * 300_000)


@pytest.mark.parametrize("depth", [30_000, 300_000])
def test_a_record_that_is_too_deep_costs_no_other(capped, depth):
    if depth == 30_000 and sys.version_info >= (3, 14):
        pytest.skip("this Python's own parser reads as deep as its stack allows")
    output = capped(b'[{"a":', b"[" * depth, b"]" * depth, b"},", GOOD, b"]")
    assert "limit of 20,000 levels" in output and "chatgpt_c1" in output


@pytest.mark.parametrize(
    ("before", "after"),
    [(b"[", b"," + GOOD + b"]"), (b"{}\n{}\n", b"\n" + GOOD)],
    ids=["array", "lines"],
)
def test_a_record_that_is_too_large_costs_no_other(capped, before, after):
    output = capped(before, b'{"a": "', *[b"x" * MIB] * 130, b'"}', after)
    assert "limit of 128 MiB" in output and "chatgpt_c1" in output


def test_a_transcript_that_is_too_large(capped):
    assert "limit of 64 MiB" in capped(b"User: hi\nAssistant: ", *[b"x" * MIB] * 65)


def test_zip_expansion(capped, tmp_path):
    path = tmp_path / "bomb.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(26):
            archive.writestr(f"{number}.json", b" " * 10 * MIB)
    assert "limit of 200 times its size" in capped(path.read_bytes())


def test_gzip_expansion(capped):
    pieces = [gzip.compress(b"[" + GOOD), *[gzip.compress(b" " * MIB)] * 1000]
    assert "limit of 200 times its size" in capped(*pieces)


def test_archives_within_archives(load):
    content = GOOD
    for _ in range(4):
        content = zipped({"inner.zip": content})
    assert "limit of 3 levels" in load(content).failure


def test_endless_damage(load):
    result = load(b"[" + GOOD + b', {"a" 1}' * 5000 + b"]")
    assert result.ids == ["chatgpt_c1"] and "1,000 damaged places" in result.warnings


@pytest.mark.parametrize("ending", ["", "\n```\n", '\n{"messages": []}'])
def test_an_object_that_is_streamed_is_read_as_a_short_one_is(load, ending):
    turns = [{"role": "user", "content": f"{number} " + "x" * 500} for number in range(4000)]
    result = load(json.dumps({"title": "Tea", "messages": turns}) + ending)
    assert result.session.title == "Tea"
    assert result.contents() == [turn["content"] for turn in turns]
