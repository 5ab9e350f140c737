"""The viewer's routes, and the checks and headers that every one of them has."""

from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import Any, TypeVar
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import ClientDisconnect, Request
from starlette.responses import (
    HTMLResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
    StreamingResponse,
)
from starlette.routing import Route

from index.api import validation
from index.api.errors import BadRequest, HistoryError, NoSuchSession, ReadOnlySession
from index.api.requests import DeleteRequest, UpdateRequest
from index.service import History
from mcp_server.viewer.addresses import (
    ChangesAddress,
    ImportAddress,
    ListAddress,
    SessionAddress,
    session_address,
)
from mcp_server.viewer.gate import Gate, is_embedded
from mcp_server.viewer.list_view import ListView
from mcp_server.viewer.session_view import SessionView, check_index
from mcp_server.viewer.templating import Assets, filled
from mcp_server.viewer.typesetter import Typesetter
from mcp_server.viewer.uploads import Upload

Asked = TypeVar("Asked", bound=validation.Request)

_STATUSES: dict[type, int] = {BadRequest: 400, ReadOnlySession: 403, NoSuchSession: 404}
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With no-referrer, a browser would send our own writes with an Origin of "null".
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


class _AnyText(PathConvertor):
    regex = r"[\s\S]+"


register_url_convertor("any_text", _AnyText())


def make_app(history: History, gate: Gate, typesetter: Typesetter) -> Starlette:
    assets = Assets.of(
        "viewer.css",
        "list.css",
        "session.css",
        "importing.css",
        "pages.js",
        "controls.js",
        "importing.js",
    )
    policy = assets.policy(
        "connect-src 'self'", "form-action 'self'", "frame-ancestors 'none'", "img-src data:"
    )

    def page(request: Request, template: str, status: int = 200, **values: Any) -> Response:
        key = getattr(request.state, "key", None)
        return HTMLResponse(filled(template, assets=assets, key=key, **values), status)

    def problem(request: Request, status: int, cause: str) -> Response:
        name = HTTPStatus(status).phrase
        return page(request, "problem.html", status, status_name=name, cause=cause)

    def failure(request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            response = problem(request, error.status_code, "The viewer has no such page.")
            response.headers.update(error.headers or {})
            return response
        return problem(request, _STATUSES.get(type(error), 503), str(error))

    async def guard(request: Request, answer: RequestResponseEndpoint) -> Response:
        if not gate.admits(request):
            response = page(request, "locked.html", 401)
            response.headers["WWW-Authenticate"] = "Bearer"
        elif is_embedded(request):
            response = problem(request, 403, "Requests from other pages are refused.")
        else:
            request.state.key = gate.key_for(request)
            response = await answer(request)
        response.headers.update(_HEADERS | {"Content-Security-Policy": policy})
        return response

    def stamp(session_id: str | None = None) -> str:
        """Differs when a page would. It is taken before the page is read, to miss no change."""
        return f"{history.change_stamp(session_id)} {history.notice()}"

    def show_changes(request: Request) -> Response:
        return PlainTextResponse(stamp(_asked(ChangesAddress, request.query_params).session))

    def show_list(request: Request) -> Response:
        before, view = stamp(), ListView(history, _asked(ListAddress, request.query_params))
        return page(request, "list.html", 400 if view.problem else 200, view=view, stamp=before)

    def show_session(request: Request) -> Response:
        session_id, asked = request.path_params["id"], _asked(SessionAddress, request.query_params)
        if (index := asked.raw) is not None:
            shown = history.message_range(session_id, range(index, index + 1))
            check_index(index, shown.size)
            return PlainTextResponse("".join(message.content for message in shown.messages))
        before, view = stamp(session_id), SessionView(history, typesetter, session_id, asked)
        return page(request, "session.html", view=view, stamp=before)

    def show_import(request: Request) -> Response:
        return page(request, "import.html")

    async def take_import(request: Request) -> Response:
        upload = Upload(_asked(ImportAddress, request.query_params).name)
        try:
            await upload.receive(request)
        except ClientDisconnect:
            raise BadRequest("The file did not arrive whole.") from None
        return StreamingResponse(upload.start_import(history), media_type="application/x-ndjson")

    async def change_session(request: Request) -> Response:
        form = dict(parse_qsl((await request.body()).decode(errors="replace")))
        form["session_id"] = request.path_params["id"]
        match form.pop("action", None):
            case "rename":
                renaming = UpdateRequest.model_validate(form)
                await run_in_threadpool(history.update_session, renaming)
                return RedirectResponse(session_address(renaming.session_id), 303)
            case "delete":
                deleting = DeleteRequest.model_validate(form)
                # Another click or another tab may have come first.
                with suppress(NoSuchSession):
                    await run_in_threadpool(history.delete_session, deleting)
                return RedirectResponse("/", 303)
        raise BadRequest("action must be rename or delete.")

    return Starlette(
        routes=[
            Route("/", show_list),
            Route("/changes", show_changes),
            Route("/import", show_import),
            Route("/import", take_import, methods=["POST"]),
            Route("/sessions/{id:any_text}", show_session),
            Route("/sessions/{id:any_text}", change_session, methods=["POST"]),
        ],
        middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)],
        exception_handlers={HistoryError: failure, HTTPException: failure},
    )


def _asked(shape: type[Asked], parameters: Mapping[str, str]) -> Asked:
    return shape.model_validate({name: parameters[name] for name in parameters if name != "token"})
