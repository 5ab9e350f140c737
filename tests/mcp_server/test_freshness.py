"""Running servers follow their sources, share one data folder, and survive one another."""

import shutil
import sys
from contextlib import ExitStack

import psutil
import pytest

from index.ingest.write.writer import Writer
from index.service import History
from parsers.records import Message, Session
from tests.support.goose_store import GooseStore
from tests.support.product import Server, data_folder, eventually, run, run_json
from tests.support.transcripts import Transcript


def test_every_server_follows_sources_that_appear_grow_move_and_go(home):
    with Server() as first, Server() as second:

        def everywhere(query, session_id):
            eventually(lambda: first.found(query) == second.found(query) == [session_id])

        assert first.call("list_sessions")["total"] == 0
        session = Transcript(home).user("walrus")
        everywhere("walrus", session.id)
        line = session.line("user", "narwhal")
        session.write(line[:40])
        other = Transcript(home, "/work/blog").user("quokka")
        everywhere("quokka", other.id)
        session.write(line[40:])
        everywhere("narwhal", session.id)

        goose = GooseStore(home)
        everywhere("wombat", goose.session("20260302_1", "wombat"))
        goose.say("20260302_1", "numbat")
        everywhere("numbat", "20260302_1")
        goose.close()

        shutil.rmtree(other.path.parent)
        eventually(lambda: second.call("get_session", session_id=other.id)["session"]["archived"])
        saved = first.call("save_session", text="axolotl")["session"]["id"]
        assert second.found("axolotl") == [saved]
        assert "skipped" not in run("index").stderr


def test_when_the_watching_server_is_killed_another_takes_over(home):
    session = Transcript(home).user("start")
    with ExitStack() as stack:
        servers = [stack.enter_context(Server()) for _ in range(3)]
        for server, word in zip(servers, ("walrus", "narwhal", "quokka"), strict=True):
            session.user(word)
            eventually(lambda server=server, word=word: server.found(word))
            server.process.kill()


def test_changes_are_found_where_watching_does_not_work(home, monkeypatch, tools):
    def refuse(*_, **__):
        raise OSError("no more watches")

    monkeypatch.setattr("watchfiles.watch", refuse)
    Transcript(home).user("walrus")
    with History() as history:
        history.keep_fresh()
        eventually(lambda: len(history.session_ids()) == 1)
        for count in (2, 3):
            Transcript(home).user("narwhal")
            eventually(lambda count=count: len(history.session_ids()) == count)


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_link_that_leads_to_itself_costs_no_other_history(home):
    def loop(path):
        path.symlink_to(path)

    session = Transcript(home).user("walrus")
    loop(session.path.with_name("before.jsonl"))
    loop(session.path.parent.with_name("project"))
    loop(home / ".codex")
    assert session.id in run("list").stdout
    run("status")
    with Server() as server:
        for word in ("narwhal", "quokka"):
            loop(session.path.with_name(f"{word}.jsonl"))
            session.user(word)
            eventually(lambda word=word: server.found(word))
        assert "notice" not in server.call("list_sessions")


def test_a_running_server_repairs_its_index(home):
    session = Transcript(home).user("walrus")
    with Server() as server:
        assert server.found("walrus") == [session.id]
        for path in data_folder().glob("index-*/*.seg"):
            path.unlink()
        assert server.found("walrus") == [session.id]
        shutil.rmtree(next(data_folder().glob("index-*")))
        assert server.found("walrus") == [session.id]


def test_a_first_start_answers_while_indexing_and_leaves_no_worker_behind(home):
    words = " ".join(f"word{number}" for number in range(2000))
    for _ in range(40):
        session = Transcript(home)
        session.write(b"".join(session.line("user", f"walrus {words}") for _ in range(60)))
    with Server() as server:
        eventually(lambda: workers_of(server))
        # Held still, so that the answers do not depend on how fast this machine indexes.
        workers = set()
        while running := workers_of(server) - workers:
            for worker in running:
                worker.suspend()
            workers |= running
        assert "Still indexing (" in server.call("list_sessions")["notice"]
        saved = server.call("save_session", text="narwhal")["session"]["id"]
        assert server.found("narwhal") == [saved]
        for worker in workers:
            worker.resume()
        server.process.kill()
    eventually(lambda: all(has_ended(worker) for worker in workers))
    with Server() as server:
        eventually(lambda: "notice" not in server.call("list_sessions"), seconds=90)
        assert server.call("chat_history_search", query="walrus")["total"] == 40
        eventually(lambda: not workers_of(server))


def workers_of(server):
    """On Windows, the server and each worker run below a virtual environment's launcher."""
    return set(filter(is_worker, psutil.Process(server.process.pid).children(recursive=True)))


def is_worker(process):
    try:
        return "index.ingest.sync.workers" in " ".join(process.cmdline())
    except psutil.NoSuchProcess as error:
        # One that has ended is still left behind until it is waited for.
        return isinstance(error, psutil.ZombieProcess)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_server_admits_and_then_indexes_what_a_dead_writer_only_stored(home):
    Transcript(home).user("narwhal")
    with Server() as server, History() as history:
        eventually(lambda: server.found("narwhal"))
        # Enough messages to fill a batch for the store, and too few words to fill a segment.
        long = [Message("user", "text", f"walrus{' ' * 4000}.") for _ in range(1000)]
        writer = Writer.of(history._workspace)
        for name in ("1", "2"):
            writer.add(Session(source="text", external_id=name, messages=long))
        reply = server.call("chat_history_search", query="walrus")
        assert reply["results"] or "Still indexing" in reply["notice"]
        assert eventually(lambda: server.found("walrus")) == ["text_1"]
        eventually(lambda: "notice" not in server.call("list_sessions"))


def test_a_command_leaves_a_large_history_to_the_server_only_while_that_follows_it(
    home, monkeypatch
):
    monkeypatch.setattr("index.ingest.sync.follower._MANY_FILES", 0)
    session = Transcript(home).user("walrus")

    def is_left_to_the_server():
        with History() as history:
            history.catch_up_to_read(patience=-1)
            return history._is_followed

    with History() as server:
        server.keep_fresh()
        eventually(is_left_to_the_server)
        session.user("narwhal")
        eventually(lambda: run_json("search", "narwhal")["total"])
    eventually(lambda: not is_left_to_the_server())
    session.user("beluga")
    assert run_json("search", "beluga")["total"] == 1
