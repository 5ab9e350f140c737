"""The JSON turn log: a `conversation` of turns, each with any of several fields of substance."""

from collections.abc import Iterable, Iterator
from typing import Any

from parsers.exports import loose
from parsers.exports.contract import Format
from parsers.exports.identity import own_id
from parsers.exports.report import Refused, Report
from parsers.exports.turns import paragraphs
from parsers.records import Message, Role, Session, present
from parsers.shapes.json_text import Record, as_dict, as_list, as_text
from parsers.shapes.messages import kind_by_role

_PROSE = ("content", "text", "message", "summary", "question", "answer")
_STRUCTURED = ("actions", "topics", "findings")
# Everything else that a turn says is substance too, whatever its writer called it.
_LABELS = frozenset(
    {"turn", "role", "speaker", "sender", "author", "from", "type", "name", "id", "model"}
    | {"timestamp", "createdat", "created", "ts", "time", "datetime", "date", "metadata"}
)
_SIDES: dict[str, Role] = {
    **dict.fromkeys(("question", "prompt", "user", "human"), "user"),
    **dict.fromkeys(("answer", "response", "assistant"), "assistant"),
}
_MAX_DEPTH = 100


def _is_turn(record: Any) -> bool:
    fields = loose.folded(record)
    return "turn" in fields or loose.speaker_role(fields) is not None or "role" in fields


def _is_conversation(record: Record) -> bool:
    fields = loose.folded(record)
    turns = fields.get("conversation")
    return any(map(_is_turn, as_list(turns)[:20])) or (turns == [] and "metadata" in fields)


def _is_entry(record: Record) -> bool:
    """Turns that name their conversation are left to the message lists, which group them."""
    keys = loose.folded(record).keys()
    has_substance = not keys.isdisjoint({*_PROSE, *_STRUCTURED, *_SIDES})
    return "turn" in keys and has_substance and keys.isdisjoint(loose.CONVERSATION_ID_KEYS)


def _read(record: Record, report: Report) -> Session:
    fields = loose.folded(record)
    messages = [message for turn in fields["conversation"] for message in _messages(turn, report)]
    session = loose.loose_session(FORMAT.source, fields, messages, report)
    about = as_dict(fields.get("metadata"))
    if about and list(_leaves(about)):
        session.metadata["log"] = about
    session.metadata |= present(project=as_text(loose.folded(about).get("project")))
    return session


def _gather(turns: Iterable[Record], report: Report) -> Iterator[Session]:
    yield _read({"conversation": turns}, report)


def _messages(turn: Any, report: Report) -> Iterator[Message]:
    fields = loose.folded(turn)
    keys = dict.fromkeys((*_PROSE, *_STRUCTURED, *(key for key in fields if key not in _LABELS)))
    role = loose.speaker_role(fields)
    # A turn with no role may hold both sides.
    default: Role = role or ("user" if _SIDES.keys().isdisjoint(fields) else "assistant")
    texts: dict[Role, list[str]] = {"user": [], "assistant": [], default: []}
    for key in keys:
        texts[role or _SIDES.get(key, default)] += _leaves(fields.get(key))
    if not any(texts.values()):
        report.warn("a turn with no text was left out")
    elif role is None and default == "user":
        report.warn("a turn with no known role was read as the user's")
    time = loose.time_of(fields, report)
    for speaker, leaves in texts.items():
        metadata = present(id=own_id(fields.get("id")), model=as_text(fields.get("model")))
        if type(fields.get("turn")) in (int, str):
            metadata["turn"] = fields["turn"]
        if speaker == default:
            metadata |= present(**{key: fields.get(key) for key in _STRUCTURED})
        if text := paragraphs(*leaves):
            yield Message(speaker, kind_by_role(speaker), text, time, metadata)


def _leaves(value: Any, depth: int = 0) -> Iterator[str]:
    if depth > _MAX_DEPTH:
        raise Refused(f"a turn's field is nested deeper than the limit of {_MAX_DEPTH} levels")
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict) and value.get("type") == "text" and "text" in value:
        yield from _leaves(value["text"], depth + 1)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item, depth + 1)


FORMAT = Format(
    name="turn_log",
    source="turn_log",
    label="Turn log",
    keys=("conversation", "metadata", "turn", "role", "summary"),
    is_conversation=_is_conversation,
    read=_read,
    is_entry=_is_entry,
    gather=_gather,
)
