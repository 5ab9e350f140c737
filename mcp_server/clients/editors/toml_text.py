"""TOML, through tomlkit."""

import tomllib
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from mcp_server.clients.editors import Keys, nested


def load(text: str) -> Any:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"it is not valid TOML: {error}") from None


def put(text: str, keys: Keys, value: Any) -> str:
    if isinstance(value, dict):
        # tomlkit would set a new table between the next one and its comment.
        above = text.removesuffix("\n") + "\n\n" if text else ""
        appended = above + tomlkit.dumps(nested(keys, value))
        with suppress(ValueError):
            load(appended)
            return appended
    document = tomlkit.parse(text)
    table: Any = document
    while len(keys) > 1 and keys[0] in table:
        table, keys = table[keys[0]], keys[1:]
    value = nested(keys[1:], value)
    table[keys[0]] = _inline(value) if isinstance(table, InlineTable) else value
    return tomlkit.dumps(document)


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(item) for key, item in value.items()})
    return table


def remove(text: str, keys: Keys) -> str:
    document = tomlkit.parse(text)
    table: Any = document
    for key in keys[:-1]:
        table = table[key]
    del table[keys[-1]]
    return _with_comments_of(text, tomlkit.dumps(document))


def _with_comments_of(before: str, after: str) -> str:
    """To tomlkit, the comments above a table belong to the one before, and go when that does."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    kept = []
    for line in old:
        if new and line == new[0]:
            kept.append(new.pop(0))
        elif line.lstrip().startswith("#"):
            kept.append(line)
    if new:
        # A line of an inline table was changed, not dropped, and no comment went with it.
        return after
    text = "".join(kept).rstrip("\n")
    return f"{text}\n" if text.strip() else text
