"""An import that is stored in pieces gives the sessions that it gives whole."""

import json
import os
import sys
import tracemalloc
from unittest.mock import Mock

import pytest

from index.config.data_folder import DataFolder
from index.editing import importing
from index.service import History
from parsers.records import Message, Session
from parsers.shapes import pieces
from tests.parsers.exports.made import one_of_each
from tests.parsers.sources.made import goose, pi
from tests.support.product import Tools, run

TEXTS = ["tea?", "green", "hot?", "70 C", "long?", "a minute"]


@pytest.fixture
def shrink(monkeypatch):
    """From then on, every message is a piece and a task, and every import is a large one."""

    def apply():
        monkeypatch.setattr(pieces, "PIECE_CHARACTERS", 1)
        monkeypatch.setattr(importing, "_TASK_CHARACTERS", 1)
        monkeypatch.setattr(importing, "_WORKER_CHARACTERS", 0)

    return apply


def log(path, texts):
    turns = [
        {"role": "assistant" if number % 2 else "user", "content": text}
        for number, text in enumerate(texts)
    ]
    path.write_text(json.dumps(turns), encoding="utf-8")
    return path


def counts(tools, path):
    report = tools.history.import_paths([path])
    return report.new, report.updated, report.unchanged, report.skipped


def everything(tools):
    return {name: tools.get(name, include=["all"]) for name in tools.listed()}


def test_every_format_is_the_same(tools, tmp_path, shrink):
    folder = tmp_path / "exports"
    folder.mkdir()
    for name, text in one_of_each("tea?", "green").items():
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
    with History(DataFolder(tmp_path / "whole")) as history:
        history.import_paths([folder])
        whole = everything(Tools(history))
    shrink()
    tools.history.import_paths([folder])
    assert everything(tools) == whole != {}


def test_a_log_that_grows_keeps_its_id_and_stays_forgotten(tools, tmp_path, shrink):
    shrink()
    path = tmp_path / "log.json"
    assert counts(tools, log(path, TEXTS[:3])) == (1, 0, 0, 0)
    [name] = tools.listed()
    assert counts(tools, path) == (0, 0, 1, 0)
    assert counts(tools, log(path, TEXTS[:5])) == (0, 1, 0, 0)
    assert (tools.listed(), tools.texts(name)) == ([name], TEXTS[:5])
    run("forget", name)
    assert counts(tools, log(tmp_path / "copy.json", TEXTS)) == (0, 0, 0, 1)


def test_an_agents_file_again_is_compared_in_one_process(tools, tmp_path, shrink, monkeypatch):
    shrink()
    monkeypatch.delattr(importing, "Worker")
    path = pi.history(tmp_path / "elsewhere", [("again", "same")] * 3)
    assert counts(tools, path) == (1, 0, 0, 0)
    assert counts(tools, path) == (0, 0, 1, 0)


def test_a_log_that_is_read_whole_is_stored_without_a_worker(tools, tmp_path, shrink, monkeypatch):
    shrink()
    monkeypatch.delattr(importing, "Worker")
    lines = [{"chat_id": text, "role": "user", "content": text} for text in TEXTS]
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
    assert counts(tools, tmp_path / "log.jsonl") == (6, 0, 0, 0)


def test_a_database_shows_progress_and_is_stored_by_a_worker(tools, tmp_path, shrink, monkeypatch):
    shrink()
    for number in range(1, 5):
        path = goose.history(tmp_path / "elsewhere", [("tea?", "green " * 200_000)], number)
    worker = Mock(wraps=importing.Worker)
    monkeypatch.setattr(importing, "Worker", worker)
    shares = []
    report = tools.history.import_paths([path], None, lambda done, size: shares.append(done / size))
    assert (report.new, worker.call_count) == (4, 1)
    assert any(0.5 < share < 1 for share in shares)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8(tools, tmp_path, shrink):
    path = log(tmp_path / os.fsdecode(b"caf\xe9.json"), TEXTS)
    shrink()
    assert counts(tools, path) == (1, 0, 0, 0)


def test_sessions_that_are_set_aside_take_their_compressed_size():
    def sessions():
        for number in range(40):
            message = Message("user", "text", f"tea {number} " * 100_000)
            yield Session(source="text", external_id=str(number), messages=[message])

    waiting = pieces.set_aside(sessions())
    tracemalloc.start()
    first = next(waiting)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [each.external_id for each in (first, *waiting)] == list(map(str, range(40)))
    # Of 27 MB, the first batch is unpacked and the last was never packed.
    assert held < 3 * pieces.PIECE_CHARACTERS
