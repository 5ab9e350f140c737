from tests.parsers.sources.made.files import FOLDER, iso, put, text

UUID = "11111111-2222-4333-8444-555555555555"


def line(kind, uuid, content, second=0, reply=None, **fields):
    message = {"role": kind, "content": content, **(reply or {})}
    envelope = {"sessionId": UUID, "parentUuid": None, "cwd": FOLDER, "timestamp": iso(second)}
    return {"type": kind, "uuid": uuid, **envelope, "message": message, **fields}


def project(home):
    return home / ".claude/projects/-work-my-shop"


def transcript(home, *lines):
    return put(project(home) / f"{UUID}.jsonl", lines)


def history(home, exchanges, number=1):
    lines = []
    for n, (prompt, answer) in enumerate(exchanges):
        call = {
            "type": "tool_use",
            "id": f"t{n}",
            "name": "Edit",
            "input": {"file_path": "cart.py"},
        }
        result = {"type": "tool_result", "tool_use_id": f"t{n}", "content": "saved"}
        lines += [line("user", f"u{n}", prompt, n), line("assistant", f"c{n}", [call], n)]
        lines += [line("user", f"r{n}", [result], n), line("assistant", f"a{n}", [text(answer)], n)]
    own_id = f"{UUID[:-12]}{555555555554 + number}"
    return put(project(home) / f"{own_id}.jsonl", [each | {"sessionId": own_id} for each in lines])


def unknown(home):
    transcript(home, {"type": "hologram"})
