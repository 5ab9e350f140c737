"""Gemini's part of a Google Takeout: a log of exchanges, newest first, as JSON or as a page."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from parsers.exports.citations import without_links
from parsers.exports.contract import Format
from parsers.exports.identity import timed_start
from parsers.exports.report import Report
from parsers.exports.turns import image_count, paragraphs, sittings
from parsers.records import Message, Role, Session, present
from parsers.shapes.json_text import Record, as_dict, as_list, as_text
from parsers.shapes.messages import with_images
from parsers.shapes.pieces import emptying

if TYPE_CHECKING:
    from parsers.exports.document import Document

_PROMPT_PREFIX = (
    r"(?i)(?:Prompted|Asked|Said|Pokyn|Has dicho:?|Hai chiesto:?|送信したメッセージ:"
    r"|[^:\n]{0,24}(?:prompt|zapytanie|запрос|requête|petición)[^:\n]{0,16}:)\s+"
    r"|[^\xa0\n\d]{1,24}\xa0(?![^\xa0\s]*\xa0)"
)
_OTHER_ACTIVITY = r"(?i)(Used|Gave feedback|Cleared|Created Gemini Canvas|Selected preferred)\b"


class _Exchange(NamedTuple):
    """The whole log is held until it is sorted, and messages would take twice the memory."""

    time: float | None
    prompt: str
    files: str
    images: int
    reply: str

    def messages(self) -> list[Message]:
        metadata = present(id=self.time and f"{self.time:.3f}")
        messages = [
            Message("user", "text", self.prompt, self.time, {**metadata}),
            Message("user", "attachment", self.files, self.time, {**metadata}),
            Message("assistant", "text", self.reply, self.time, {**metadata}),
        ]
        messages = [message for message in messages if message.content]
        return with_images(messages, self.images, self.time, metadata)


def _is_activity(record: Record) -> bool:
    if not {"header", "title", "time"} <= record.keys():
        return False
    names = map(as_text, (record["header"], *as_list(record.get("products"))))
    return re.search(r"(?i)gemini|\bbard\b", " ".join(names)) is not None


def _gather(records: Iterable[Record], report: Report) -> Iterator[Session]:
    chats: defaultdict[str, list[_Exchange]] = defaultdict(list)
    for record in records:
        if _is_activity(record) and (exchange := _exchange(record, report)):
            chats[_chat_id(record)].append(exchange)
        else:
            report.tally("activity records that are not Gemini prompts, left out")
    for chat_id, exchanges in chats.items():
        exchanges.reverse()
        if all(exchange.time for exchange in exchanges):
            exchanges.sort(key=lambda exchange: exchange.time or 0)
        for run in [exchanges] if chat_id else sittings(emptying(exchanges)):
            messages = [message for exchange in emptying(run) for message in exchange.messages()]
            yield Session(
                source=FORMAT.source,
                external_id=chat_id or _sitting_id(messages, report),
                resume=f"https://gemini.google.com/app/{chat_id}" if chat_id else None,
                messages=messages,
                metadata={"grouped_by_time": not chat_id},
            )


def _chat_id(record: Record) -> str:
    links = [as_dict(detail).get("url") for detail in as_list(record.get("details"))]
    text = paragraphs(*links, record.get("titleUrl"))
    found = re.search(r"gemini\.google\.com/(?:u/\d+/)?app/(?:c/)?([\w-]{1,100})", text)
    return found[1] if found else ""


def _sitting_id(messages: list[Message], report: Report) -> str:
    """Made from the words alone, as it is in every store that holds an earlier Takeout."""
    unlinked = (
        replace(m, content=without_links(m.content)) if m.role == "assistant" else m
        for m in messages
    )
    return timed_start(unlinked, report) or ""


def _exchange(record: Record, report: Report) -> _Exchange | None:
    from parsers.exports.html_text import html_text

    # A prompt that was only an image leaves the prefix alone.
    title = as_text(record["title"]).strip() + " "
    pages = (as_text(as_dict(item).get("html")) for item in as_list(record.get("safeHtmlItem")))
    reply = paragraphs(*(html_text(page, keeps_links=True) for page in pages))
    prefix = re.match(_PROMPT_PREFIX, title)
    # In a language whose prefix is not known, the reply shows that it was a prompt.
    if re.match(_OTHER_ACTIVITY, title) or not (prefix or reply):
        return None
    time = report.time(record["time"])
    prompt = title[prefix.end() if prefix else 0 :].strip()
    files = as_list(record.get("attachedFiles"))
    images = image_count({"file_name": name} for name in files) or bool(record.get("imageFile"))
    names = paragraphs(*files)
    is_empty = not (prompt or names or images or reply)
    return None if is_empty else _Exchange(time, prompt, names, int(images), reply)


def _read_workspace_chat(record: Record, report: Report) -> Session:
    messages = []
    for pair in map(as_dict, record["conversation_turns"]):
        sides: dict[Role, Record] = {
            "user": as_dict(pair.get("user_turn")),
            "assistant": as_dict(pair.get("system_turn")),
        }
        for role, turn in sides.items():
            replies = (as_dict(item).get("data") for item in as_list(turn.get("text")))
            if text := paragraphs(turn.get("prompt"), *replies):
                time = report.time(turn.get("turn_last_modified"))
                messages.append(Message(role, "text", text, time, {}))
    return Session(
        source=FORMAT.source,
        external_id="",
        title=as_text(record.get("title")) or None,
        created_at=report.time(record.get("creation_time")),
        messages=messages,
    )


def _read_page(document: "Document", report: Report) -> Iterator[Session]:
    from parsers.exports.formats.gemini_page import page_records

    return _gather(page_records(document, report), report)


def _is_page(head: str) -> bool:
    cards = head.partition('class="outer-cell')[2]
    return head.lstrip().startswith("<") and ("Gemini" in cards or "Bard" in cards)


FORMAT = Format(
    name="gemini_takeout",
    source="gemini_takeout",
    label="Gemini",
    keys=("header", "title", "time", "products", "safeHtmlItem"),
    is_conversation=lambda record: isinstance(record.get("conversation_turns"), list),
    read=_read_workspace_chat,
    is_entry=_is_activity,
    gather=_gather,
    is_text=_is_page,
    read_text=_read_page,
)
