"""What stands above a transcript's first turn: front matter, a title, a date, comments."""

import re
from dataclasses import dataclass, field

from parsers.exports.speakers import role_of

_FIELD = re.compile(r"(?:[-*] )?\**(\w[\w ]{0,20}?)\**:\** +(\S.*)")
_FIELD_NAMES = {
    **dict.fromkeys(("title", "subject", "topic"), "title"),
    **dict.fromkeys(("date", "created", "created_at", "create_time"), "date"),
    **dict.fromkeys(("url", "link", "source"), "url"),
    "model": "model",
    "conversationid": "id",
}


@dataclass
class Preamble:
    fields: dict[str, str] = field(default_factory=dict)
    # The lines that are none of these.
    rest: list[str] = field(default_factory=list)


def front_matter_end(lines: list[str]) -> int:
    """The number of the first line after the front matter, or 0."""
    marks = [number for number, line in enumerate(lines[:100]) if line.strip() == "---"]
    if len(marks) < 2 or any(map(str.strip, lines[: marks[0]])):
        return 0
    # Turns may be ruled off in the same way.
    key = re.match(r"([\w-]+):", lines[marks[0] + 1])
    return marks[1] + 1 if key and (key[1] == "model" or not role_of(key[1])) else 0


def read_preamble(lines: list[str], is_prompt: bool) -> Preamble:
    """With `is_prompt`, only front matter and a leading heading are not the person's words."""
    preamble, body = Preamble(), front_matter_end(lines)
    fields, has_words = preamble.fields, False
    for number, line in enumerate(lines):
        text = line.strip()
        named = _FIELD.fullmatch(text) if number < body or not is_prompt else None
        if named and (name := _FIELD_NAMES.get(named[1].lower())):
            fields.setdefault(name, named[2].strip("\"'"))
        elif number < body:
            continue
        elif text.startswith("# ") and not has_words:
            fields.setdefault("title", text[2:].strip())
        elif text.startswith("<!--") and not is_prompt:
            if session := re.search(r" Session ([\w-]{8,100}) ", text):
                fields["id"] = session[1]
        elif is_prompt or text.strip("-=_*#"):
            preamble.rest.append(line)
            has_words |= bool(text)
    if not is_prompt and len(preamble.rest) == 1 and len(preamble.rest[0]) <= 120:
        title = preamble.rest[0].strip(" #*\t")
        if fields.setdefault("title", title) == title:
            preamble.rest.clear()
    # SpecStory heads an untitled session with its time.
    if re.fullmatch(r"\d{4}-\d\d-\d\d[ T][\d:]{5,8}Z?", fields.get("title", "")):
        fields.setdefault("date", fields.pop("title"))
    if "date" in fields:
        # Exporters write the time as they would in a file's name.
        fields["date"] = re.sub(r"T(\d\d)-(\d\d)-(\d\d)", r"T\1:\2:\3", fields["date"])
    return preamble
