"""Brings in files that a person names."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import msgspec

from index.errors import BadRequest
from index.ingest.readings import IMPORTS
from index.ingest.writer import Writer
from index.redaction.redact import redact
from index.store.database import Store, fact, set_fact, transaction
from index.store.facts import WATCHED_FOLDERS
from index.store.units import UnitRow
from parsers.exports.importer import format_names, read_path
from parsers.records import Problem, Session

# Any value but an empty one: an imported file is read when asked, not when it changes.
_IMPORTED = "imported"


class ImportReport(msgspec.Struct):
    """Counts of conversations. `skipped` were forgotten or are excluded by the settings."""

    new: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: int = 0
    problems: list[Problem] = []
    # The paths given that failed and gave no conversation at all.
    failed_paths: list[str] = []


def import_paths(
    writer: Writer,
    paths: list[Path],
    format_name: str | None,
    progress: Callable[[int, int], None] | None,
) -> ImportReport:
    if format_name and format_name not in format_names():
        raise BadRequest(f"Unknown format {format_name!r}. Use one of: {', '.join(format_names())}")
    report = ImportReport()

    def sessions(path: Path) -> Iterator[Session]:
        has_sessions = has_failed = False
        for item in read_path(path, format_name, progress):
            if isinstance(item, Session):
                has_sessions = True
                yield item
            else:
                has_failed |= item.failed
                report.problems.append(
                    Problem(redact(item.where), redact(item.reason), item.failed)
                )
        if has_failed and not has_sessions:
            report.failed_paths.append(redact(str(path)))

    for path in paths:
        path = path.expanduser().absolute()
        for file, group in groupby(
            sessions(path), lambda session: _file_at(session.metadata["path"])
        ):
            writer.take(UnitRow(IMPORTS.name, file, fingerprint=_IMPORTED), group, whole=False)
    writer.flush()
    outcomes = Counter(writer.outcomes.values())
    report.new, report.updated, report.unchanged = (
        outcomes[name] for name in ("new", "updated", "unchanged")
    )
    for name, reason in (
        ("forgotten", "you had it forgotten; `forget --undo` lets it in"),
        ("excluded", "config.toml excludes it"),
    ):
        if count := outcomes[name]:
            report.skipped += count
            report.problems.append(
                Problem(f"{count} conversation{'s' * (count > 1)}", f"skipped: {reason}")
            )
    return report


@lru_cache(maxsize=16)
def _file_at(path: str) -> str:
    """The file on disk: for a member of a ZIP, the ZIP. Its sessions are archived when it goes."""
    return str(
        next((place for place in (Path(path), *Path(path).parents) if place.is_file()), path)
    )


def set_watched(store: Store, folder: Path, is_watched: bool) -> None:
    name = str(folder.expanduser().resolve())
    with transaction(store):
        others = [known for known in fact(store, WATCHED_FOLDERS, list[str]) or () if known != name]
        set_fact(store, WATCHED_FOLDERS, others + [name] * is_watched)
