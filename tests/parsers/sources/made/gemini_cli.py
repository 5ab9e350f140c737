from tests.parsers.sources.made.files import FOLDER, iso, put

HEADER = {"sessionId": "s1", "projectHash": "9f2c", "startTime": iso()}


def record(kind, id, content, second=0, **fields):
    return {"id": id, "timestamp": iso(second), "type": kind, "content": content, **fields}


def answer_part(call_id, **response):
    return {"functionResponse": {"id": call_id, "response": response}}


def chats(home):
    return put(home / ".gemini/tmp/shop/.project_root", FOLDER).with_name("chats")


def recording(home, *lines, id="s1"):
    header = HEADER | {"sessionId": id}
    return put(chats(home) / f"session-2026-03-01T09-00-{id}.jsonl", [header, *lines])


def history(home, exchanges, number=1):
    lines = []
    for n, (prompt, answer) in enumerate(exchanges):
        call = {"id": f"c{n}", "name": "replace", "args": {"file_path": "cart.py"}}
        result = [answer_part(f"c{n}", output="saved")]
        lines += [
            record("user", f"u{n}", [{"text": prompt}], n),
            record("gemini", f"g{n}", "", n, toolCalls=[call]),
            record("gemini", f"g{n}", "", n, toolCalls=[{**call, "result": result}]),
            record("user", f"r{n}", result, n),
            record("gemini", f"a{n}", answer, n),
        ]
    return recording(home, *lines, id=f"s{number}")


def unknown(home):
    recording(home, record("hologram", "m1", "hello"))
