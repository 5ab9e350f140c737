"""Reads whatever a person points at: a file, a ZIP or a folder, in any known format."""

import re
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from parsers.exports import containers
from parsers.exports.agents import SQLITE_MARK, agent_text_layout, read_agent_file, read_database
from parsers.exports.containers import File
from parsers.exports.document import CHUNK_BYTES, Document
from parsers.exports.folders import folder_files, has_chat_list
from parsers.exports.formats.claude_parts import PART_NAME
from parsers.exports.identity import Namer
from parsers.exports.json_file import JsonFile, Manifest
from parsers.exports.json_records import JsonRecords
from parsers.exports.registry import FORMATS, format_names
from parsers.exports.report import Refused, Report, Unrecognised
from parsers.exports.unrecognised import unrecognised_text
from parsers.problems import unreadable
from parsers.records import Problem, Session
from parsers.shapes.pieces import set_aside
from parsers.sources.registry import SOURCES

Progress = Callable[[int, int], None]
_NAMES_SHOWN = 5


def read_path(
    path: Path, format_name: str | None = None, progress: Progress | None = None
) -> Iterator[Session | Problem]:
    """Every conversation at `path`, one at a time. Bad input is yielded, never raised.

    `progress` is told the bytes done and the bytes in all.
    """
    forced = format_name.lower() if format_name else None
    aliases = (alias for source in SOURCES.values() for alias in source.aliases)
    if forced not in (None, *format_names(), *aliases):
        reason = f"{format_name} is no format. --format takes: {', '.join(format_names())}."
        yield Problem(str(path), reason, failed=True)
        return
    try:
        yield from _Import(path.absolute(), forced, progress).run()
    except (OSError, ValueError) as error:
        missing = Problem(str(path), "no such file or folder", failed=True)
        yield missing if isinstance(error, FileNotFoundError) else unreadable(str(path), error)


