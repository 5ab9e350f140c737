"""Long runs that the test suite has only short versions of. Each fails if anything is wrong."""

import argparse
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil

from benchmarks import made_up
from benchmarks.scratch import megabytes, report, scratch, spread, time_each
from index.service import History
from tests.support.goose_store import GooseStore
from tests.support.kills import kill_and_check
from tests.support.product import Server, Tools, data_folder, eventually, run


def segments() -> int:
    return len(list(data_folder().glob("index-*/*.seg")))


def kills(home: Path, folder: Path, options: argparse.Namespace) -> None:
    saves = kill_and_check(home, folder / "clean", options.count or 200, options.seed)
    report(
        f"{options.count or 200} kills",
        f"equal to a clean build; all {saves:,} acknowledged saves kept",
    )


def crowd(home: Path, _: Path, options: argparse.Namespace) -> None:
    """Eight servers search while transcripts grow, for `count` seconds."""
    sessions = made_up.write_history(home, options.mb, int(options.mb), options.seed)[:10]
    run("index")
    prose, written = made_up.Prose(options.seed), []
    deadline = time.monotonic() + (options.count or 300)

    def search(server: Server) -> int:
        calls = 0
        while time.monotonic() < deadline:
            found = server.found(prose.text(3))
            assert len(found) == len(set(found))
            if settled := [each for each in written[-200:] if each[2] < time.monotonic() - 10]:
                word, session_id, _ = random.choice(settled)
                (hit,) = server.call("chat_history_search", query=word)["results"]
                assert (hit["session"]["id"], len(hit["matches"])) == (session_id, 1)
                assert word in hit["matches"][0]["snippet"]
            calls += 1 + bool(settled)
            time.sleep(0.15)
        return calls

    with ExitStack() as stack, ThreadPoolExecutor(8) as threads:
        servers = [stack.enter_context(Server()) for _ in range(8)]
        processes = [psutil.Process(server.process.pid) for server in servers]
        searching = [threads.submit(search, server) for server in servers]
        samples = []
        while time.monotonic() < deadline:
            session, word = prose.rng.choice(sessions), f"mark{len(written)}x"
            session.write(made_up.exchange(session, prose) + session.line("user", word))
            written.append((word, session.id, time.monotonic()))
            if len(written) % 50 == 0:
                samples.append(
                    (
                        segments(),
                        max(each.num_fds() for each in processes),
                        max(megabytes(each.pid) for each in processes),
                    )
                )
            time.sleep(0.1)
        report("searches without an error", sum(each.result() for each in searching))
        for server in servers:
            eventually(lambda server=server: server.found(written[-1][0]))
        for number, (word, session_id, _) in enumerate(written):
            (hit,) = servers[number % 8].call("chat_history_search", query=word)["results"]
            assert (hit["session"]["id"], len(hit["matches"])) == (session_id, 1)
    report("appends, each found once", len(written))
    halves = samples[: len(samples) // 2], samples[len(samples) // 2 :]
    for column, name in enumerate(("segments", "open files of a server", "MB of a server")):
        report(
            f"most {name}, first and second half",
            [round(max(each[column] for each in half)) for half in halves],
        )


def freshness(home: Path, _: Path, options: argparse.Namespace) -> None:
    """From an append to its showing in the server that does not watch, and the cost of idling."""
    small = made_up.write_history(home, options.mb, int(options.mb), options.seed)[0]
    (huge,) = made_up.write_history(home, 200, 1, options.seed + 1)
    goose = GooseStore(home)
    goose.session("20260302_1", "hello")
    run("index")
    appends = {
        "a transcript": small.user,
        "a 200 MB transcript": huge.user,
        "goose": lambda word: goose.say("20260302_1", word),
    }
    with Server() as first, Server() as second:
        time.sleep(5)
        for kind, (name, append) in enumerate(appends.items()):
            seconds = []
            for number in range(options.count or 40):
                time.sleep(random.uniform(0, 0.4))
                append(word := f"mark{kind}x{number}")
                started = time.perf_counter()
                eventually(lambda word=word: first.found(word) and second.found(word))
                seconds.append(time.perf_counter() - started)
            report(f"append to {name} until two servers find it", spread(seconds))
        processes = [psutil.Process(server.process.pid) for server in (first, second)]
        before = [sum(each.cpu_times()[:2]) for each in processes]
        time.sleep(65)
        shares = [
            (sum(each.cpu_times()[:2]) - used) / 65
            for each, used in zip(processes, before, strict=True)
        ]
        report("idle share of a core, each server", ", ".join(f"{share:.2%}" for share in shares))
    goose.close()


def appends(home: Path, _: Path, options: argparse.Namespace) -> None:
    """An index that has taken many small appends, beside the same one rebuilt."""
    sessions = made_up.write_history(home, options.mb, int(options.mb), options.seed)[:20]
    prose = made_up.Prose(options.seed)
    queries = [prose.text(3) for _ in range(200)]
    with History() as history:
        tools = Tools(history)
        history.catch_up()

        def append(_: int) -> None:
            prose.rng.choice(sessions).user(prose.text(20))
            history.catch_up()

        time_each("append and catch up", append, range(options.count or 10_000))
        results = []
        for name in ("appended", "rebuilt"):
            results.append([tools.found(query) for query in queries])
            size = sum(path.stat().st_size for path in data_folder().rglob("*")) / 1e6
            with Server() as server:
                server.found("warm up")
                time_each(
                    f"search, {name} ({segments()} segments, {size:.0f} MB)", server.found, queries
                )
            history.discard_index()
        assert results[0] == results[1]


def main() -> None:
    runs = {each.__name__: each for each in (kills, crowd, freshness, appends)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", choices=runs)
    parser.add_argument("--mb", type=float, default=100, help="the size of the history to generate")
    parser.add_argument("--count", type=int, help="kills, seconds or appends")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with scratch(None) as (home, folder):
        runs[options.run](home, folder, options)


if __name__ == "__main__":
    main()
