"""What search by meaning costs in time, disk and memory, with a column for each history.

python -m benchmarks.meaning MODEL --home ~ --mb 1000

`benchmarks.quality --model` measures what it gains.
"""

import time
from typing import NamedTuple

from benchmarks.measuring import Figures, median_time, megabytes, print_columns
from benchmarks.programs import OURS, Program, by_meaning
from benchmarks.queries import Queries, draw_queries
from benchmarks.scratch import add_history_options, histories, parser_for
from tests.support.product import Server, run_json


class Served(NamedTuple):
    megabytes_before: float
    search: str
    search_with_also: str
    megabytes_after: float


def serve(queries: Queries) -> Served:
    sentences, also = queries["sentence"], queries["keywords"][:3]
    with Server() as server:
        # For its first look at the sources to end.
        time.sleep(5)
        before = megabytes(server.process.pid)
        server.found("warm up")
        return Served(
            before,
            median_time(server.found, sentences),
            median_time(lambda query: server.found(query, also=also), sentences),
            megabytes(server.process.pid),
        )


def measure(with_model: Program, seed: int) -> Figures:
    OURS.index()
    queries = draw_queries(seed)
    off = serve(queries)
    started = time.perf_counter()
    with_model.index()
    seconds = time.perf_counter() - started
    status = run_json("status")["semantic"]
    if status["problem"]:
        raise SystemExit(status["problem"])
    on = serve(queries)
    yield "Vectors", f"{status['vectors']:,}, in {status['bytes'] / 1e6:.1f} MB"
    yield "Making them", f"{seconds:.0f} s"
    yield "A search through MCP, median", f"{on.search}; {on.search_with_also} with `also`"
    yield (
        "A server's memory before a search: off, on",
        f"{off.megabytes_before:.0f}, {on.megabytes_before:.0f} MB",
    )
    yield "After searching: off, on", f"{off.megabytes_after:.0f}, {on.megabytes_after:.0f} MB"


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("model", type=by_meaning, help="a folder, as `semantic on --model` takes")
    add_history_options(parser)
    options = parser.parse_args()
    print_columns((name, measure(options.model, options.seed)) for name, _ in histories(options))


if __name__ == "__main__":
    main()
