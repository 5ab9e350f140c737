"""Times the first index of each source, on the same generated conversations.

python -m benchmarks.sources --mb 5 20
python -m benchmarks.sources --mb 5 20 --sessions 1 --source goose codex
"""

import argparse
from importlib import import_module

from benchmarks.made_up import Prose
from benchmarks.scratch import scratch, time_command
from index.service import History
from parsers.sources.registry import SOURCES
from tests.parsers.sources.made.files import put
from tests.support.product import data_folder

_SESSIONS_PER_MB = 10


def conversation(prose: Prose, characters: float) -> list[tuple[str, str]]:
    exchanges = []
    while characters > 0:
        exchanges.append((prose.prompt(), prose.text(300)))
        characters -= sum(map(len, exchanges[-1]))
    return exchanges


def time_source(name: str, conversations: list[list[tuple[str, str]]], megabytes: float) -> None:
    made = import_module(f"tests.parsers.sources.made.{name}")
    with scratch(None) as (home, _):
        # Aider has no central folder.
        put(data_folder() / "config.toml", f"[roots]\naider = ['{home}']" * (name == "aider"))
        for number, exchanges in enumerate(conversations, 1):
            made.history(home, exchanges, number)
        on_disk = sum(path.stat().st_size for path in home.rglob("*") if path.is_file())
        time_command(f"`{name}` | {megabytes:g} MB | {on_disk / 1e6:.0f} MB", "index")
        with History() as history:
            if (stored := len(history.session_ids())) != len(conversations):
                raise SystemExit(f"{name}: {stored} of {len(conversations)} sessions were stored")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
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
    print("| Source | Text | Its files | First index |\n|---|--:|--:|--:|")
    for name in options.source:
        for megabytes, conversations in histories.items():
            time_source(name, conversations, megabytes)


if __name__ == "__main__":
    main()
