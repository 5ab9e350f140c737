from parsers.contract import Home
from parsers.sources.goose.source import SOURCE
from tests.parsers.sources.made.files import FOLDER, START, put_rows, text

SCHEMA = """
CREATE TABLE IF NOT EXISTS sessions (id PRIMARY KEY, name, description, session_type, working_dir,
    created_at, updated_at, parent_session_id, model_config_json, accumulated_input_tokens);
CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY AUTOINCREMENT, message_id, session_id,
    role, content_json, created_timestamp, metadata_json);
CREATE INDEX IF NOT EXISTS messages_session ON messages (session_id);
"""


def folder(home):
    return next(iter(SOURCE.roots(Home(home))))


def row(role, *blocks, time=START, **columns):
    return {"role": role, "content_json": list(blocks), "created_timestamp": time, **columns}


def session(home, *rows, id="20260301_1", **columns):
    path = folder(home) / "sessions.db"
    header = {"id": id, "working_dir": FOLDER, "created_at": "2026-03-01 09:00:00", **columns}
    put_rows(
        path, "sessions", header, schema=f"{SCHEMA} DELETE FROM messages WHERE session_id = '{id}'"
    )
    return put_rows(path, "messages", *({"session_id": id, **row} for row in rows))


def request(name, **value):
    return {"type": "toolRequest", "id": "t", "toolCall": {"value": {"name": name, **value}}}


def response(**result):
    return {"type": "toolResponse", "id": "t", "toolResult": result}


def history(home, exchanges, number=1):
    rows = []
    for n, (prompt, answer) in enumerate(exchanges):
        blocks = [
            text(prompt),
            request("edit", arguments={"path": "cart.py"}),
            response(value=[text("saved")]),
            text(answer),
        ]
        rows += [
            row(("user", "assistant")[k % 2], block, time=START + n, message_id=f"m{n}{k}")
            for k, block in enumerate(blocks)
        ]
    return session(home, *rows, id=f"20260301_{number}")


def unknown(home):
    session(home, row("user", {"type": "hologram"}))
