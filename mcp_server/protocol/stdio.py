"""Serves over stdio.

The SDK's own streams hand every message to another task, and every read, write and flush to a
worker thread, which takes longer than most calls do.
"""

import asyncio
import gc
import os
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any, cast

import msgspec
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from mcp.types import JSONRPCResponse

from index.service import History
from mcp_server.protocol.server import make_server
from parsers.shapes.json_text import mend_surrogates

# Indexing starts with the first answer, so as not to delay it, or after this long without one.
_IDLE_START_SECONDS = 0.5


async def _lines() -> AsyncIterator[str]:
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue()

    def read() -> None:
        # A file of its own: at exit, Python waits for the lock of `sys.stdin`.
        with os.fdopen(sys.stdin.fileno(), "rb", closefd=False) as file, suppress(RuntimeError):
            for line in file:
                loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, b"")

    threading.Thread(target=read, name="stdin", daemon=True).start()
    while line := await lines.get():
        yield mend_surrogates(line).decode(errors="replace")


def _write(line: bytes) -> None:
    sys.stdout.buffer.write(line)
    sys.stdout.buffer.flush()


class _Output(AbstractAsyncContextManager["_Output"]):
    """Takes the server's messages, and the transport's answers to lines that are no request."""

    def __init__(self, on_answer: Callable[[], None]) -> None:
        self._on_answer = on_answer

    async def send(self, item: SessionMessage) -> None:
        message = item.message
        if isinstance(message, JSONRPCResponse):
            # Its fields are plain JSON by now, which Pydantic is slow to find out.
            _write(msgspec.json.encode(vars(message)) + b"\n")
        else:
            await self.write(message.model_dump_json(by_alias=True, exclude_unset=True) + "\n")
        self._on_answer()

    async def write(self, text: str) -> None:
        _write(text.encode())

    async def flush(self) -> None:
        """Nothing is held back."""

    async def aclose(self) -> None:
        """Standard output stays open until the process ends."""

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


def serve_stdio(history: History, read_only: bool) -> None:
    server = make_server(history, read_only, is_clients_child=True)

    async def serve() -> None:
        asyncio.get_running_loop().call_later(_IDLE_START_SECONDS, history.keep_fresh)
        output = _Output(history.keep_fresh)
        async with (
            stdio_server(cast(Any, _lines()), cast(Any, output)) as (received, relayed),
            relayed,
        ):
            await server.run(received, output, server.create_initialization_options())

    # What is loaded by now lives as long as the server, and the collector need not walk it.
    gc.freeze()
    asyncio.run(serve())
