"""Fills the templates. Styles and scripts are written into each page, and allowed by hash."""

import base64
import hashlib
import re
from dataclasses import dataclass
from importlib.resources import files
from itertools import cycle
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from index.api.folders import last_name
from index.api.hints import command_line
from index.api.requests import MAX_QUERY_CHARACTERS
from index.api.source_names import source_labels
from mcp_server import wording
from mcp_server.replies.quotation import shown_name
from mcp_server.viewer.addresses import session_address
from mcp_server.viewer.marking import marked_text

# OKLCH. Sources that are often seen together differ most, and the rest share what is left.
_SOURCE_COLOURS = {
    "claude_desktop": ".69 .14 45",
    "goose": ".70 .11 200",
    "codex": ".60 .16 275",
    "gemini_cli": ".70 .13 240",
    "cursor": ".55 .03 260",
    "chatgpt": ".68 .16 148",
    "claude_export": ".64 .15 355",
    "saved": ".79 .14 88",
}
_OTHER_COLOURS = (
    *(".74 .15 120", ".66 .17 325", ".52 .13 250", ".58 .19 22", ".56 .10 165", ".62 .08 215"),
    *(".55 .16 305", ".76 .10 290", ".60 .09 105", ".72 .04 70", ".56 .11 55", ".74 .04 220"),
)

TEMPLATES = Environment(
    loader=PackageLoader("mcp_server.viewer"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters |= {
    function.__name__: function
    for function in (
        last_name,
        marked_text,
        session_address,
        shown_name,
        wording.counted,
        wording.full_time,
        wording.match_label,
        wording.period_name,
        wording.readable_snippet,
        wording.short_time,
        wording.source_name,
        wording.speaker_name,
        wording.without_markdown,
    )
}
TEMPLATES.globals |= {"command_line": command_line, "max_query": MAX_QUERY_CHARACTERS}
TEMPLATES.tests["path"] = re.compile(r"\S*[\\/]\S*").fullmatch
TEMPLATES.tests["web_address"] = re.compile(r"https://\S+").fullmatch
TEMPLATES.tests["calendar_day"] = re.compile(r"\d{4}-\d\d-\d\d").fullmatch


@dataclass(frozen=True)
class Assets:
    style: Markup
    script: Markup

    @classmethod
    def of(cls, *names: str) -> "Assets":
        def joined(suffix: str) -> str:
            folder = files("mcp_server.viewer") / "assets"
            return "".join(
                (folder / name).read_text(encoding="utf-8")
                for name in ("base.css", "transcript.css", *names)
                if name.endswith(suffix)
            )

        others = (source for source in source_labels() if source not in _SOURCE_COLOURS)
        colours = "".join(
            f'[data-source="{source}"] {{ --source: oklch({colour}) }}\n'
            for source, colour in [*_SOURCE_COLOURS.items(), *zip(others, cycle(_OTHER_COLOURS))]
        )
        return cls(Markup(joined(".css") + colours), Markup(joined(".js")))

    def policy(self, *directives: str) -> str:
        """A content security policy that allows these assets, the directives given and no more."""
        return "; ".join(
            [
                "default-src 'none'",
                "base-uri 'none'",
                f"style-src {_allowed(self.style)}",
                f"script-src {_allowed(self.script)}",
                *directives,
            ]
        )


def _allowed(text: str) -> str:
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return f"'sha256-{digest}'" if text else "'none'"


def filled(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(values)
