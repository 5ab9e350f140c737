from tests.parsers.sources.made.files import FOLDER, iso, put, text

HEADER = {"type": "session", "version": 3, "id": "s1", "timestamp": iso(), "cwd": FOLDER}


def entry(id, parent, role, content=None, second=0, **fields):
    links = {"id": id, "parentId": parent} if id else {}
    message = {"role": role, "content": content, **fields}
    return {"type": "message", **links, "timestamp": iso(second), "message": message}


def session(home, *entries, id="s1"):
    path = home / f".pi/agent/sessions/--work-my shop--/2026_{id}.jsonl"
    return put(path, [HEADER | {"id": id}, *entries])


def history(home, exchanges, number=1):
    entries = []
    for n, (prompt, answer) in enumerate(exchanges):
        call = {"type": "toolCall", "id": f"t{n}", "name": "edit", "arguments": {"path": "cart.py"}}
        entries += [
            entry(f"u{n}", f"a{n - 1}" if n else None, "user", prompt, n),
            entry(f"c{n}", f"u{n}", "assistant", [call], n),
            entry(f"r{n}", f"c{n}", "toolResult", [text("saved")], n, toolCallId=f"t{n}"),
            entry(f"a{n}", f"r{n}", "assistant", [text(answer)], n),
        ]
    return session(home, *entries, id=f"s{number}")


def unknown(home):
    session(home, {"type": "hologram"})
