"""Writes the same generated chats in each import format, and times their import."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from benchmarks.made_up import Prose
from benchmarks.measuring import Cost, check_stored, cost_of, print_header, print_row
from benchmarks.scratch import scratch
from parsers.exports.formats.backup import MARK
from parsers.exports.registry import FORMATS
from tests.parsers.exports import made

_TURNS = 8
_SAMPLE_CHATS = 100


class Turn(NamedTuple):
    id: str
    parent: str | None
    role: str
    text: str
    time: str

    def side(self, user: str, assistant: str) -> str:
        return user if self.role == "user" else assistant


Chat = list[Turn]


def _chat(number: int, prose: Prose) -> Chat:
    """Chats are an hour apart, since some formats tell them apart only by a pause."""
    start = datetime(2015, 1, 1, tzinfo=UTC) + timedelta(hours=number)
    return [
        Turn(
            f"m{number}-{n}",
            f"m{number}-{n - 1}" if n else None,
            ("user", "assistant")[n % 2],
            prose.text(50),
            (start + timedelta(seconds=n)).isoformat(),
        )
        for n in range(_TURNS)
    ]


def _messages(turns: Chat, **fields: object) -> list[dict]:
    return [made.turn(t.role, t.text, **fields) for t in turns]


def _grok(chat: Chat) -> dict:
    turns = (
        {
            "_id": t.id,
            "parent_response_id": t.parent,
            "sender": t.side("human", "ASSISTANT"),
            "message": t.text,
        }
        for t in chat
    )
    return made.grok(*turns, id=chat[0].id)["conversations"][0]


def _open_webui(chat: Chat) -> dict:
    tree = {t.id: made.turn(t.role, t.text, parentId=t.parent) for t in chat}
    return {"id": chat[0].id, "chat": {"history": {"messages": tree, "currentId": chat[-1].id}}}


def _each(record: Callable[[Chat], object]) -> Callable[[list[Chat]], object]:
    return lambda chats: list(map(record, chats))


# The content of a file that holds many chats.
_MANY: dict[str, Callable[[list[Chat]], object]] = {
    "chatgpt": _each(lambda chat: made.chatgpt(chat[0].id, *(t.text for t in chat))),
    "claude_export": _each(
        lambda chat: made.claude(
            *(made.claude_message(t.id, t.side("human", "assistant"), t.text) for t in chat),
            uuid=chat[0].id,
        )
    ),
    "backup": _each(
        lambda chat: {
            "format": MARK,
            "id": f"saved_{chat[0].id}",
            "external_id": chat[0].id,
            "source": "saved",
            "messages": _messages(chat, kind="text"),
        }
    ),
    "open_webui": _each(_open_webui),
    "librechat": _each(
        lambda chat: {
            "conversationId": chat[0].id,
            "messages": [{"isCreatedByUser": t.role == "user", "text": t.text} for t in chat],
        }
    ),
    "gemini_takeout": lambda chats: [
        made.activity(f"Prompted {prompt.text}", prompt.time, f"<p>{reply.text}</p>")
        for chat in chats
        for prompt, reply in zip(chat[::2], chat[1::2], strict=True)
    ][::-1],
    "deepseek": _each(
        lambda chat: made.deepseek(
            *([(t.side("REQUEST", "RESPONSE"), t.text)] for t in chat), id=chat[0].id
        )
    ),
    "grok": lambda chats: {"conversations": list(map(_grok, chats))},
    "ms_copilot": lambda chats: made.copilot_table(
        *[(chat[0].id, t.time, t.side("Human", "AI"), t.text) for chat in chats for t in chat][::-1]
    ),
    "sharegpt": _each(
        lambda chat: {
            "conversations": [{"from": t.side("human", "gpt"), "value": t.text} for t in chat]
        }
    ),
}
# The content of a file that holds one chat, however long.
_ONE: dict[str, Callable[[Chat], object]] = {
    "ai_studio": lambda chat: made.ai_studio(
        *({"role": t.side("user", "model"), "text": t.text} for t in chat)
    ),
    "exporter_json": lambda chat: {
        "metadata": {"title": "Tea", "dates": {"created": "3/1/2026 9:00:00"}},
        "messages": [{"role": t.side("Prompt", "Response"), "say": t.text} for t in chat],
    },
    "turn_log": lambda chat: {"conversation": _messages(chat)},
    "openai_messages": _messages,
    "jsonl": lambda chat: made.as_lines(*_messages(chat)),
    "text": lambda chat: "".join(f"{t.role.title()}: {t.text}\n\n" for t in chat),
}


class Import(NamedTuple):
    sessions: int
    messages: int
    cost: Cost


def time_import(name: str, megabytes: float, prose: Prose, **sampling: float) -> Import:
    """Of a file of about that size, whose format the product has to recognise."""

    def content(count: int) -> bytes:
        chats = [_chat(number, prose) for number in range(count)]
        if name in _ONE:
            return made.as_bytes(_ONE[name]([turn for chat in chats for turn in chat]))
        return made.as_bytes(_MANY[name](chats))

    count = max(round(megabytes * 1e6 * _SAMPLE_CHATS / len(content(_SAMPLE_CHATS))), 1)
    sessions, messages = 1 if name in _ONE else count, count * _TURNS
    with scratch() as (_, folder):
        (folder / "export").write_bytes(content(count))
        cost = cost_of("import", folder / "export", **sampling)
        check_stored(name, sessions, messages)
    return Import(sessions, messages, cost)


def print_table(megabytes: float, seed: int) -> None:
    prose = Prose(seed)
    print_header(f"An import of {megabytes:g} MB", "Sessions", "Messages", "Time and peak memory")
    for name in FORMATS:
        sessions, messages, cost = time_import(name, megabytes, prose)
        print_row(f"`{name}`", f"{sessions:,}", f"{messages:,}", cost)
