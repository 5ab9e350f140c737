from tests.parsers.sources.made.files import FOLDER, editor_folder, ms, put, text

CLINE, ROO = "saoudrizwan.claude-dev", "rooveterinaryinc.roo-cline"
DETAILS = (
    f"<environment_details>\n# Current Working Directory ({FOLDER}) Files\n</environment_details>"
)


def turn(role, *blocks, **fields):
    content = [text(block) if isinstance(block, str) else block for block in blocks]
    return {"role": role, "content": content, **fields}


def call(name, **arguments):
    return {"type": "tool_use", "id": "t", "name": name, "input": arguments}


def result(content):
    return {"type": "tool_result", "tool_use_id": "t", "content": content}


def task(home, *turns, extension=CLINE, number=1):
    folder = editor_folder(home) / "globalStorage" / extension / "tasks" / str(ms(number - 1))
    return put(folder / "api_conversation_history.json", list(turns))


def cli_session(home, *turns, name="s1", agent="lead"):
    record = {"version": 1, "sessionId": "s1", "agent": agent, "messages": turns}
    return put(home / f".cline/data/sessions/s1/{name}.messages.json", record)


def history(home, exchanges, number=1):
    turns = []
    for n, (prompt, answer) in enumerate(exchanges):
        tag = "user_message" if n else "task"
        turns += [
            turn("user", f"<{tag}>\n{prompt}\n</{tag}>", DETAILS, ts=ms(n)),
            turn("assistant", call("write_to_file", path="cart.py")),
            turn("user", result("saved")),
            turn("assistant", call("attempt_completion", result=answer)),
        ]
    return task(home, *turns, number=number)


def unknown(home):
    task(home, {"type": "hologram"})
