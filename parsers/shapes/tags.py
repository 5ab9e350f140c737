"""The XML-like tags in which agents wrap a prompt, and the text that they add to it."""

import re
from collections.abc import Collection, Iterator

_OPENING = re.compile(r"<([\w-]{1,60})(?: [^<>\n]{0,500})?>")
_CLOSING = re.compile(r"</([\w-]{1,60})>")


def split_tags(text: str, tags: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each closed element named in `tags` as (name, body), and the text between as ("", text)."""
    position = done = 0
    last_closed = {tag[1]: tag.start() for tag in _CLOSING.finditer(text) if tag[1] in tags}
    while opening := _OPENING.search(text, position):
        tag, position = opening[1], opening.end()
        if last_closed.get(tag, -1) < position:
            continue
        end = text.index(f"</{tag}>", position)
        if before := text[done : opening.start()].strip():
            yield "", before
        yield tag, text[position:end].strip()
        position = done = end + len(tag) + 3
    if rest := text[done:].strip():
        yield "", rest
