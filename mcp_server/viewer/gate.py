"""Lets in only those who have shown the token.

A browser sends its cookies to every port of 127.0.0.1, so the cookie is not the token, which
also opens the MCP server. It is a key derived from it, which opens the viewer on this port alone.
"""

import hmac
import secrets
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import Response

from mcp_server.loopback import HOST, bearer_token, is_token

_COOKIE_SECONDS = 400 * 86400


class Gate:
    def __init__(self, token: str, port: int) -> None:
        self._token, self._port = token, port
        self._cookie_name = f"chat_history_{port}"
        self._cookie = self._derived("cookie")
        self._tickets: list[str] = []
        self.form_key = self._derived("form")

    def _derived(self, purpose: str) -> str:
        return hmac.new(
            self._token.encode(), f"{purpose} {self._port}".encode(), "sha256"
        ).hexdigest()

    def address(self) -> str:
        return self._address_with(self._token)

    def single_use_address(self) -> str:
        """For a browser's command line, which the machine's other users can read."""
        self._tickets.append(secrets.token_urlsafe(32))
        return self._address_with(self._tickets[-1])

    def _address_with(self, secret: str) -> str:
        return f"http://{HOST}:{self._port}/?{urlencode({'token': secret})}"

    def admits(self, request: Request) -> bool:
        given = request.query_params.get("token", bearer_token(request.headers))
        if given is None:
            return is_token(request.cookies.get(self._cookie_name), self._cookie)
        for ticket in self._tickets:
            if is_token(given, ticket):
                self._tickets.remove(ticket)
                return True
        return is_token(given, self._token)

    def remember(self, request: Request, response: Response) -> None:
        """For a request that was admitted."""
        if "token" in request.query_params:
            response.set_cookie(
                self._cookie_name, self._cookie, _COOKIE_SECONDS, httponly=True, samesite="strict"
            )


def is_embedded(request: Request) -> bool:
    """Whether another page makes this request for itself, as opposed to following a link here."""
    headers = request.headers
    is_foreign = headers.get("sec-fetch-site") in ("same-site", "cross-site")
    return is_foreign and headers.get("sec-fetch-dest") != "document"
