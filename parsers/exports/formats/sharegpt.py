"""ShareGPT: the `from` and `value` lists in which chat datasets are passed around."""

import re
from typing import Any

from parsers.exports import loose
from parsers.exports.contract import Format
from parsers.exports.report import Report
from parsers.records import Message, Session
from parsers.shapes.json_text import Record, as_dict, as_list, as_text, json_or_text
from parsers.shapes.openai import part_messages
from parsers.shapes.tools import tool_call
from parsers.shapes.tree import as_alternates


def _is_conversation(record: Record) -> bool:
    turns = as_list(loose.folded(record).get("conversations"))[:20]
    return any(loose.is_message(turn) or {"from", "value"} <= set(as_dict(turn)) for turn in turns)


def _read(record: Record, report: Report) -> Session:
    fields = loose.folded(record)
    messages = part_messages("system", fields.get("system"), None, {})
    for turn in filter(None, (*fields["conversations"], as_dict(fields.get("chosen")))):
        messages += _turn_messages(turn, report)
    if rejected := as_dict(fields.get("rejected")):
        messages += as_alternates(_turn_messages(rejected, report))
    return loose.loose_session(FORMAT.source, fields, messages, report)


def _turn_messages(turn: Any, report: Report) -> list[Message]:
    fields = loose.folded(turn)
    value: Any = fields.get("value")
    if as_text(fields.get("from")).lower() == "function_call":
        parsed = json_or_text(value)
        return [
            tool_call(call.get("name"), call.get("arguments", value), None, None, {})
            for call in map(as_dict, as_list(parsed) or [parsed])
        ]
    # Scraped sets hold the page's markup of each reply.
    if re.match(r'<div class="markdown|<div><p>|<p>', as_text(value)) and "</" in value:
        from parsers.exports.html_text import html_text

        fields["value"] = html_text(value)
    return loose.loose_messages(fields, report)


FORMAT = Format(
    name="sharegpt",
    source="jsonl",
    label="JSONL",
    keys=("conversations", "from", "value"),
    is_conversation=_is_conversation,
    read=_read,
)
