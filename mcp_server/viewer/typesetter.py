"""Renders Markdown within a time limit.

Some short texts keep a Markdown parser or a code lexer busy for hours, and a thread cannot be
stopped, so the work is done in a process that ends itself when its time is up.
"""

import json
import subprocess
import threading
from contextlib import suppress
from time import monotonic
from typing import NamedTuple

from index.config.subprocesses import python_calling

_MAX_CHARACTERS = 300_000
_SECONDS_EACH = 1.5
_SECONDS_A_BATCH = 3
# A text gets more time by its length, at a tenth of the usual speed.
_CHARACTERS_A_SECOND = 100_000


class SourceText(NamedTuple):
    """`language` is `markdown`, `typed`, or that of some code."""

    text: str
    language: str


class Typesetter:
    """May be shared by threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process = _start()

    def __enter__(self) -> "Typesetter":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        with self._lock:
            self._stop()

    def html_of(self, sources: dict[int, SourceText]) -> dict[int, str]:
        """Works in the order given. What is too long, or takes too long, is left out."""
        wanted = {
            key: source for key, source in sources.items() if len(source.text) <= _MAX_CHARACTERS
        }
        rendered = {}
        with self._lock:
            deadline = monotonic() + _SECONDS_A_BATCH
            for key, source in wanted.items():
                if monotonic() > deadline:
                    break
                earned = len(source.text) / _CHARACTERS_A_SECOND
                if (html := self._render(source, _SECONDS_EACH + earned)) is not None:
                    rendered[key] = html
                    deadline += earned
        return rendered

    def _render(self, source: SourceText, seconds: float) -> str | None:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            requests.write(f"{json.dumps([*source, seconds])}\n".encode())
            requests.flush()
            html: str | None = json.loads(replies.readline())
        except (OSError, ValueError):
            self._stop()
            self._process = _start()
            return None
        return html

    def _stop(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


def _start() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        python_calling(f"{__package__}.markdown", "answer_requests"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
