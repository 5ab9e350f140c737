"""What the viewer's addresses hold. All that a page shows follows from its address."""

from typing import Annotated, Literal
from urllib.parse import quote, urlencode

from pydantic import Field

from index.api.requests import Cursor, Filters, Query, Text
from index.api.validation import Request

Index = Annotated[int, Field(ge=0, le=1 << 40)]


class ListAddress(Filters):
    # The search refuses one that is too long, on a page that still shows it.
    q: str = ""
    match: Literal["all"] | None = None
    sort: Literal["recent"] | None = None
    cursor: Cursor = None

    def but(self, **changes: object) -> str:
        """The address of the list's first page, with these parameters changed."""
        return _address("/", dict(self) | {"cursor": None} | changes)


class SessionAddress(Request):
    """`at` opens at a message, `start` and `stop` name a range, and `whole` and `raw` one message.

    `q` is a search, `find` is any characters, and `match` numbers the matches of either.
    `subagent` opens at the call that started it.
    """

    q: Query = ""
    find: Text = ""
    match: Index | None = None
    subagent: Text | None = None
    at: Index | None = None
    start: Index | None = None
    stop: Index | None = None
    whole: Index | None = None
    raw: Index | None = None


class ChangesAddress(Request):
    session: Text | None = None


class ImportAddress(Request):
    name: Text = ""


def session_address(session_id: str, **parameters: object) -> str:
    # A browser resolves an id of dots as a folder. Space around an id is ignored.
    name = session_id if session_id.strip(".") else f"{session_id} "
    return _address(f"/sessions/{quote(name, safe='')}", parameters)


def _address(path: str, parameters: dict[str, object]) -> str:
    given = {name: value for name, value in parameters.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path
