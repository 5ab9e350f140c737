"""Lists of role and content: API requests and responses, training data, and logs by the line."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from parsers.exports import loose
from parsers.exports.contract import Format
from parsers.exports.identity import own_id
from parsers.exports.report import Report
from parsers.records import Message, Session
from parsers.shapes.json_text import Record, as_dict, as_list, as_text
from parsers.shapes.openai import part_messages
from parsers.shapes.pieces import emptying
from parsers.shapes.tree import Node, as_alternates, tree_messages

_LIST_KEYS = ("messages", "contents", "history", "chat", "turns", "dialogue", "items", "data")
_HEADER_KEYS = frozenset(
    {"title", "name", "username", "metadata", "model", "id", "date", "currnode"}
)


def _layers(record: Record) -> Record:
    """Batch files and proxies' logs keep the request and the response a level or two down."""
    fields = loose.folded(record)
    for key in ("input", "request", "response", "body"):
        if isinstance(fields.get(key), dict):
            fields |= loose.folded(fields.pop(key))
    return fields


def _branches(fields: Record) -> tuple[list[Any], list[Any]]:
    """The messages of the conversation, and the replies that were not chosen."""
    choices = [as_dict(choice).get("message") for choice in as_list(fields.get("choices"))]
    replies = as_list(loose.first_of(fields, ("output", "preferredoutput", "chosen"))) + choices[:1]
    rejected = as_list(loose.first_of(fields, ("nonpreferredoutput", "rejected"))) + choices[1:]
    lists = (as_list(fields.get(key)) for key in (*_LIST_KEYS, "input", "prompt"))
    turns = next((turns for turns in lists if any(map(loose.is_message, turns[:20]))), [])
    if not turns and any(map(loose.is_message, replies[:20])) and as_text(fields.get("input")):
        turns = [{"role": "user", "content": fields["input"]}]
    return turns + replies, rejected


def _is_conversation(record: Record) -> bool:
    fields = _layers(record)
    is_request = "model" in fields and isinstance(fields.get("input"), str)
    return (
        any(map(loose.is_message, _branches(fields)[0][:20]))
        or (is_request and "instructions" in fields)
        or (fields.get("messages") == [] and not fields.keys().isdisjoint({"title", "model"}))
    )


def _read(record: Record, report: Report) -> Session:
    fields = _layers(record)
    turns, rejected = _branches(fields)
    if not turns and as_text(fields.get("input")):
        turns = [{"role": "user", "content": fields["input"]}]
    system = loose.first_of(fields, ("system", "instructions", "systemprompt"))
    messages = part_messages("system", system, None, {})
    for turn in turns:
        messages += loose.loose_messages(turn, report)
    for turn in rejected:
        messages += as_alternates(loose.loose_messages(turn, report))
    return loose.loose_session(OPENAI_MESSAGES.source, fields, messages, report)


@dataclass
class _Log:
    """One conversation's lines. A `Node` for each would add a quarter to a log's memory."""

    messages: list[Message] = field(default_factory=list)
    # For each line: its id, its parent's, and how many of the messages it gave.
    ids: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)

    def add(self, fields: Record, messages: list[Message]) -> None:
        self.messages += messages
        self.ids.append(own_id(fields.get("id")))
        self.parents.append(own_id(fields.get("parent")))
        self.counts.append(len(messages))

    def in_order(self, current: str) -> list[Message]:
        if not any(self.parents):
            return self.messages
        nodes, rest = [], emptying(self.messages)
        for line_id, parent, count in zip(self.ids, self.parents, self.counts, strict=True):
            messages = list(islice(rest, count))
            nodes.append(Node(line_id, parent, messages[0].timestamp if count else None, messages))
        return tree_messages(nodes, current)


def _gather(records: Iterable[Record], report: Report) -> Iterator[Session]:
    """Messages belong to the conversation that they name, else to that of the line above."""
    logs: defaultdict[str, _Log] = defaultdict(_Log)
    headers: defaultdict[str, Record] = defaultdict(dict)
    key = ""
    for record in records:
        fields = loose.message_fields(record)
        key = own_id(*map(fields.get, loose.CONVERSATION_ID_KEYS)) or key
        if key not in logs and not loose.is_message(record) and _is_header(fields):
            headers[key] |= fields
        else:
            logs[key].add(fields, loose.loose_messages(record, report))
    shared_header = headers[""] if len(logs) == 1 else {}
    for key in emptying(list(logs)):
        header = headers.get(key) or shared_header
        if messages := logs.pop(key).in_order(own_id(header.get("currnode"))):
            yield loose.loose_session(
                JSONL.source, header | {"conversationid": key}, messages, report
            )


def _is_header(fields: Record) -> bool:
    return not _HEADER_KEYS.isdisjoint(fields) and fields.keys().isdisjoint({"content", "text"})


JSONL = Format(
    name="jsonl",
    source="jsonl",
    label="JSONL",
    keys=("role", "text", "timestamp"),
    is_conversation=_is_conversation,
    read=_read,
    is_entry=loose.is_message,
    gather=_gather,
)
OPENAI_MESSAGES = replace(
    JSONL,
    name="openai_messages",
    source="openai_messages",
    label="API messages",
    keys=("messages", "role", "content"),
    by_line=JSONL,
)
