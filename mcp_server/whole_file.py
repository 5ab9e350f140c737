"""Writes a file so that it is either complete or as it was."""

import os
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def write_whole(path: Path, pieces: Iterable[bytes], like: os.stat_result | None = None) -> None:
    """The file is private, or has the permissions and owner in `like`. A link is replaced."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".chat-history-", suffix=".part")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(descriptor)
        if like:
            if hasattr(os, "chown"):
                with suppress(PermissionError):
                    os.chown(draft, like.st_uid, like.st_gid)
            draft.chmod(like.st_mode & 0o777)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
