"""How each kind of message is shown."""

import re
from base64 import b64encode
from collections.abc import Iterable
from functools import cached_property
from html import escape

from markupsafe import Markup

from index.api.calls import changes_of
from index.api.results import MessageInfo
from mcp_server.viewer.diffs import DiffLine, diff_html, diff_lines
from mcp_server.viewer.typesetter import SourceText, Typesetter
from mcp_server.wording import PROSE_KINDS
from parsers.shapes.messages import IMAGE

_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]|[\0-\x08\x0e-\x1f\x7f]|\r(?=\n)")
# By the end of an artifact's type. Pages and programs are shown as their source, and never run.
_ARTIFACT_LANGUAGES = {"document": "markdown", "md": "markdown", "react": "jsx", "svg+xml": "svg"}


class Passage:
    """One message. Its `text` is what can be found in it, and `part` is how much of that shows."""

    def __init__(self, message: MessageInfo) -> None:
        self.message, self.index = message, message.index
        self.part = slice(0, None)
        self.html = Markup()

    @property
    def tool_name(self) -> str:
        is_call = self.message.kind == "tool_call"
        return str(self.message.metadata.get("tool_name", "")) if is_call else ""

    @property
    def artifact(self) -> dict[str, object] | None:
        about = self.message.metadata.get("artifact")
        return about if isinstance(about, dict) else None

    @property
    def images(self) -> int:
        count = self.message.metadata.get("images")
        return count if isinstance(count, int) else 0

    @cached_property
    def heading(self) -> str:
        """The start of the text, which names a tool or an artifact."""
        name = self.tool_name or str((self.artifact or {}).get("title", ""))
        return f"{name}\n" if name and self.message.content.startswith(name) else ""

    @cached_property
    def diff(self) -> list[DiffLine]:
        if not self.tool_name:
            return []
        return list(diff_lines(changes_of(_clean(self.message.content), self.message.metadata)))

    @cached_property
    def text(self) -> str:
        content = self.message.content
        if self.diff:
            return self.heading + "".join(f"{line.text}\n" for line in self.diff)
        if self.images and content == IMAGE:
            return ""
        return self.heading + _clean(content[len(self.heading) :]).strip("\r\n")

    @property
    def is_cut(self) -> bool:
        return self.part != slice(0, None)

    @cached_property
    def language(self) -> str | None:
        """None for what a program printed or was given."""
        message = self.message
        if (artifact := self.artifact) is not None:
            names = (artifact.get("language"), artifact.get("type"), artifact.get("title"))
            name = str(next(filter(None, names), "document"))
            ending = re.split(r"[/.]", name)[-1].lower()
            return _ARTIFACT_LANGUAGES.get(ending, ending if ending.isalnum() else "")
        if message.kind not in PROSE_KINDS or "tool_name" in message.metadata:
            return None
        return "typed" if message.role == "user" and "note" not in message.metadata else "markdown"

    def plain_html(self) -> str:
        heading, body = self._shown()
        if self.diff:
            start = max(self.part.start - len(self.heading), 0)
            return heading + diff_html(self.diff, start, start + len(body))
        style = "plain" if self.language in ("markdown", "typed") else "output"
        return f'{heading}<pre class="{style}">{escape(body)}</pre>'

    def _shown(self) -> tuple[str, str]:
        """The heading as HTML, and the text under it."""
        text = self.text[self.part]
        if self.part.start or not self.heading:
            return "", text
        heading, body = text[: len(self.heading)], text[len(self.heading) :]
        return f'<p class="named">{escape(heading)}</p>', body

    def source_text(self) -> SourceText | None:
        # A part from the middle may begin inside a code block.
        if self.language is None or self.part.start:
            return None
        return SourceText(self._shown()[1], self.language)

    def set_html(self, rendered: str | None) -> None:
        heading, body = self._shown()
        if rendered is None:
            self.html = Markup(self.plain_html())
            return
        if self.language == "svg" and not self.is_cut:
            # As an image it can run no script and load nothing.
            source = f"data:image/svg+xml;base64,{b64encode(body.encode()).decode()}"
            rendered = f'<img src="{source}" alt="The drawing">{rendered}'
        self.html = Markup(f'{heading}<div class="prose">{rendered}</div>')


def typeset(passages: Iterable[Passage], typesetter: Typesetter, at: int | None = None) -> None:
    """Those near index `at` come first, in case time runs out."""
    nearest_first = sorted(passages, key=lambda passage: abs(passage.index - (at or 0)))
    sources = {
        passage.index: source for passage in nearest_first if (source := passage.source_text())
    }
    rendered = typesetter.html_of(sources)
    for passage in nearest_first:
        passage.set_html(rendered.get(passage.index))


def _clean(text: str) -> str:
    return _TERMINAL_CODES.sub("", text)
