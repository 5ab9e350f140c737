from tests.parsers.sources.made.files import FOLDER, iso, put, text

THREAD = "019c0000-0000-7000-8000-000000000005"


def line(kind, payload, second=0, **fields):
    return {"timestamp": iso(second), "type": kind, "payload": payload, **fields}


def header(**fields):
    return line("session_meta", {"id": THREAD, "timestamp": iso(), "cwd": FOLDER, **fields})


def item(kind, second=0, **fields):
    return line("response_item", {"type": kind, **fields}, second)


def message(role, *texts, second=0, **fields):
    parts = [text(each, "output_text" if role == "assistant" else "input_text") for each in texts]
    return item("message", second, role=role, content=parts, **fields)


def event(kind, **fields):
    return line("event_msg", {"type": kind, **fields})


def rollout(home, *lines, folder="sessions/2026/03/01", ending="", thread=THREAD):
    return put(
        home / ".codex" / folder / f"rollout-2026-03-01T09-00-00-{thread}{ending}.jsonl", lines
    )


def history(home, exchanges, number=1):
    thread = f"{THREAD[:-12]}{4 + number:012}"
    lines = [header(id=thread)]
    patch = "*** Begin Patch\n*** Update File: cart.py\n*** End Patch"
    for n, (prompt, answer) in enumerate(exchanges):
        lines += [
            message("user", prompt, second=n),
            event("user_message", message=prompt),
            item("custom_tool_call", n, name="apply_patch", call_id=f"c{n}", input=patch),
            item("custom_tool_call_output", n, call_id=f"c{n}", output="saved"),
            event("agent_message", message=answer),
            message("assistant", answer, second=n),
            event("task_complete", last_agent_message=answer),
        ]
    return rollout(home, *lines, thread=thread)


def unknown(home):
    rollout(home, header(), line("hologram", {"words": "hello"}))
