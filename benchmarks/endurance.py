"""Long runs that the test suite has only short versions of. Each fails if anything is wrong."""

import argparse
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import psutil

from benchmarks import made_up
from benchmarks.measuring import (
    cost_of,
    disk_megabytes,
    idle_shares,
    megabytes,
    percentile_95,
    print_row,
    seconds_each,
)
from benchmarks.scratch import parser_for, scratch
from index.service import History
from tests.support.goose_store import GooseStore
from tests.support.kills import kill_and_check
from tests.support.product import Server, Tools, data_folder, eventually


def segments() -> int:
    return len(list(data_folder().glob("index-*/*.seg")))


def spread(seconds: list[float]) -> str:
    return f"{median(seconds) * 1000:.1f} ms (95th percentile {percentile_95(seconds) * 1000:.1f})"


def check_found_once(server: Server, word: str, session_id: str) -> None:
    (hit,) = server.call("chat_history_search", query=word)["results"]
    assert (hit["session"]["id"], len(hit["matches"])) == (session_id, 1)
    assert word in hit["matches"][0]["snippet"]


def kills(home: Path, folder: Path, options: argparse.Namespace) -> None:
    count = options.count or 200
    saves = kill_and_check(home, folder / "clean", count, options.seed)
    print_row(
        f"`kills`: {count} servers killed at random while indexing, merging and saving",
        f"results equal a clean build's; all {saves:,} acknowledged saves kept",
    )


def crowd(home: Path, _: Path, options: argparse.Namespace) -> None:
    """Eight servers search while transcripts grow, for `count` seconds."""
    sessions = made_up.write_history(home, options.mb, int(options.mb), options.seed)[:10]
    cost_of("index")
    prose, written = made_up.Prose(options.seed), []
    seconds = options.count or 300

    def search(server: Server) -> int:
        calls = 0
        while time.monotonic() < deadline:
            found = server.found(prose.text(3))
            assert len(found) == len(set(found))
            if settled := [each for each in written[-200:] if each[2] < time.monotonic() - 10]:
                word, session_id, _ = random.choice(settled)
                check_found_once(server, word, session_id)
            calls += 1 + bool(settled)
            time.sleep(0.15)
        return calls

    with ExitStack() as stack, ThreadPoolExecutor(8) as threads:
        servers = [stack.enter_context(Server()) for _ in range(8)]
        processes = [psutil.Process(server.process.pid) for server in servers]
        deadline = time.monotonic() + seconds
        searching = [threads.submit(search, server) for server in servers]
        samples = []
        while time.monotonic() < deadline:
            session, word = prose.rng.choice(sessions), f"mark{len(written)}x"
            session.write(made_up.exchange(session, prose) + session.line("user", word))
            written.append((word, session.id, time.monotonic()))
            if len(written) % 50 == 1:
                samples.append(
                    (
                        segments(),
                        max(each.num_fds() for each in processes),
                        max(megabytes(each.pid) for each in processes),
                    )
                )
            time.sleep(0.1)
        searches = sum(each.result() for each in searching)
        for server in servers:
            eventually(lambda server=server: server.found(written[-1][0]))
        for number, (word, session_id, _) in enumerate(written):
            check_found_once(servers[number % 8], word, session_id)
    most_segments, files, memory = map(max, zip(*samples, strict=True))
    early_memory = max(each[2] for each in samples[: len(samples) // 2 + 1])
    print_row(
        f"`crowd`: eight servers search for {seconds} s while transcripts grow",
        f"{searches:,} searches without an error; each of {len(written):,} appends found once; "
        f"at most {most_segments} segments, and {files} open files and {memory:.0f} MB a server "
        f"({early_memory:.0f} MB in the first half)",
    )


def freshness(home: Path, _: Path, options: argparse.Namespace) -> None:
    """From an append to its showing in the server that does not watch, and the cost of idling."""
    small = made_up.write_history(home, options.mb, int(options.mb), options.seed)[0]
    (huge,) = made_up.write_history(home, 200, 1, options.seed + 1)
    goose = GooseStore(home)
    goose.session("20260302_1", "hello")
    cost_of("index")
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
            print_row(
                f"`freshness`: an append to {name} until two servers find it", spread(seconds)
            )
        shares = ", ".join(f"{share:.2%}" for share in idle_shares([first, second], 65))
        print_row("`freshness`: the share of a core that each takes when idle", shares)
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

        seconds = seconds_each(append, range(options.count or 10_000))
        print_row("`appends`: append and catch up", spread(seconds))
        results = []
        for name in ("appended", "rebuilt"):
            results.append([tools.found(query) for query in queries])
            size = f"{segments()} segments, {disk_megabytes(data_folder()):.0f} MB"
            with Server() as server:
                server.found("warm up")
                seconds = seconds_each(server.found, queries)
            print_row(f"`appends`: a search, {name} ({size})", spread(seconds))
            history.discard_index()
        assert results[0] == results[1]


def main() -> None:
    runs = {each.__name__: each for each in (kills, crowd, freshness, appends)}
    parser = parser_for(__doc__)
    parser.add_argument("run", choices=runs)
    parser.add_argument("--mb", type=float, default=100, help="the size of the history to generate")
    parser.add_argument("--count", type=int, help="kills, seconds or appends")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with scratch() as (home, folder):
        runs[options.run](home, folder, options)


if __name__ == "__main__":
    main()
