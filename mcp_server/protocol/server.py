"""Puts the server together."""

from typing import Any

from mcp.server import Server

from index.api.search import Caller
from index.service import History
from mcp_server import VERSION
from mcp_server.protocol import prompts
from mcp_server.protocol.callers import Callers
from mcp_server.protocol.resources import Resources
from mcp_server.protocol.tool_calls import ToolCalls, with_structure
from mcp_server.recall import earlier_sessions_line, unasked_brief
from mcp_server.tools import INSTRUCTIONS


def make_server(
    history: History, read_only: bool, is_clients_child: bool, recall: bool = False
) -> Server[Any]:
    history.preload()
    callers = Callers(history.home, is_clients_child)
    tools, resources = ToolCalls(history, read_only, callers), Resources(history)
    server: Server[Any] = Server(
        "chat-history-mcp",
        version=VERSION,
        title="Chat History",
        instructions=_instructions(history, callers.of({}), recall),
        on_list_tools=tools.list_tools,
        on_call_tool=tools.call_tool,
        on_list_resources=resources.list_resources,
        on_list_resource_templates=resources.list_templates,
        on_read_resource=resources.read,
        on_completion=resources.complete,
        on_list_prompts=prompts.list_prompts,
        on_get_prompt=prompts.get_prompt,
    )
    # The SDK's only default middleware traces each call, and no call here is to be reported.
    server.middleware[:] = [with_structure]
    return server


def _instructions(history: History, caller: Caller, recall: bool) -> str:
    brief = unasked_brief(history, caller.working_dir) if recall else None
    return "\n\n".join(filter(None, (INSTRUCTIONS, earlier_sessions_line(history, caller), brief)))
