"""What an agent is told unasked as its session starts. It never waits for that, nor fails by it."""

import logging
from collections.abc import Callable
from threading import Thread
from typing import TypeVar

from index.api.search import Caller
from index.service import History
from mcp_server.replies.brief_text import brief_text
from mcp_server.wording import counted

logger = logging.getLogger(__name__)
Answer = TypeVar("Answer")

# Each step takes some hundredths of a second, unless the machine is very busy.
_CATCH_UP_SECONDS = 0.7
_READ_SECONDS = 1.5


def earlier_sessions_line(history: History, caller: Caller) -> str | None:
    """Counts only, from what is stored already."""
    if not caller.working_dir or not history.data.store.exists():
        return None
    count, last = _within(_READ_SECONDS, lambda: history.earlier_sessions(caller)) or (0, None)
    if not count:
        return None
    return f"This project has {counted(count, 'earlier session')}; the last was at {last}."


def unasked_brief(history: History, working_dir: str | None) -> str | None:
    if not working_dir or not history.data.store.exists():
        return None
    _within(_CATCH_UP_SECONDS, lambda: history.catch_up_to_read(only_if_quick=True))
    standing = _within(_READ_SECONDS, lambda: history.earlier_standing(working_dir))
    return brief_text(standing) if standing else None


def _within(seconds: float, step: Callable[[], Answer]) -> Answer | None:
    """A step that takes longer, such as a migration, goes on, and its answer is dropped."""
    answers: list[Answer] = []

    def run() -> None:
        try:
            answers.append(step())
        except Exception:
            # The next call that is asked for meets the same fault, and explains it.
            logger.debug("Nothing was recalled", exc_info=True)

    thread = Thread(target=run, name="recall", daemon=True)
    thread.start()
    thread.join(seconds)
    return answers[0] if answers else None
