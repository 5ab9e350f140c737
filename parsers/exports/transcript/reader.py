"""A transcript's text as one session."""

import re

from parsers.exports.identity import opening, own_id
from parsers.exports.report import Refused, Report, Unrecognised
from parsers.exports.transcript.browsers import BROWSER_LAYOUTS
from parsers.exports.transcript.coding_agents import AGENT_LAYOUTS
from parsers.exports.transcript.dating import read_times
from parsers.exports.transcript.general import GENERAL
from parsers.exports.transcript.layout import Transcript
from parsers.records import Message, Session

_EXPORTERS = (*BROWSER_LAYOUTS, *AGENT_LAYOUTS)
_CHAT_ADDRESS = re.compile(
    r"https://(?:[\w-]+\.)?(?:chatgpt\.com|openai\.com|claude\.ai|perplexity\.ai|google\.com"
    r"|deepseek\.com|grok\.com)/(?:[\w-]+/){0,3}(?:c|chat|share|search|app|s)/([\w.-]{12,100})"
)
_OTHER_ADDRESS = re.compile(r"https://[\w.-]+/(?:[\w-]+/){1,4}([\w-]{12,100})")
_DOUBT = (
    "a message holds the markers of further turns, and was not split there;"
    " if they are turns, give all turns the same markers"
)


def is_transcript(head: str) -> bool:
    lines = _lines_of(head)
    return any(layout.has_signs(lines) for layout in (*_EXPORTERS, GENERAL))


def read_transcript(source: str, text: str, is_named: bool, report: Report) -> Session:
    """An exporter is known by its own signs. If its turns were edited, the general reader tries."""
    lines = _lines_of(text)
    readings = (layout.read(lines) for layout in _EXPORTERS if layout.has_signs(lines))
    transcript = next((each for each in readings if each.turns), None) or GENERAL.read(lines)
    if not transcript.turns:
        raise Refused("has no role markers for its turns outside code fences")
    if transcript.is_deep and not is_named:
        raise Unrecognised("is a document that quotes a dialogue; name it to import it anyway")
    for place in transcript.doubts:
        report.place = place
        report.warn(_DOUBT)
    report.place = ""
    return as_session(source, transcript, report)


def as_session(source: str, transcript: Transcript, report: Report) -> Session:
    fields, times = transcript.fields, read_times(transcript, report)
    messages = [
        message for turn in transcript.turns for message in turn.messages if message.content
    ]
    if transcript.notes:
        notes = "\n".join(transcript.notes)
        messages.insert(0, Message("system", "context", notes, None, {"preamble": True}))
    link = fields.get("url", "")
    chat = _CHAT_ADDRESS.fullmatch(re.sub(r"^\[[^\]]*\]\((.*)\)$", r"\1", link))
    address = chat or _OTHER_ADDRESS.fullmatch(link)
    unique_id = own_id(chat and chat[1], fields.get("own_id"))
    # Any other address or id may stand above another chat too.
    given_id = "" if unique_id else address[1] if address else fields.get("id", "")[:200]
    return Session(
        source=source,
        external_id=unique_id or given_id,
        incarnation=opening(messages, report) if given_id else "",
        title=fields.get("title"),
        working_dir=fields.get("folder"),
        created_at=times["created"],
        updated_at=times["updated"],
        file_time=times["exported"],
        resume=address[0] if address else None,
        messages=messages,
        metadata={"model": fields.get("model")},
    )


def _lines_of(text: str) -> list[str]:
    """Without the colours and padding of a terminal, or a web page's unbreakable spaces."""
    text = re.sub(r"\x1b\[[\d;]*m", "", text).replace("\r\n", "\n").replace("\r", "\n")
    return [line.rstrip() for line in text.replace("\xa0", " ").split("\n")]
