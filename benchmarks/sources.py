"""Times the first index of each source, on the same generated conversations.

python -m benchmarks.sources --mb 5 20
python -m benchmarks.sources --mb 5 20 --sessions 1 --source goose codex
"""

from importlib import import_module

from benchmarks.made_up import Conversation, Prose, conversation
from benchmarks.measuring import (
    Cost,
    check_stored,
    cost_of,
    disk_megabytes,
    print_header,
    print_row,
)
from benchmarks.scratch import parser_for, scratch
from parsers.sources.registry import SOURCES
from tests.parsers.sources.made.files import put
from tests.support.product import data_folder

_SESSIONS_PER_MB = 10


def time_source(
    name: str, conversations: list[Conversation], **sampling: float
) -> tuple[float, Cost]:
    """The megabytes of its files, and what indexing them takes."""
    made = import_module(f"tests.parsers.sources.made.{name}")
    with scratch() as (home, _):
        # Aider has no central folder.
        if name == "aider":
            put(data_folder() / "config.toml", f"[roots]\naider = ['{home}']")
        for number, exchanges in enumerate(conversations, 1):
            made.history(home, exchanges, number)
        cost = cost_of("index", **sampling)
        check_stored(name, len(conversations), 2 * sum(map(len, conversations)))
        return disk_megabytes(home), cost


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument(
        "--mb", type=float, nargs="+", default=[20], help="how much text the history holds"
    )
    parser.add_argument(
        "--sessions", type=int, help=f"how many it has (default: {_SESSIONS_PER_MB} for each MB)"
    )
    parser.add_argument("--source", nargs="+", choices=SOURCES, default=SOURCES)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    prose, histories = Prose(options.seed), {}
    for megabytes in options.mb:
        count = options.sessions or max(round(megabytes * _SESSIONS_PER_MB), 1)
        histories[megabytes] = [conversation(prose, megabytes * 1e6 / count) for _ in range(count)]
    print_header("Source", "Text", "Its files", "First index")
    for name in options.source:
        for megabytes, conversations in histories.items():
            on_disk, cost = time_source(name, conversations)
            print_row(f"`{name}`", f"{megabytes:g} MB", f"{on_disk:.0f} MB", cost)


if __name__ == "__main__":
    main()
