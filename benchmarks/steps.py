"""Where the processor's time goes, in a first index and in a search. Not on Windows.

python -m benchmarks.steps --home ~

Everything runs in this one process, which is sampled. The history must be Claude Code's.
"""

import gc
import signal
import time
from collections import Counter
from collections.abc import Callable
from types import FrameType
from unittest.mock import patch

from benchmarks.measuring import Figures, print_columns
from benchmarks.queries import draw_queries
from benchmarks.scratch import add_history_options, histories, parser_for
from index.api.search import SearchRequest
from index.ingest.sync import workers
from index.service import History

# By function. Time counts for the innermost of these that is running.
_INDEXING = {
    "JsonLines.__iter__": "reading lines and decoding JSON (msgspec)",
    "GrowingTranscript.read": "making messages (Python)",
    "CueFinder._find_in_block": "finding places that may hold a secret (NumPy)",
    "secrets_in": "judging them (`re`, Python)",
    "revised_work": "the record of work (Python)",
    "encode": "packing blocks (msgspec)",
    "compress": "compressing them (Zstandard)",
    "Batch.write": "storing them (SQLite)",
    "Store._transaction": "storing them (SQLite)",
    "searched_text": "dropping line numbers (`re`)",
    "Vocabulary.occurrences": "finding words (NumPy)",
    "Vocabulary.__missing__": "analysing each new word (Python)",
    "Inverter._keep": "sorting and writing segments (NumPy)",
    "Indexer.flush": "sorting and writing segments (NumPy)",
    "IndexMaintenance.merge": "sorting and writing segments (NumPy)",
}
_SEARCHING = {
    "make_plan": "reading postings and matching phrases",
    "Scores.__init__": "scoring",
    "Relevance.__init__": "scoring",
    "ResultPage._picks": "choosing messages",
    "texts_at": "unpacking them",
    "HitWriter._fill": "cutting passages",
}
_REST = "everything else"
_SAMPLE_SECONDS = 0.002
_SEARCHED = ("rare word", "common word", "keywords", "sentence", "phrase")
_ROUNDS = 10


def seconds_by_step(steps: dict[str, str], work: Callable[[], object]) -> Counter[str]:
    seconds = Counter(dict.fromkeys([*steps.values(), _REST], 0.0))
    last = time.thread_time()

    def sample(_signal: int, frame: FrameType | None) -> None:
        nonlocal last
        while frame and frame.f_code.co_qualname not in steps:
            frame = frame.f_back
        # A signal waits for a library's call to end, so each sample has its own weight.
        before, last = last, time.thread_time()
        seconds[steps[frame.f_code.co_qualname] if frame else _REST] += last - before

    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, _SAMPLE_SECONDS, _SAMPLE_SECONDS)
    try:
        work()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    if unseen := [step for step, own in seconds.items() if not own]:
        raise SystemExit(f"Never seen running: {unseen}. Try a larger history.")
    return seconds


def measure(seed: int) -> Figures:
    with History() as history, patch.object(workers, "MAX_WORKERS", 1):
        seconds = seconds_by_step(_INDEXING, history.catch_up)
        yield "**A first index**", f"{seconds.total():.1f} s"
        yield from ((step, f"{own:.1f} s") for step, own in seconds.items())

        drawn = draw_queries(seed)
        requests = [SearchRequest(query=text, limit=10) for k in _SEARCHED for text in drawn[k]]
        history.keep_fresh()
        history.search(requests[0])
        seconds = seconds_by_step(_SEARCHING, lambda: list(map(history.search, requests * _ROUNDS)))
        scale = 1000 / (len(requests) * _ROUNDS)
        yield "**A search, on average, without MCP**", f"{seconds.total() * scale:.1f} ms"
        seconds["the rest of a search"] = seconds.pop(_REST)
        yield from ((step, f"{own * scale:.1f} ms") for step, own in seconds.items())


def main() -> None:
    parser = parser_for(__doc__)
    add_history_options(parser)
    options = parser.parse_args()
    # As the command does.
    gc.set_threshold(100_000)
    print_columns((name, measure(options.seed)) for name, _ in histories(options))


if __name__ == "__main__":
    main()
