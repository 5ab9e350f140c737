"""What an import format tells the importer: how to know it, and how to read it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from parsers.exports.report import Report
from parsers.records import Session
from parsers.shapes.json_text import Record

if TYPE_CHECKING:
    from parsers.exports.document import Document


def _never(_: object) -> bool:
    return False


@dataclass(frozen=True)
class Format:
    """A format fills in the pairs that apply to it.

    A record is a file's root object, an item of its root array, or one of its lines. A session
    with an empty `external_id` is given one made from its content.
    """

    # What `--format` takes.
    name: str
    # Empty when each session names its own source, and has its own id.
    source: str
    label: str
    # Its typical keys, which tell the nearest format to a file that is not recognised.
    keys: tuple[str, ...] = ()
    # The format that reads the same records when they come one to a line.
    by_line: "Format | None" = None

    # A record that is a whole conversation. `read` raises `Refused` to have it skipped.
    is_conversation: Callable[[Record], bool] = _never
    read: Callable[[Record, Report], Session] | None = None

    # Records that are single messages or exchanges, and make conversations together.
    is_entry: Callable[[Record], bool] = _never
    gather: Callable[[Iterable[Record], Report], Iterator[Session]] | None = None

    # A file that is not JSON, known by the start of its text.
    is_text: Callable[[str], bool] = _never
    read_text: "Callable[[Document, Report], Iterator[Session]] | None" = None
