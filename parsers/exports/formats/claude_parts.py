"""What a Claude.ai export holds beside its chats: projects, memories, design chats, a manifest."""

from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any
from urllib.parse import quote

from parsers.exports.identity import own_id
from parsers.exports.report import Report
from parsers.exports.turns import paragraphs
from parsers.records import Message, Session, present
from parsers.shapes.json_text import Record, as_dict, as_list, as_text

SOURCE = "claude_export"
PART_NAME = (
    r"(projects|memories|light_metadata|design_chats|frames|feedback|claude_code_cloud)-\d+\.zip"
)
_MEMORY_KEYS = frozenset({"conversations_memory", "project_memories", "memory_files"})


def manifest_parts(record: Record) -> list[str]:
    """The names of the archives that a manifest lists. Its links are never read."""
    files = map(as_dict, as_list(record.get("data_files")))
    names = (as_text(file.get("filename")) for file in files if "export_url" in file)
    return list(dict.fromkeys(PureWindowsPath(name).name for name in names if name))


def is_part(record: Record) -> bool:
    return _is_project(record) or _is_design_chat(record) or not _MEMORY_KEYS.isdisjoint(record)


def read_part(record: Record, report: Report) -> Session:
    if _is_project(record):
        return _project(record, report)
    return _design_chat(record, report) if _is_design_chat(record) else _memories(record, report)


def _is_project(record: Record) -> bool:
    return "uuid" in record and ("prompt_template" in record or {"docs", "name"} <= record.keys())


def _is_design_chat(record: Record) -> bool:
    return {"uuid", "project"} <= record.keys() and any(
        isinstance(as_dict(turn).get("content"), dict) for turn in as_list(record.get("messages"))
    )


def _project(record: Record, report: Report) -> Session:
    documents = [
        (field, record.get(field), None) for field in ("description", "prompt_template")
    ] + [
        (
            own_id(document.get("uuid")),
            paragraphs(document.get("filename"), document.get("content")),
            report.time(document.get("created_at")),
        )
        for document in map(as_dict, as_list(record.get("docs")))
    ]
    session = _session(record, "project", list(_attachments(documents)), report)
    session.resume = f"https://claude.ai/project/{quote(session.external_id, safe='')}"
    return session


def _memories(record: Record, report: Report) -> Session:
    documents: list[tuple[str, Any, float | None]] = [
        ("conversations", record.get("conversations_memory"), None),
        *((key, text, None) for key, text in as_dict(record.get("project_memories")).items()),
    ]
    for file in map(as_dict, as_list(record.get("memory_files"))):
        text = paragraphs(file.get("path"), file.get("content"))
        documents.append((as_text(file.get("path")), text, report.time(file.get("updated_at"))))
    account = own_id(record.get("account_uuid"))
    header = {"uuid": account and f"memories_{account}", "name": "Claude's memory"}
    return _session(header, "memory", list(_attachments(documents)), report)


def _attachments(documents: list[tuple[str, Any, float | None]]) -> Iterator[Message]:
    for document_id, text, time in documents:
        if text := paragraphs(text):
            yield Message("user", "attachment", text, time, present(id=document_id))


def _design_chat(record: Record, report: Report) -> Session:
    messages = []
    for turn in map(as_dict, record["messages"]):
        body = as_dict(turn.get("content"))
        blocks = (as_dict(block).get("text") for block in as_list(body.get("contentBlocks")))
        if text := paragraphs(body.get("content")) or paragraphs(turn.get("content"), *blocks):
            role = report.role(turn.get("role"))
            time = report.time(turn.get("created_at"))
            messages.append(Message(role, "text", text, time, present(id=own_id(turn.get("uuid")))))
    return _session(record, "design", messages, report)


def _session(header: Record, session_type: str, messages: list[Message], report: Report) -> Session:
    return Session(
        source=SOURCE,
        external_id=own_id(header.get("uuid")),
        title=as_text(header.get("name") or header.get("title")),
        created_at=report.time(header.get("created_at")),
        updated_at=report.time(header.get("updated_at")),
        messages=messages,
        metadata={"session_type": session_type},
    )
