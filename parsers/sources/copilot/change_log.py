"""Replays the log of changes in which VS Code saves a chat."""

from typing import Any

from parsers.shapes.json_text import as_dict, as_list, as_text

_WHOLE, _SET, _PUSH, _DELETE = range(4)


class ChangeLog:
    def __init__(self) -> None:
        self.state: dict[str, Any] = {}
        # Requests that were cut off: undone, edited, or about to be written again.
        self._cut: dict[str, dict[str, Any]] = {}

    def apply(self, change: dict[str, Any]) -> None:
        """Raises LookupError, TypeError or ValueError for a change that fits nothing."""
        kind, value = change["kind"], change.get("v")
        if kind == _WHOLE:
            self.state = as_dict(value)
            return
        *path, last = change["k"]
        holder: Any = self.state
        for key in path:
            holder = holder[key]
        if kind == _SET:
            holder[last] = value
        elif kind == _DELETE:
            holder[last] = None
        elif kind == _PUSH:
            items = holder[last] = as_list(
                holder.get(last) if isinstance(holder, dict) else holder[last]
            )
            if (length := change.get("i")) is not None:
                if change["k"] == ["requests"]:
                    self._cut |= {_id(cut): as_dict(cut) for cut in items[length:]}
                del items[length:]
            items += as_list(value)
        else:
            raise ValueError(kind)

    def undone_requests(self) -> list[dict[str, Any]]:
        standing = set(map(_id, as_list(self.state.get("requests"))))
        return [request for own_id, request in self._cut.items() if own_id not in standing]


def _id(request: Any) -> str:
    return as_text(as_dict(request).get("requestId"))
