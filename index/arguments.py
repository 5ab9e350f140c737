"""Reads a request from the arguments that a client sends, and describes them to it."""

from contextlib import suppress
from difflib import get_close_matches
from typing import Any, TypeVar

import msgspec

from index.errors import BadRequest
from index.requests import Request

Asked = TypeVar("Asked", bound=Request)
_LISTS = ("include", "messages")
_CHOICES = ("match", "sort", "role", "kind")


def read_request(shape: type[Asked], arguments: dict[str, Any]) -> Asked:
    """Checks arguments as clients send them: null or "" for a missing one, a list as a string."""
    known = shape.__struct_fields__
    for name in arguments.keys() - set(known):
        guess = "".join(f" Did you mean {near}?" for near in get_close_matches(name[:50], known, 1))
        raise BadRequest(
            f"Unknown argument {name[:50]!r}.{guess} The arguments are: {', '.join(known)}."
        )
    given = {
        name: _as_meant(name, value)
        for name, value in arguments.items()
        if value is not None and (value != "" or name == "query")
    }
    try:
        return msgspec.convert(given, shape, strict=False)
    except msgspec.ValidationError as error:
        raise BadRequest(_explained(shape, str(error))) from None


def _as_meant(name: str, value: Any) -> Any:
    if name in ("exclude", "source") and isinstance(value, list):
        return ", ".join(map(str, value))
    if name in ("query", "exclude") and type(value) in (int, float):
        return str(value)
    if not isinstance(value, str):
        return value
    value = value.encode(errors="replace").decode()
    if name in _LISTS:
        with suppress(ValueError, RecursionError):
            return msgspec.json.decode(value)
        return value.lower().replace(",", " ").split()
    return value.lower() if name in _CHOICES else value


def _explained(shape: type[Request], error: str) -> str:
    problem, _, place = error.rpartition(" - at `$.")
    name = place.rstrip("`")
    if not problem:
        return f"{error.replace('Object missing required field', 'Missing argument')}."
    schema = argument_schema(shape)["properties"].get(name.partition("[")[0], {})
    items = schema.get("items", schema)
    choices = items.get("properties", {}).get("role", items).get("enum")
    hint = f" Use one of: {', '.join(choices)}." if choices and "enum" in problem else ""
    return f"{name}: {problem[:200]}.{hint}"


def argument_schema(shape: type[Request]) -> dict[str, Any]:
    """A JSON schema with one plain type for each property, which is all that some clients take."""
    (top,), definitions = msgspec.json.schema_components([shape], ref_template="{name}")

    def flat(schema: dict[str, Any]) -> dict[str, Any]:
        schema = dict(schema)
        schema |= schema.pop("anyOf", [{}])[0]
        schema |= definitions.get(schema.pop("$ref", ""), {})
        if "enum" in schema:
            schema["type"] = "string"
        if "items" in schema:
            schema["items"] = flat(schema["items"])
        if "properties" in schema:
            # What must be given comes first.
            names = dict.fromkeys([*schema.get("required", ()), *schema["properties"]])
            schema["properties"] = {name: flat(schema["properties"][name]) for name in names}
        unsaid = ("title", "maxLength", "minLength", "maxItems")
        return {
            key: value
            for key, value in schema.items()
            if key not in unsaid and value not in (None, [])
        }

    return flat(top)
