"""JSON with comments. Tree-sitter says where each value is, and only those bytes change."""

import json
import re
from contextlib import suppress
from typing import Any

import tree_sitter_json
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from mcp_server.clients.editors import Keys, nested

_JSON = Language(tree_sitter_json.language())
_COMMENTS = Query(_JSON, "(comment) @comment")


def load(text: str) -> Any:
    # Claude Code's file has no comments, and runs to megabytes.
    with suppress(json.JSONDecodeError):
        return json.loads(text)
    data = bytearray(text.encode())
    root = Parser(_JSON).parse(bytes(data)).root_node
    for comment in QueryCursor(_COMMENTS).captures(root).get("comment", ()):
        span = slice(*comment.byte_range)
        data[span] = re.sub(rb"[^\n]", b" ", data[span])
    plain = data.decode()
    try:
        return json.loads(plain) if plain.strip() else {}
    except json.JSONDecodeError as error:
        # Python points at the bracket or, from 3.13 on, at the comma.
        is_comma = re.match(r",\s*[}\]]", plain[plain.rfind(",", 0, error.pos + 1) :])
        cause = "a comma comes before a closing bracket" if is_comma else error.msg
        raise ValueError(f"line {error.lineno} is not valid JSON ({cause})") from None


def put(text: str, keys: Keys, value: Any) -> str:
    data = text.encode()
    node, depth = _descend(data, keys)
    if node is None:
        return put(f"{text.rstrip()}\n{{}}\n".lstrip(), keys, value)
    step = found[1] if (found := re.search(rb'(?m)^([ \t]+)"', data)) else b"  "
    margin = _margin(data, node)
    if depth == len(keys) or node.type != "object":
        new = _written(nested(keys[depth:], value), margin, step)
        return (data[: node.start_byte] + new + data[node.end_byte :]).decode()
    last = next(reversed(_pairs(node)), None)
    is_own_line = last and last.start_point.row > node.start_point.row
    inner = _margin(data, last) if last and is_own_line else margin + step
    pair = b"\n%s%s: %s" % (
        inner,
        _written(keys[depth], inner, step),
        _written(nested(keys[depth + 1 :], value), inner, step),
    )
    # The new pair goes below any comment that follows the last one.
    end, closing = node.children[-2].end_byte, node.end_byte - 1
    if not last and b"\n" not in data[end:closing]:
        pair += b"\n" + margin
    comma = last.end_byte if last else end
    return (data[:comma] + b"," * bool(last) + data[comma:end] + pair + data[end:]).decode()


def remove(text: str, keys: Keys) -> str:
    data = text.encode()
    table, _ = _descend(data, keys[:-1])
    assert table is not None
    pair = _pair_named(table, keys[-1])
    assert pair is not None and pair.prev_sibling is not None and pair.next_sibling is not None
    start, end = pair.prev_sibling.end_byte, pair.end_byte
    if table.named_child_count == 1:
        end = table.end_byte - 1
    elif (
        pair.prev_sibling.type == "comment"
        and pair.next_sibling.start_point[0] == pair.end_point[0]
    ):
        # What follows on this line must not move up into the comment.
        start = pair.start_byte
    commas = [child.byte_range for child in table.children if child.type == ","]
    comma = [span for span in commas if span[0] >= end][:1] or commas[-1:]
    for cut_start, cut_end in sorted([(start, end), *comma], reverse=True):
        data = data[:cut_start] + data[cut_end:]
    return data.decode()


def _descend(data: bytes, keys: Keys) -> tuple[Node | None, int]:
    """The deepest value on the way to `keys`, and how many of them lead to it."""
    root = Parser(_JSON).parse(data).root_node
    node = next((child for child in root.children if child.type != "comment"), None)
    for depth, key in enumerate(keys):
        if not node or not (pair := _pair_named(node, key)):
            return node, depth
        node = pair.child_by_field_name("value")
    return node, len(keys)


def _pairs(node: Node) -> list[Node]:
    return [child for child in node.children if child.type == "pair"]


def _pair_named(node: Node, key: str) -> Node | None:
    """Of two with one name, readers take the last."""
    named = [pair for pair in _pairs(node) if json.loads(pair.children[0].text or b"") == key]
    return named[-1] if named else None


def _margin(data: bytes, node: Node) -> bytes:
    line = data[node.start_byte - node.start_point.column : node.start_byte]
    return line[: len(line) - len(line.lstrip())]


def _written(value: Any, margin: bytes, step: bytes) -> bytes:
    text = json.dumps(value, indent=step.decode(), ensure_ascii=False)
    return text.encode().replace(b"\n", b"\n" + margin)