class _Import:
    def __init__(self, root: Path, forced: str | None, progress: Progress | None) -> None:
        self._root, self._forced = root, forced
        self._progress = progress or (lambda done, total: None)
        self._done = self._file_end = self._total = 0
        self._sessions = self._failures = self._passed_over = 0
        self._first_passed_over: list[tuple[Path, str]] = []
        self._is_container = False

    def run(self) -> Iterator[Session | Problem]:
        if self._root.is_dir():
            self._is_container = True
            found = list(folder_files(self._root))
            yield from (item for item in found if isinstance(item, Problem))
            yield from self._files([item for item in found if isinstance(item, Path)])
        elif stat.S_ISREG(self._root.stat().st_mode):
            yield from self._files([self._root])
        else:
            yield Problem(str(self._root), "is not a regular file; save it to one", failed=True)
        if self._is_container:
            yield from self._verdict()

    def _files(self, paths: list[Path]) -> Iterator[Session | Problem]:
        sizes = dict.fromkeys(paths, 0)
        for path in paths:
            with suppress(OSError):
                sizes[path] = path.stat().st_size
        self._total += sum(sizes.values())
        for path, size in sizes.items():
            self._file_end += size
            try:
                file = containers.on_disk(path, self._advance)
            except OSError as error:
                yield unreadable(str(path), error)
            else:
                yield from self._file(file)
            self._advance(size)

    def _advance(self, size: int) -> None:
        self._done = min(self._done + size, self._file_end)
        self._progress(self._done, self._total)

    def _file(self, file: File) -> Iterator[Session | Problem]:
        """One file's failure is one more thing that it yields."""
        where, before = str(file.path), self._sessions
        report = Report(where)
        try:
            yield from self._contents(file, report)
        except Manifest as manifest:
            yield from self._parts(file, manifest)
            return
        except Unrecognised as refusal:
            # The loss of an export's list of chats must be told.
            if self._is_container and not has_chat_list([file.path.name]):
                self._passed_over += 1
                if self._passed_over <= _NAMES_SHOWN:
                    self._first_passed_over.append((file.path, str(refusal)))
                return
            failure = Problem(where, str(refusal))
        except Refused as refusal:
            failure = Problem(where, str(refusal))
        except Exception as error:  # Decompressors and databases each have their own.
            failure = unreadable(where, error)
        else:
            yield from report.problems()
            return
        failure.failed = self._sessions == before
        self._failures += failure.failed
        if not failure.failed:
            yield from report.problems()
        yield failure

    def _contents(self, file: File, report: Report) -> Iterator[Session | Problem]:
        with file.open() as stream:
            start = stream.read(CHUNK_BYTES)
        if start.startswith(containers.ZIP_MARKS):
            self._is_container = True
            for member in containers.zip_members(file):
                yield from self._file(member)
            return
        if start.startswith(containers.COMPRESSION_MARKS):
            yield from self._contents(containers.decompressed(file, start), report)
            return
        if start.startswith(SQLITE_MARK):
            items = read_database(file, self._forced)
        else:
            items = self._document(Document(file, start, report, not self._is_container), report)
        namer, before, has_failed = Namer(report), self._sessions, False
        for item in items:
            if isinstance(item, Session):
                namer.name(item)
                _date(item, file)
                item.metadata["path"] = report.where
                self._sessions += 1
            elif item.failed:
                self._failures += 1
                has_failed = True
            yield item
        if self._sessions == before and not has_failed:
            self._take_nothing(report)

    def _take_nothing(self, report: Report) -> None:
        """A file of a known format may rightly be empty, but not because all of it was skipped."""
        if skipped := [p for p in report.problems() if p.reason.startswith("skipped")]:
            place = skipped[0].where.removeprefix(report.where)
            raise Refused(
                f"no conversation could be read; the first{place} was {skipped[0].reason}"
            )
        if not self._is_container:
            report.note("holds no conversations")

    def _document(self, document: Document, report: Report) -> Iterator[Session | Problem]:
        head, forced = document.head, self._forced
        start = JsonRecords.start_in(document)
        is_json = start is not None and not head[:start].strip()
        if not is_json or (forced in FORMATS and FORMATS[forced].read is None):
            if layout := agent_text_layout(head, forced):
                return read_agent_file(layout, document, report)
            for each in FORMATS.values():
                if each.read_text and forced in (None, each.name) and each.is_text(head):
                    return set_aside(each.read_text(document, report))
        if start is None:
            raise unrecognised_text(head, forced)
        return JsonFile(document, start, report, forced).read()

    def _parts(self, manifest_file: File, manifest: Manifest) -> Iterator[Session | Problem]:
        """In a folder or ZIP, the parts that a manifest names are read in their own turn."""
        beside = [manifest_file.path.parent / name for name in manifest.names]
        present = [path for path in beside if path.is_file()]
        if not present and not manifest_file.depth:
            self._failures += not self._is_container
            yield Problem(str(manifest_file.path), str(manifest), failed=not self._is_container)
            return
        for path in beside:
            if not manifest_file.depth and path not in present and "conversations" in path.name:
                yield Problem(str(path), "is named in the manifest and missing; download it too")
        if not self._is_container:
            self._is_container = True
            self._advance(self._file_end)
            yield from self._files(present)

    def _verdict(self) -> Iterator[Problem]:
        where, passed_over = str(self._root), self._first_passed_over
        names = ", ".join(path.name for path, _ in passed_over)
        names += ", …" if self._passed_over > _NAMES_SHOWN else ""
        if self._sessions or self._failures:
            if names:
                yield Problem(where, f"files in no known format: {self._passed_over} ({names})")
        elif re.fullmatch(PART_NAME, self._root.name):
            yield Problem(where, "is a part of a Claude export that holds no conversations")
        elif passed_over:
            path, reason = passed_over[0]
            reason = f"holds no conversations; looked at {names}. {path.name}: {reason}"
            yield Problem(where, reason, failed=True)
        else:
            yield Problem(where, "holds no conversations", failed=True)


def _date(session: Session, file: File) -> None:
    """A file's own time is the last resort, since it tells only when the file was copied."""
    session.file_time = session.file_time or file.time
    if not (session.updated_at or any(message.timestamp for message in session.messages)):
        session.updated_at = session.created_at
