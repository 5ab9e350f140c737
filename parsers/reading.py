"""Runs a reader so that its failure is one more thing it yields."""

from collections.abc import Iterator

from parsers.contract import Layout, Unit
from parsers.records import Parsed, Problem


def read_unit(layout: Layout, unit: Unit) -> Iterator[Parsed]:
    try:
        yield from layout.read(unit)
    except Exception as error:  # No format here is a stable interface.
        where = f"{unit.path} (session {unit.key})" if unit.key else str(unit.path)
        yield unreadable(where, error)


def unreadable(where: str, error: Exception) -> Problem:
    cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return Problem(where, f"cannot be read ({type(error).__name__}: {cause[:200]})", failed=True)
