"""Writes docs/reference.md from the code: `python scripts/write_reference.py [--check]`."""

import argparse
import json
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from index.api.source_names import source_labels
from index.api.validation import flat_schema
from index.config.settings import Settings
from mcp_server.cli.main import program
from mcp_server.protocol.prompts import PROMPTS
from mcp_server.protocol.resources import SESSIONS
from mcp_server.tools import TOOLS

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference.md"

_SETTINGS = """\
`config.toml` is optional, and lies in the data folder. That is `$CHAT_HISTORY_DIR`, else
`~/.local/share/chat-history-mcp` on Linux, `~/Library/Application Support/chat-history-mcp` on
macOS and `%USERPROFILE%\\.chat-history-mcp` on Windows. An edit takes effect at once."""
_SETTINGS_EXAMPLE = """\
```toml
exclude_sources = ["cursor"]
exclude_projects = ["~/clients/*"]

[roots]
claude_code = ["~/Sync/laptop/.claude"]
```"""


def _prose(text: str) -> str:
    """Descriptions are plain text, in which these would be markup."""
    return re.sub(r"[*<|]", r"\\\g<0>", " ".join(text.split()))


def _table(header: str, rows: Iterable[Iterable[str]]) -> str:
    names = header.split(", ")
    return "\n".join(f"| {' | '.join(row)} |" for row in (names, ["---"] * len(names), *rows))


def _type(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    if "properties" in schema:
        return f"`{{{', '.join(schema['properties'])}}}`"
    if "additionalProperties" in schema:
        return f"table, each a {_type(schema['additionalProperties'])}"
    limits = f", {schema['minimum']} to {schema['maximum']}" if "maximum" in schema else ""
    return f"{schema['type']}{limits}"


def _fields(kind: str, schema: dict[str, Any]) -> str:
    def default(name: str, field: dict[str, Any]) -> str:
        usual = f"`{json.dumps(field['default'])}`" if "default" in field else ""
        return "required" if name in schema.get("required", ()) else usual

    rows = (
        (f"`{name}`", _type(field), default(name, field), _prose(field["description"]))
        for name, field in schema["properties"].items()
    )
    return _table(f"{kind}, Type, Default, Meaning", rows)


def _tools() -> Iterator[str]:
    yield "## Tools"
    for tool in TOOLS:
        yield f"### `{tool.name}`"
        yield _prose(tool.description) + (" Hidden by `--read-only`." if tool.writes else "")
        yield _fields("Parameter", flat_schema(tool.request))
    yield "## Prompts and resources"
    rows = (
        (
            f"`{prompt.name}`",
            ", ".join(f"`{argument.name}`" for argument in prompt.arguments or ()),
            _prose(prompt.description or ""),
        )
        for prompt in PROMPTS
    )
    yield _table("Prompt, Arguments, Meaning", rows)
    yield f"`{SESSIONS}{{session_id}}` is a session as Markdown, in pages that name the next one."


def _parameter(parameter: click.Parameter) -> tuple[str, str, str]:
    if isinstance(parameter, click.Argument):
        name = f"`{parameter.human_readable_name}`"
    else:
        name = ", ".join(f"`{option}`" for option in parameter.opts)
    usual = parameter.to_info_dict()["default"]
    default = f"`{usual}`" if usual else ""
    return name, "required" if parameter.required else default, _prose(parameter.help or "")


def _commands() -> Iterator[str]:
    yield "## Commands"
    yield (
        "With no command, `chat-history-mcp` runs `serve`. Each command takes `--help`. The exit "
        "status is 0 when it is done, 1 when it failed and 2 for a wrong call."
    )
    for name, command in program.commands.items():
        yield f"### `{name}`"
        yield _prose(command.help or "")
        yield _table("Argument, Default, Meaning", map(_parameter, command.params))


def _settings() -> Iterator[str]:
    yield from ("## Settings", _SETTINGS)
    yield _fields("Setting", flat_schema(Settings))
    yield from (_SETTINGS_EXAMPLE, "## Source names")
    yield _table("`source`, Shown as", ((f"`{n}`", label) for n, label in source_labels().items()))


def reference() -> str:
    opening = ("# Reference", "Generated from the code by `python scripts/write_reference.py`.")
    return "\n\n".join((*opening, *_tools(), *_commands(), *_settings())) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only fail if the page is stale")
    if not parser.parse_args().check:
        PAGE.write_text(reference(), encoding="utf-8", newline="\n")
    elif PAGE.read_text(encoding="utf-8") != reference():
        sys.exit("docs/reference.md is stale. Run `python scripts/write_reference.py`.")


if __name__ == "__main__":
    main()
