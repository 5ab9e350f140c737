"""YAML. In block style, ruamel.yaml says where each pair is, and only those lines change."""

import warnings
from io import StringIO
from textwrap import indent
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from mcp_server.clients.editors import Keys, nested

_Pair = tuple[Node, Node]


def load(text: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            value = YAML(typ="safe", pure=True).load(text)
    except (ValueError, LookupError, TypeError):
        raise ValueError("it is not valid YAML (a value is not of its stated type)") from None
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        # A complaint about a repeated key goes on to quote both values.
        cause = str(getattr(error, "problem", "it has a control character")).split(" with value")[0]
        raise ValueError(
            f"{f'line {mark.line + 1}' if mark else 'it'} is not valid YAML ({cause})"
        ) from None
    return {} if value is None else value


def put(text: str, keys: Keys, value: Any) -> str:
    root = YAML().compose(text)
    if root is None or (isinstance(root, ScalarNode) and not root.value):
        return _insert(text, len(text), _dumped(nested(keys, value)))
    if not _is_block(root):
        return _rewritten(text, keys, value)
    pairs = _descend(root, keys)
    table = pairs[-1][1] if pairs else root
    if len(pairs) < len(keys) and _is_block(table):
        new = _dumped(nested(keys[len(pairs) :], value))
        margin = " " * table.value[0][0].start_mark.column
        return _insert(text, _line_end(text, _end(text, table.value[-1])), indent(new, margin))
    if len(pairs) < len(keys) and table.value and isinstance(table, MappingNode):
        return _rewritten(text, keys, value)
    start = pairs[-1][0].start_mark
    new = indent(_dumped(nested(keys[len(pairs) - 1 :], value)), " " * start.column).strip()
    first, _, more = new.partition("\n")
    # A comment on the pair's line stays on it.
    end = _end(text, pairs[-1])
    line_end = _line_end(text, end)
    text = _insert(text, line_end, f"{more}\n") if more else text
    return text[: start.index] + first + text[end:]


def remove(text: str, keys: Keys) -> str:
    root = YAML().compose(text)
    pairs = _descend(root, keys) if _is_block(root) else []
    if len(pairs) < len(keys):
        return _rewritten(text, keys, None)
    start = pairs[-1][0].start_mark
    text = text[: start.index - start.column] + text[_line_end(text, _end(text, pairs[-1])) :]
    # A table without pairs would read as null.
    return put(text, keys[:-1], {}) if len(pairs) > 1 and len(pairs[-2][1].value) == 1 else text


def _is_block(node: Node) -> bool:
    return isinstance(node, MappingNode) and not node.flow_style


def _descend(node: Node, keys: Keys) -> list[_Pair]:
    """The pairs on the way to `keys`, as far as they exist in block style."""
    for pair in node.value if keys and _is_block(node) else ():
        if pair[0].value == keys[0]:
            return [pair, *_descend(pair[1], keys[1:])]
    return []


def _end(text: str, pair: _Pair) -> int:
    """Where a pair's last word ends. A block's own end lies past the comments that follow it."""
    key, node = pair
    if node.start_mark.index < key.start_mark.index:
        # An alias has the marks of its anchor.
        return _line_end(text, key.end_mark.index) - 1
    if isinstance(node, ScalarNode) and not node.value and not node.style:
        return text.index(":", key.end_mark.index) + 1
    if isinstance(node, ScalarNode) or getattr(node, "flow_style", False):
        return len(text[: node.end_mark.index].rstrip())
    return _end(text, node.value[-1] if _is_block(node) else (key, node.value[-1]))


def _line_end(text: str, place: int) -> int:
    return text.find("\n", place) + 1 or len(text)


def _insert(text: str, place: int, lines: str) -> str:
    before = text[:place]
    if before and not before.endswith("\n"):
        before += "\n"
    return before + lines + text[place:]


def _rewritten(text: str, keys: Keys, value: Any) -> str:
    """Flow style goes through the library whole, which keeps comments and evens the spacing."""
    document = table = _round_trip().load(text)
    for key in keys[:-1]:
        table[key] = table.get(key) or {}
        table = table[key]
    if value is None:
        del table[keys[-1]]
    else:
        table[keys[-1]] = value
    return _dumped(document)


def _round_trip() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 1 << 20
    return yaml


def _dumped(value: Any) -> str:
    text = StringIO()
    _round_trip().dump(value, text)
    return text.getvalue()
