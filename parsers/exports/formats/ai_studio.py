"""The file in which Google AI Studio keeps a chat on Google Drive."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import PurePath
from typing import Any

from parsers.exports.citations import with_other_sources
from parsers.exports.contract import Format
from parsers.exports.report import Report
from parsers.exports.turns import as_one_turn, paragraphs
from parsers.records import Message, Role, Session, present
from parsers.shapes.json_text import Record, as_dict, as_list, as_text
from parsers.shapes.messages import said, with_images

# What an upload without a name reads. The chat has only a pointer to it, or its bytes.
_UPLOADS = {
    "driveDocument": "[document]",
    "inlineFile": "[document]",
    "driveAudio": "[audio]",
    "inlineAudio": "[audio]",
    "driveVideo": "[video]",
    "youtubeVideo": "[video]",
}


def _is_conversation(record: Record) -> bool:
    return isinstance(record.get("chunkedPrompt"), dict)


def _read(record: Record, report: Report) -> Session:
    model = as_text(as_dict(record.get("runSettings")).get("model")).removeprefix("models/")
    instruction = record.get("systemInstruction")
    messages = said("system", "context", _words(as_dict(instruction)) or instruction, None, {})
    chunks = map(as_dict, as_list(record["chunkedPrompt"].get("chunks")))
    # Each image, document and thought of a turn is a chunk of its own.
    for role, run in groupby(chunks, key=lambda chunk: report.role(chunk.get("role"))):
        turn = list(run)
        metadata = present(model=role == "assistant" and model)
        pieces = [one for chunk in turn for one in _messages(role, chunk, metadata, report)]
        images = sum(role == "user" and ("driveImage" in c or "inlineImage" in c) for c in turn)
        time = report.time(turn[0].get("createTime"))
        messages += with_images(pieces if role == "user" else as_one_turn(pieces), images, time, {})
    return Session(
        source=FORMAT.source,
        external_id="",
        # The title is nowhere but in the file's name.
        title=re.sub(r"(?i)(\.(json|txt|gz|zst))+$", "", PurePath(report.where).name) or None,
        messages=messages,
        metadata={"model": model},
    )


def _words(chunk: Record, is_thought: bool = False) -> str:
    """`parts` repeats `text`, in the pieces in which it was streamed."""
    if chunk.get("text"):
        return as_text(chunk["text"]) if bool(chunk.get("isThought")) == is_thought else ""
    parts = map(as_dict, as_list(chunk.get("parts")))
    return "".join(
        as_text(part.get("text"))
        for part in parts
        if bool(part.get("thought") or chunk.get("isThought")) == is_thought
    )


def _messages(
    role: Role, chunk: Record, metadata: dict[str, Any], report: Report
) -> Iterator[Message]:
    time = report.time(chunk.get("createTime"))
    yield from said(role, "thinking", _words(chunk, is_thought=True), time, metadata)
    yield from said(role, "text", with_other_sources(_words(chunk), _cited(chunk)), time, metadata)
    for key in filter(chunk.get, _UPLOADS):
        name = paragraphs(as_dict(chunk[key]).get("name")) or _UPLOADS[key]
        yield from said(role, "attachment", name, time, metadata)
    yield from said("system", "context", chunk.get("errorMessage"), time, {})


def _cited(chunk: Record) -> list[Record]:
    grounding = as_dict(chunk.get("grounding"))
    pages = as_list(grounding.get("groundingSources") or grounding.get("corroborationSegments"))
    cited = map(as_dict, [*pages, *as_list(chunk.get("citations"))])
    return [{"url": page.get("uri"), "title": page.get("title")} for page in cited]


FORMAT = Format(
    name="ai_studio",
    source="ai_studio",
    label="Google AI Studio",
    keys=("runSettings", "chunkedPrompt", "chunks", "systemInstruction"),
    is_conversation=_is_conversation,
    read=_read,
)
