"""Reads run on the event loop, since most take less time than a hand-over to a thread."""

from anyio import to_thread

from index.service import History


async def settled(history: History) -> None:
    """Does, in a thread, the waiting that a read would otherwise do on the loop."""
    history.keep_fresh()
    if not history.is_settled:
        await to_thread.run_sync(history.settle)
