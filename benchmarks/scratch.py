"""Where a benchmark runs: a scratch data folder, a clean environment, and a history."""

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks import made_up
from tests.conftest import KEPT_VARIABLES


@contextmanager
def scratch(home: Path | None = None) -> Iterator[tuple[Path, Path]]:
    """A home, which is empty unless one is given, and a folder for anything else."""
    with TemporaryDirectory() as name:
        folder = Path(name).resolve()
        home = home.resolve(strict=True) if home else folder / "home"
        home.mkdir(exist_ok=True)
        kept = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
        own = {"HOME": str(home), "USERPROFILE": str(home), "CHAT_HISTORY_DIR": f"{folder}/data"}
        with patch.dict(os.environ, kept | own, clear=True):
            yield home, folder


def parser_for(description: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def add_history_options(parser: argparse.ArgumentParser) -> None:
    def size(text: str) -> tuple[float, int]:
        megabytes, _, sessions = text.partition(":")
        return float(megabytes), int(sessions or max(float(megabytes), 1))

    group = parser.add_argument_group("histories", "Any number of them. The default is --mb 100.")
    each = {"dest": "histories", "action": "append"}
    group.add_argument(
        "--home", type=Path, metavar="FOLDER", help="a home folder, which is only read", **each
    )
    group.add_argument(
        "--mb",
        type=size,
        metavar="MB[:SESSIONS]",
        help="a generated history, by default with a session for each MB",
        **each,
    )
    parser.add_argument("--seed", type=int, default=1, help="for generated text and for queries")


def histories(options: argparse.Namespace) -> Iterator[tuple[str, Path]]:
    """The name and the home of each. Until the next is asked for, the product runs in that home."""
    for history in options.histories or [(100, 100)]:
        if isinstance(history, Path):
            with scratch(history) as (home, _):
                yield str(history), home
        else:
            megabytes, sessions = history
            with scratch() as (home, _):
                made_up.write_history(home, megabytes, sessions, options.seed)
                yield f"{megabytes:,g} MB, {sessions:,} sessions", home
