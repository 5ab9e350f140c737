"""Indexes and searches one history of Claude Code transcripts with this server and with others.

python -m benchmarks.peers everychat=/path/to/everychat --mb 1000
python -m benchmarks.peers claude-archive=/path/to/claude-archive-mcp --home ~ --questions FILE

Each program gets a copy of the history, with made-up words planted in prompts, replies, tool calls
and tool output. A word is found if the reply quotes its line.
"""

import argparse
import time
from pathlib import Path
from statistics import median

from benchmarks.made_up import plant_words
from benchmarks.measuring import Figures, disk_megabytes, megabytes, percentile_95, print_columns
from benchmarks.programs import OURS, Program, add_peers, call
from benchmarks.queries import Queries, draw_queries
from benchmarks.questions import Question, ask, read_questions, scores
from benchmarks.scratch import add_history_options, histories, parser_for
from tests.support.product import Server

_KINDS = {
    "rare word": "a rare word",
    "common word": "a common word",
    "keywords": "keywords",
    "sentence": "a sentence",
    "phrase": "a phrase",
}


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def time_searches(program: Program, server: Server, queries: Queries) -> Figures:
    first = program.search(server, query="warm", limit=10)
    yield "first search, ms", _figure(first.milliseconds)
    replies = {
        row: [program.search(server, query=query, limit=10) for query in queries[kind]]
        for kind, row in _KINDS.items()
    }
    every = [reply for own in replies.values() for reply in own]
    if failed := [reply.text for reply in every if reply.is_error]:
        raise SystemExit(f"{program.name}: {len(failed)} searches failed: {failed[0]}")
    times = [reply.milliseconds for reply in every]
    yield "search, median, ms", _figure(median(times))
    yield "search, 95th percentile, ms", _figure(percentile_95(times))
    for row, own in replies.items():
        yield f"{row}, ms", _figure(median(reply.milliseconds for reply in own))
    if program.listing_tool:
        listings = [call(server, program.listing_tool, limit=20) for _ in range(9)]
        yield "listing, ms", _figure(median(reply.milliseconds for reply in listings))
    sizes = [reply.characters for reply in replies["a common word"]]
    yield "a reply, characters", _figure(median(sizes))


def score_questions(program: Program, server: Server, questions: list[Question]) -> Figures:
    """Each gets what an agent would send it. Only ours takes several wordings."""
    outcomes = ask(program, server, questions, "also" if program.is_ours else "reworded")
    yield "a question is sent", "with `also`" if program.is_ours else "reworded"
    yield "a question, ms", _figure(median(each.reply.milliseconds for each in outcomes))
    for name, score in scores(outcomes).items():
        yield f"{name.lower()}, %", score


def measure(
    program: Program, history: Path, queries: Queries, options: argparse.Namespace
) -> Figures:
    """Ours comes first, and fills `queries` from its index."""
    with program.home_with(history) as home:
        planted = plant_words(home, options.seed)
        before = disk_megabytes(home)
        seconds, peak = program.index()
        yield "first index, s", _figure(seconds)
        yield "its peak memory, MB", _figure(peak) if peak else ""
        yield "disk, MB", _figure(disk_megabytes(home) - before)
        if program.is_ours:
            queries |= draw_queries(options.seed)
        started = time.perf_counter()
        with program.serve() as server:
            yield "first reply, s", _figure(time.perf_counter() - started)
            yield from time_searches(program, server, queries)
            yield "server memory, MB", _figure(megabytes(server.process.pid))
            found = sum(
                program.search(server, query=word, limit=10).quotes(line)
                for word, line in planted.items()
            )
            yield "planted words found", f"{found}/{len(planted)}"
            if options.questions:
                yield from score_questions(program, server, options.questions)


def main() -> None:
    parser = parser_for(__doc__)
    add_peers(parser)
    add_history_options(parser)
    parser.add_argument(
        "--questions",
        type=read_questions,
        metavar="FILE",
        help="about the history, as benchmarks.quality describes them",
    )
    options = parser.parse_args()
    for _, home in histories(options):
        queries: Queries = {}
        print_columns(
            (program.name, measure(program, home, queries, options))
            for program in (OURS, *options.peers)
        )


if __name__ == "__main__":
    main()
