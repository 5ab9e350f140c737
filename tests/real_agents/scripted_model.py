"""A model on loopback that answers each prompt with one shell call and then one sentence."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from threading import Thread

MODEL = "scripted-1"
COMMAND = "echo kumquat-42"
OUTPUT = "kumquat-42"
ANSWER = "The basket holds forty-two kumquats."

_SHELL_TOOLS = {
    "bash": {"command": COMMAND, "description": "Count the fruit"},
    "Bash": {"command": COMMAND},
    "run_shell_command": {"command": COMMAND},
    "shell": {"command": COMMAND},
    "run_commands": {"commands": [COMMAND]},
}
_numbers = count(1)


def _chat_completions(request):
    offered = {tool["function"]["name"] for tool in request.get("tools", ())}
    shell = next((name for name in _SHELL_TOOLS if name in offered), None)
    is_called = shell and request["messages"][-1]["role"] != "tool"
    return chat_reply(shell if is_called else None, _SHELL_TOOLS.get(shell))


def chat_reply(tool=None, arguments=None):
    """The events of a call to the tool, or with no tool of the answer."""
    if tool:
        call = {"name": tool, "arguments": json.dumps(arguments)}
        calls = [{"index": 0, "id": f"call_{next(_numbers)}", "type": "function", "function": call}]
        delta, reason = {"tool_calls": calls}, "tool_calls"
    else:
        delta, reason = {"content": ANSWER}, "stop"
    chunk = {"id": f"chat_{next(_numbers)}", "object": "chat.completion.chunk", "model": MODEL}
    yield {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    yield {
        **chunk,
        "choices": [{"index": 0, "delta": {}, "finish_reason": reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }


def _responses(request):
    number = next(_numbers)
    if request["input"][-1].get("type") == "function_call_output":
        content = [{"type": "output_text", "text": ANSWER}]
        item = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}
    else:
        call = {"name": "exec_command", "arguments": json.dumps({"cmd": COMMAND})}
        item = {"type": "function_call", "call_id": f"call_{number}", **call}
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    yield {"type": "response.created", "response": {"id": f"resp_{number}"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}}


def _gemini(request):
    has_run = any("functionResponse" in part for part in request["contents"][-1]["parts"])
    call = {"functionCall": {"name": "run_shell_command", "args": {"command": COMMAND}}}
    part = call if request.get("tools") and not has_run else {"text": ANSWER}
    yield {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 10},
        "modelVersion": MODEL,
    }


def _anthropic(request):
    has_run = "tool_result" in json.dumps(
        next(m for m in request["messages"][::-1] if m["role"] == "user")
    )
    if request.get("tools") and not has_run:
        block = {"type": "tool_use", "id": f"toolu_{next(_numbers)}", "name": "Bash", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(_SHELL_TOOLS["Bash"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": ANSWER}
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {"id": f"msg_{next(_numbers)}", "role": "assistant", "model": MODEL, "content": []}
    reason = "tool_use" if block["type"] == "tool_use" else "end_turn"
    yield {"type": "message_start", "message": {**message, "type": "message", "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


DIALECTS = {
    "/v1/messages": _anthropic,
    "/chat/completions": _chat_completions,
    "/responses": _responses,
    ":streamGenerateContent": _gemini,
}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        dialects = self.server.dialects.items()
        dialect = next((each for mark, each in dialects if mark in self.path), None)
        if dialect is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in dialect(request):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


@contextmanager
def scripted_model(dialects=DIALECTS):
    """The address of the running model. `dialects` answer requests, by a part of their path."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.dialects = dialects
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
