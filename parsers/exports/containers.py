"""ZIPs and compressed files, opened in place as the files they hold."""

import gzip
import io
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from parsers.exports.folders import SKIPPED_FOLDERS, has_chat_list, is_worth_reading
from parsers.exports.limits import FREE_EXPANSION_BYTES, MAX_CONTAINERS, MAX_EXPANSION
from parsers.exports.report import Refused

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
_GZIP_MARK, _ZSTD_MARK = b"\x1f\x8b\x08", b"\x28\xb5\x2f\xfd"
COMPRESSION_MARKS = (_GZIP_MARK, _ZSTD_MARK)
_ENCRYPTED = 1


class Allowance:
    """How much one file on disk may unpack to, over all its members and levels."""

    def __init__(self, packed_size: int) -> None:
        self._left = max(FREE_EXPANSION_BYTES, packed_size * MAX_EXPANSION)

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise Refused(
                f"unpacks to more than the limit of {MAX_EXPANSION} times its size;"
                " if you trust it, unpack it yourself and import the result"
            )


@dataclass(frozen=True)
class File:
    """A file on disk (`depth` 0) or in a container, where its path is `archive.zip/member`."""

    path: Path
    time: float
    open: Callable[[], io.BufferedReader]
    allowance: Allowance
    # Is told the size of each read from the disk.
    count: Callable[[int], None]
    depth: int = 0

    def inner(self, path: Path, opener: Callable[[], io.BufferedReader]) -> "File":
        if self.depth == MAX_CONTAINERS:
            raise Refused(f"is packed deeper than the limit of {MAX_CONTAINERS} levels; unpack it")
        return replace(self, path=path, open=opener, depth=self.depth + 1)


def on_disk(path: Path, count: Callable[[int], None]) -> File:
    status = path.stat()
    return File(
        path,
        status.st_mtime,
        lambda: io.BufferedReader(_Counted(io.FileIO(path), count), 1 << 16),
        Allowance(status.st_size),
        count,
    )


def zip_members(file: File) -> Iterator[File]:
    """The members that could hold conversations. Each is readable until the next is asked for."""
    with ExitStack() as stack:
        # A ZIP is read from its end, which a compressed stream can reach only by starting over.
        path = stack.enter_context(unpacked_path(file))
        stream = stack.enter_context(on_disk(path, file.count).open())
        try:
            archive = stack.enter_context(ZipFile(stream))
        except BadZipFile:
            raise Refused("is a damaged or incomplete ZIP; download it again") from None
        listed = [
            (parts, member)
            for member in archive.infolist()
            if (parts := _member_parts(member.filename))
            and not member.is_dir()
            and SKIPPED_FOLDERS.isdisjoint(parts)
        ]
        has_list = has_chat_list(parts[-1] for parts, _ in listed)
        members = [
            (parts, member)
            for parts, member in listed
            if is_worth_reading(parts[-1], has_list, partial(_open_member, archive, member))
        ]
        if any(member.flag_bits & _ENCRYPTED for _, member in members):
            raise Refused("is protected by a password; unpack it and import the folder")
        for _, member in members:
            _check_method(member)
        # `zipfile` stops at a member's declared size, so the declaration can be trusted.
        file.allowance.spend(sum(member.file_size for _, member in members))
        for parts, member in sorted(members, key=lambda pair: pair[0]):
            yield file.inner(file.path.joinpath(*parts), partial(_open_member, archive, member))


def _member_parts(name: str) -> list[str]:
    """Without any step that would lead out of the archive's own path."""
    return [part for part in re.split(r"[\\/:]", name) if part.strip(".")]


def _check_method(member: ZipInfo) -> None:
    """The other methods unpack without a bound on memory."""
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise Refused("is not compressed with Deflate; unpack it and import the folder")


def _open_member(archive: ZipFile, member: ZipInfo) -> io.BufferedReader:
    _check_method(member)
    return cast(io.BufferedReader, archive.open(member))


def decompressed(file: File, start: bytes) -> File:
    """What a gzip or Zstandard file holds."""
    is_named = file.path.suffix.lower() in (".gz", ".zst")
    counted = 0

    def opener() -> io.BufferedReader:
        position = 0

        def count(size: int) -> None:
            # It is opened several times, and each byte is paid for once.
            nonlocal position, counted
            position += size
            file.allowance.spend(max(position - counted, 0))
            counted = max(position, counted)

        packed = file.open()
        return io.BufferedReader(_Counted(_unpacker(packed, start), count, packed), 1 << 16)

    return file.inner(file.path.with_suffix("") if is_named else file.path, opener)


def _unpacker(packed: io.BufferedReader, start: bytes) -> io.RawIOBase:
    if start.startswith(_GZIP_MARK):
        return cast(io.RawIOBase, gzip.GzipFile(fileobj=packed))
    import zstandard

    reader = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
    return cast(io.RawIOBase, reader)


@contextmanager
def unpacked_path(file: File) -> Iterator[Path]:
    """The file's own path or, when it is packed, that of a private copy that is then removed."""
    if not file.depth:
        yield file.path
        return
    with tempfile.TemporaryDirectory(prefix="chat-history-") as folder:
        path = Path(folder, "unpacked")
        with file.open() as stream, path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        yield path


class _Counted(io.RawIOBase):
    def __init__(
        self, stream: io.RawIOBase, count: Callable[[int], None], *beneath: io.IOBase
    ) -> None:
        self._stream, self._count, self._beneath = stream, count, beneath

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._stream.seekable()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._stream.seek(offset, whence)

    def readinto(self, buffer: "WriteableBuffer") -> int:
        size = self._stream.readinto(buffer) or 0
        self._count(size)
        return size

    def close(self) -> None:
        for stream in (self._stream, *self._beneath):
            stream.close()
        super().close()
