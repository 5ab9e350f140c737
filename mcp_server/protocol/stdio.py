"""Serves over stdio.

The SDK's transport gets files of our own. Its default ones hand every read, write and flush to a
worker thread, which takes as long as a search does.
"""

import asyncio
import gc
import os
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any, TextIO

from anyio import AsyncFile
from mcp.os.win32.utilities import rebind_std_handle_to_fd
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from index.service import History
from mcp_server.protocol.server import make_server
from parsers.shapes.json_text import mend_surrogates

# Indexing starts with the first answer, so as not to delay it, or after this long without one.
_IDLE_START_SECONDS = 0.5


def _take_standard_streams() -> tuple[TextIO, TextIO]:
    """The client's pipes. Other code and child processes get no input, and print to stderr.

    The SDK does this only for its own files. On Windows it also keeps a library that looks at
    standard input while it loads, as NumPy before 2.6 does, from waiting behind our read for ever.
    """
    with open(os.devnull, "r+b") as nothing:  # noqa: PTH123
        pipes = os.dup(0), os.dup(1)
        os.dup2(nothing.fileno(), 0)
        os.dup2((sys.stderr or nothing).fileno(), 1)
    for descriptor in (0, 1):
        rebind_std_handle_to_fd(descriptor)
    # Never closed, since closing would wait for the thread that reads.
    return (
        os.fdopen(pipes[0], "r", encoding="utf-8", closefd=False),
        os.fdopen(pipes[1], "w", encoding="utf-8", newline="\n"),
    )


class _Input(AsyncFile[str]):
    async def __aiter__(self) -> AsyncIterator[str]:
        loop = asyncio.get_running_loop()
        lines: asyncio.Queue[bytes] = asyncio.Queue()
        descriptor = self.wrapped.fileno()

        def read() -> None:
            with os.fdopen(descriptor, "rb") as file, suppress(RuntimeError):
                for line in file:
                    loop.call_soon_threadsafe(lines.put_nowait, line)
                loop.call_soon_threadsafe(lines.put_nowait, b"")

        threading.Thread(target=read, name="stdin", daemon=True).start()
        while line := await lines.get():
            yield mend_surrogates(line).decode(errors="replace")


class _Output(AsyncFile[str]):
    def __init__(self, file: TextIO, on_answer: Callable[[], None]) -> None:
        super().__init__(file)
        self._on_answer = on_answer

    async def write(self, text: Any) -> int:
        return self.wrapped.write(text)

    async def flush(self) -> None:
        self.wrapped.flush()
        self._on_answer()


class _Replies(AbstractAsyncContextManager["_Replies"]):
    """The server's messages, written at once. The transport would hand each to another task."""

    def __init__(self, output: _Output) -> None:
        self._output = output

    async def send(self, item: SessionMessage) -> None:
        line = item.message.model_dump_json(by_alias=True, exclude_unset=True)
        await self._output.write(f"{line}\n")
        await self._output.flush()

    async def aclose(self) -> None:
        """The pipe stays open until the process ends."""

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


def serve_stdio(history: History, read_only: bool, recall: bool = False) -> None:
    from_client, to_client = _take_standard_streams()
    server = make_server(history, read_only, is_clients_child=True, recall=recall)

    async def serve() -> None:
        asyncio.get_running_loop().call_later(_IDLE_START_SECONDS, history.keep_fresh)
        output = _Output(to_client, history.keep_fresh)
        async with stdio_server(_Input(from_client), output) as (received, unused), unused:
            await server.run(received, _Replies(output), server.create_initialization_options())

    # What is loaded by now lives as long as the server, and the collector need not walk it.
    gc.freeze()
    asyncio.run(serve())
