"""Times redaction on a history and on the slowest texts known. It prints no secret.

python -m benchmarks.redaction --home ~

The history is indexed without redaction, into a temporary folder that is removed afterwards.
"""

import random
import time
import tracemalloc

from benchmarks import made_up
from benchmarks.measuring import Figures, cost_of, print_columns, seconds_each
from benchmarks.scratch import add_history_options, histories, parser_for
from index.redaction.redact import redact, secrets_in
from index.service import History
from tests.parsers.sources.made.files import put
from tests.support.product import data_folder


def measure_history() -> Figures:
    put(data_folder() / "config.toml", "redact = false")
    cost_of("index")
    characters, seconds, secrets = 0, 0.0, []
    with History() as history:
        for session_id in history.session_ids():
            texts = [message.content for message in history.whole_session(session_id)[1]]
            started = time.thread_time()
            found = secrets_in(texts)
            seconds += time.thread_time() - started
            characters += sum(map(len, texts))
            secrets += [texts[n][start:end] for n in found for start, end in set(found[n])]
    yield "text", f"{characters / 1e6:.0f} MB"
    yield "CPU time", f"{seconds:.2f} s"
    yield "secrets found", f"{len(secrets):,}, of {len(set(secrets)):,} distinct values"


def measure_hard_texts(megabytes: float, seed: int) -> Figures:
    for piece in ("token=", ":5432"):
        [seconds] = seconds_each(redact, [piece * (100_000 // len(piece))])
        yield f"100 kB of `{piece}`", f"{seconds:.2f} s"
    rng = random.Random(seed)
    log = made_up.log(rng, megabytes)
    for name, end in (("without secrets", ""), ("with one", f"api_key={rng.randbytes(16).hex()}")):
        text = log + end
        tracemalloc.start()
        redact(text)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield f"a log of {megabytes:g} MB {name}", f"{peak / 1e6:.0f} MB more"


def main() -> None:
    parser = parser_for(__doc__)
    add_history_options(parser)
    parser.add_argument("--log-mb", type=float, default=40, help="the size of one tool result")
    options = parser.parse_args()
    print_columns((name, measure_history()) for name, _ in histories(options))
    print_columns([("Redaction takes", measure_hard_texts(options.log_mb, options.seed))])


if __name__ == "__main__":
    main()
