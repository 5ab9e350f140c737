from tests.parsers.sources.made.files import FOLDER, editor_folder, iso, ms, put, put_rows

SCHEMA = """
CREATE TABLE IF NOT EXISTS ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
CREATE TABLE IF NOT EXISTS cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
"""


def store(home, values, table="cursorDiskKV", place="globalStorage"):
    rows = ({"key": key, "value": value} for key, value in values.items())
    return put_rows(
        editor_folder(home, "Cursor") / place / "state.vscdb", table, *rows, schema=SCHEMA
    )


def chat(home, *bubbles, id="c1", **fields):
    """The ids sort against the order of the chat."""
    named = {f"b{99 - number}": bubble for number, bubble in enumerate(bubbles)}
    headers = [{"bubbleId": name, "type": bubble["type"]} for name, bubble in named.items()]
    values = {f"bubbleId:{id}:{name}": bubble for name, bubble in named.items()}
    record = {"createdAt": ms(), "fullConversationHeadersOnly": headers, **fields}
    return store(home, {**values, f"composerData:{id}": record})


def transcript(home, *turns, name="c1/c1.jsonl", slug="work-my-shop"):
    lines = [{"role": role, "message": {"content": blocks}} for role, *blocks in turns]
    return put(home / ".cursor/projects" / slug / "agent-transcripts" / name, lines)


def history(home, exchanges, number=1):
    bubbles = []
    tool = {
        "name": "edit_file",
        "toolCallId": "t",
        "params": '{"path": "cart.py"}',
        "result": "saved",
    }
    for n, (prompt, answer) in enumerate(exchanges):
        bubbles += [{"type": 1, "text": prompt, "createdAt": iso(n)}]
        bubbles += [{"type": 2, "text": "", "toolFormerData": tool}, {"type": 2, "text": answer}]
    return chat(home, *bubbles, id=f"c{number}", workspaceIdentifier={"uri": {"fsPath": FOLDER}})


def unknown(home):
    chat(home, {"type": "hologram"})
