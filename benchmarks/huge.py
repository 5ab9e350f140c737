"""The peak memory and the time that one huge input takes.

python -m benchmarks.huge
python -m benchmarks.huge --scale 0.05 --input log colours
"""

from benchmarks import made_up
from benchmarks.imports import time_import
from benchmarks.measuring import Cost, check_stored, cost_of, print_header, print_row
from benchmarks.scratch import parser_for, scratch
from benchmarks.sources import time_source
from parsers.sources.registry import SOURCES
from tests.support.transcripts import Transcript

# One copy of a large text may live for only a few hundredths of a second.
_SAMPLING = {"sample_every": 0.02}

Row = tuple[str, list[Cost]]


def session(megabytes: float, prose: made_up.Prose) -> Row:
    conversations = [made_up.conversation(prose, megabytes * 1e6)]
    costs = [time_source(name, conversations, **_SAMPLING)[1] for name in SOURCES]
    return f"a session with {megabytes:g} MB of text, by source", costs


def _index_result(output: str) -> Cost:
    with scratch() as (home, _):
        asked = Transcript(home).user("Why is it slow?")
        asked.tool("Bash", {"command": "cat server.log"}, output).assistant("It waits for a lock.")
        cost = cost_of("index", **_SAMPLING)
        check_stored("a tool result", sessions=1, messages=4)
    return cost


def log(megabytes: float, prose: made_up.Prose) -> Row:
    cost = _index_result(made_up.log(prose.rng, megabytes))
    return f"a tool result of {megabytes:g} MB: a log full of ids", [cost]


def colours(megabytes: float, prose: made_up.Prose) -> Row:
    cost = _index_result(made_up.log(prose.rng, megabytes, level="🚀 \x1b[32minfo\x1b[0m"))
    return "the same with emoji and colour codes", [cost]


def takeout(megabytes: float, prose: made_up.Prose) -> Row:
    done = time_import("gemini_takeout", megabytes, prose, **_SAMPLING)
    return f"a Takeout of {megabytes:g} MB", [done.cost]


def messages(megabytes: float, prose: made_up.Prose) -> Row:
    done = time_import("openai_messages", megabytes, prose, **_SAMPLING)
    return f"one list of {done.messages:,} messages, {megabytes:g} MB", [done.cost]


def _span(values: tuple[float, ...], form: str) -> str:
    return " to ".join(dict.fromkeys(format(each, form) for each in (min(values), max(values))))


def main() -> None:
    sizes = {session: 100, log: 40, colours: 40, takeout: 170, messages: 170}
    names = [each.__name__ for each in sizes]
    parser = parser_for(__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    parser.add_argument("--input", nargs="+", choices=names, default=names)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    prose = made_up.Prose(options.seed)
    print_header("One huge input", "Peak memory", "Time")
    for measure, megabytes in sizes.items():
        if measure.__name__ in options.input:
            row, costs = measure(megabytes * options.scale, prose)
            seconds, peaks = zip(*costs, strict=True)
            print_row(row, f"{_span(peaks, '.0f')} MB", f"{_span(seconds, '.1f')} s")


if __name__ == "__main__":
    main()
