"""A transcript's text as one session."""

import re

from parsers.exports.identity import opening
from parsers.exports.report import Refused, Report, Unrecognised
from parsers.exports.transcript.markers import Marker, find_markers
from parsers.exports.transcript.preamble import front_matter_end, read_preamble
from parsers.exports.transcript.screen import banner_folder, screen_markers, screen_messages
from parsers.exports.transcript.turn_text import turn_messages, without_page_noise
from parsers.records import Message, Session, present
from parsers.shapes.times import iso, parse_time

_DATE = re.compile(
    r"\d{1,4}[./-]\d{1,2}[./-]\d{2,4}(?![\w-])|\d{4}-\d\d-\d\dT|\b[A-Z][a-z]{2,8} \d"
)
_MAX_LINES_ABOVE = 20
_CHAT_ADDRESS = re.compile(r"https://[\w.-]+/(?:[\w-]+/){1,4}([\w-]{12,100})")


def lines_of(text: str) -> list[str]:
    """Without the colours and padding of a terminal."""
    text = re.sub(r"\x1b\[[\d;]*m", "", text).replace("\r\n", "\n").replace("\r", "\n")
    return [line.rstrip() for line in text.split("\n")]


def find_turns(lines: list[str]) -> tuple[str, list[Marker]] | None:
    """The family of markers that the text uses, and where they are."""
    skipped = front_matter_end(lines)
    lines = [""] * skipped + lines[skipped:]
    numbered = [
        Marker(number, len(line), "user", "")
        for number, line in enumerate(lines)
        if line[:8].lower() == "## chat-" and line[8:].strip().isdigit()
    ]
    families = [find_markers(lines), ("screen", screen_markers(lines)), ("quote", numbered)]
    return min((pair for pair in families if pair[1]), key=lambda p: p[1][0].line, default=None)


def read_transcript(source: str, text: str, is_named: bool, report: Report) -> Session:
    lines = lines_of(text)
    if not (found := find_turns(lines)):
        raise Refused("its role markers are all inside code fences")
    family, markers = found
    above = lines[: markers[0].line]
    is_deep = sum(map(bool, above)) > _MAX_LINES_ABOVE
    if is_deep and not is_named and family not in ("said", "screen", "quote"):
        raise Unrecognised("is a document that quotes a dialogue; name it to import it anyway")
    opens_with_reply = markers[0].role == "assistant" and family not in ("screen", "specstory")
    preamble = read_preamble(without_page_noise(above), is_prompt=opens_with_reply)
    fields = preamble.fields
    started = report.time(fields.get("date"))
    messages = turn_messages(family, "user", preamble.rest) if opens_with_reply else []
    for marker, end in zip(markers, [*(m.line for m in markers[1:]), len(lines)], strict=True):
        report.place = f"line {marker.line + 1}"
        body = [lines[marker.line][marker.column :], *lines[marker.line + 1 : end]]
        messages += _turn(family, marker, body, started, report)
    messages = [message for message in messages if message.content]
    if preamble.rest and not opens_with_reply and family != "quote":
        messages.insert(0, Message("system", "context", "\n".join(preamble.rest), None, {}))
        messages[0].metadata["preamble"] = True
    address = _CHAT_ADDRESS.fullmatch(fields.get("url", ""))
    given_id = address[1] if address else fields.get("id", "")[:200]
    return Session(
        source=source,
        external_id=given_id,
        incarnation=opening(messages) if given_id else "",
        title=None if family == "screen" else fields.get("title"),
        working_dir=banner_folder("\n".join(above)) if family == "screen" else None,
        created_at=started,
        resume=address[0] if address else None,
        messages=messages,
        metadata={"model": fields.get("model")},
    )


def _turn(
    family: str, marker: Marker, body: list[str], started: float | None, report: Report
) -> list[Message]:
    role = marker.role or "user"
    if family == "screen":
        return list(screen_messages(role, body))
    note = marker.note
    for number, line in enumerate(body[:3]):
        if stamp := re.fullmatch(r'<time datetime="([^"]*)"[^<]*</time>\s*', line):
            note, body[number] = stamp[1], ""
    date = _DATE.search(note)
    time = report.time(note[date.start() :].strip("()[] ")) if date else _time_of_day(note, started)
    name = note[: date.start()].strip(" ([") if date else "" if ":" in note else note
    metadata = present(model=role == "assistant" and name, tool_name=role == "tool" and name)
    messages = turn_messages(family, role, body)
    for message in messages:
        message.timestamp, message.metadata = time, metadata | message.metadata
    return messages


def _time_of_day(note: str, started: float | None) -> float | None:
    """A bare clock time means something only under a date."""
    if not (started and ":" in note):
        return None
    time = parse_time(f"{iso(started)[:10]} {note.strip('()[] ')}")
    # An earlier hour than the start's is past midnight.
    return time + 86_400 if time and time < started - 43_200 else time
