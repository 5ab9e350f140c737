"""Puts together what a format keeps in several fields or blocks."""

from collections.abc import Iterable
from typing import Any, Protocol, TypeVar

from parsers.records import Message
from parsers.shapes.json_text import Record, as_text

_PAUSE_SECONDS = 30 * 60
_TYPE_KEYS = ("type", "file_kind", "mime_type", "content_type")
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic")


class _HasTime(Protocol):
    @property
    def time(self) -> float | None: ...


Timed = TypeVar("Timed", bound=_HasTime)


def paragraphs(*values: Any) -> str:
    """The values that are text, with a blank line between them."""
    return "\n\n".join(filter(None, [v.strip() for v in values if isinstance(v, str)]))


def as_one_turn(pieces: Iterable[Message]) -> list[Message]:
    """The pieces of one message, with its text blocks joined where the last of them stood.

    Text stays on its side of an artifact.
    """
    messages = list(pieces)
    if len(messages) < 2:
        return messages
    runs: list[list[Message]] = [[]]
    for message in messages:
        if message.kind == "text":
            runs[-1].append(message)
        elif "artifact" in message.metadata:
            runs.append([])
    for run in filter(None, runs):
        run[-1].content = "\n\n".join(text.content for text in run)
        for text in run[:-1]:
            run[-1].metadata = text.metadata | run[-1].metadata
            text.content = ""
    return [message for message in messages if message.content or message.kind != "text"]


def sittings(turns: Iterable[Timed]) -> list[list[Timed]]:
    """Turns that name no chat are taken for one until a long pause."""
    runs: list[list[Timed]] = []
    last = None
    for turn in turns:
        if not (last and turn.time and abs(turn.time - last) <= _PAUSE_SECONDS):
            runs.append([])
        runs[-1].append(turn)
        last = turn.time
    return runs


def name_artifacts(messages: Iterable[Message]) -> None:
    """An edit does not repeat what the artifact is, which has the `id` or else came last."""
    known: dict[str, dict[str, str]] = {}
    for message in messages:
        if (artifact := message.metadata.get("artifact")) is not None:
            key = artifact.pop("id", "")
            earlier = known.get(key, {}) if key or "title" not in artifact else {}
            known[key] = message.metadata["artifact"] = earlier | artifact


def image_count(uploads: Iterable[Record]) -> int:
    """Each app tells an upload's type under another key, or only by its name."""
    return sum(
        any(as_text(upload.get(key)).startswith("image") for key in _TYPE_KEYS)
        or as_text(upload.get("file_name")).lower().endswith(_IMAGE_SUFFIXES)
        for upload in uploads
    )
