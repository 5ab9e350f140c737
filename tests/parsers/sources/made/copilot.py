from tests.parsers.sources.made.files import FOLDER, editor_folder, iso, ms, put


def event(kind, id=None, second=0, agent=None, **data):
    return {"type": kind, "id": id, "timestamp": iso(second), "agentId": agent, "data": data}


def events(home, *lines, name="s1/events.jsonl", id="s1"):
    start = event("session.start", sessionId=id, context={"cwd": FOLDER, "branch": "main"})
    return put(home / ".copilot/session-state" / name, [start, *lines])


def request(number, prompt, *response, **fields):
    header = {"requestId": f"r{number}", "timestamp": ms(number), "message": {"text": prompt}}
    return {**header, "response": list(response), **fields}


def chat(*requests, **fields):
    return {"sessionId": "v1", "creationDate": ms(), "requests": list(requests), **fields}


def chat_file(home, content, suffix=".json"):
    storage = editor_folder(home) / "workspaceStorage/0a1b"
    put(storage / "workspace.json", {"folder": "file:///work/my%20shop"})
    return put(storage / f"chatSessions/v1{suffix}", content)


def history(home, exchanges, number=1):
    lines = []
    for n, (prompt, answer) in enumerate(exchanges):
        call = {"toolCallId": f"t{n}", "arguments": {"path": "cart.py"}}
        lines += [
            event(
                "user.message", f"u{n}", n, content=prompt, transformedContent=f"<time/>{prompt}"
            ),
            event(
                "assistant.message", f"c{n}", n, content="", toolRequests=[{**call, "name": "edit"}]
            ),
            event("tool.execution_start", f"s{n}", n, toolName="edit", **call),
            event("tool.execution_complete", f"r{n}", n, result={"content": "saved"}, **call),
            event("assistant.message", f"a{n}", n, content=answer),
        ]
    return events(home, *lines, name=f"s{number}/events.jsonl", id=f"s{number}")


def unknown(home):
    events(home, event("hologram"))
