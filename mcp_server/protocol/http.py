"""Streamable HTTP, for clients that cannot start a process."""

import sys

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from index.service import History
from mcp_server import loopback
from mcp_server.protocol.server import make_server


def serve_http(history: History, read_only: bool, port: int) -> None:
    token = history.data.token()
    server = make_server(history, read_only, is_clients_child=False)
    app = server.streamable_http_app(json_response=True, host=loopback.HOST)

    async def with_token(scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp = app
        if scope["type"] == "http" and not loopback.is_token(
            loopback.bearer_token(Headers(scope=scope)), token
        ):
            text = (
                "Send `Authorization: Bearer <token>`. "
                "The token is in the data folder's `token` file."
            )
            answer = PlainTextResponse(text, 401, {"WWW-Authenticate": "Bearer"})
        await answer(scope, receive, send)

    with loopback.listen(port) as listener:
        address = f"http://{loopback.HOST}:{listener.getsockname()[1]}/mcp"
        print(
            f"{address} (the bearer token is in {history.data.path / 'token'})",
            file=sys.stderr,
            flush=True,
        )
        history.keep_fresh()
        loopback.run(with_token, listener)
