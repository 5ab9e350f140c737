"""Answers `tools/list` and `tools/call`."""

import logging
from contextvars import ContextVar
from typing import Any

from anyio import to_thread
from mcp import MCPError, types
from mcp.server import CallNext, HandlerResult, ServerRequestContext

from index.api.errors import HistoryError
from index.api.validation import flat_schema
from index.service import History
from mcp_server.protocol.callers import Callers
from mcp_server.protocol.waiting import settled
from mcp_server.replies.model_text import model_text
from mcp_server.replies.structured import structured
from mcp_server.tools import TOOLS

logger = logging.getLogger(__name__)
_structure: ContextVar[dict[str, Any] | None] = ContextVar("structure")


class ToolCalls:
    def __init__(self, history: History, read_only: bool, callers: Callers) -> None:
        self._history, self._callers = history, callers
        self._tools = {tool.name: tool for tool in TOOLS if not (read_only and tool.writes)}

    async def list_tools(self, *_: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=tool.name,
                    title=tool.title,
                    description=tool.description,
                    input_schema=flat_schema(tool.request),
                    annotations=types.ToolAnnotations(
                        read_only_hint=not tool.writes,
                        destructive_hint=tool.destroys,
                        idempotent_hint=tool.is_idempotent,
                        open_world_hint=False,
                    ),
                )
                for tool in self._tools.values()
            ]
        )

    async def call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if (tool := self._tools.get(params.name)) is None:
            raise MCPError(
                types.INVALID_PARAMS,
                f"Unknown tool {params.name[:60]!r}. This server has: {', '.join(self._tools)}.",
            )
        try:
            call = (
                self._history,
                tool.request.model_validate(params.arguments or {}),
                self._callers.of(context.meta or {}),
            )
            if tool.writes:
                self._history.keep_fresh()
                result = await to_thread.run_sync(tool.call, *call)
            else:
                await settled(self._history)
                result = tool.call(*call)
        except HistoryError as error:
            return _failure(str(error))
        except Exception as error:
            logger.exception("%s failed", params.name)
            return _failure(
                f"{params.name} failed unexpectedly ({type(error).__name__}). "
                "The server's log has the cause."
            )
        _structure.set(structured(result))
        return types.CallToolResult(content=[types.TextContent(text=model_text(result))])


async def with_structure(ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
    """Adds a tool's structured result last. The SDK would copy it three times to check the rest."""
    _structure.set(None)
    result = await call_next(ctx)
    if isinstance(result, dict) and (structure := _structure.get()) is not None:
        result["structuredContent"] = structure
    return result


def _failure(text: str) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(text=text.encode(errors="replace").decode())], is_error=True
    )
