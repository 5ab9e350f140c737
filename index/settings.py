"""The optional `config.toml` in the data folder."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from index.errors import BadRequest, HistoryError
from index.folders import comparable, matches_glob
from index.source_names import source_named
from parsers.shapes.encodings import encoding_of
from parsers.sources.registry import SOURCES


class Settings(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    exclude_sources: Annotated[
        tuple[str, ...],
        Meta(description="Sources that are not read, and whose stored sessions are hidden."),
    ] = ()
    exclude_projects: Annotated[
        tuple[str, ...],
        Meta(
            description="Globs over working directories. Sessions in or below a match are not "
            "stored, and those already stored are hidden."
        ),
    ] = ()
    roots: Annotated[
        dict[str, list[str]],
        Meta(
            description="Further folders to read, by source, such as another machine's synced copy."
        ),
    ] = {}
    redact: Annotated[bool, Meta(description="Replace secrets before anything is stored.")] = True

    def hides(self, source: str, working_dir: str | None) -> bool:
        return source in self.exclude_sources or (
            working_dir is not None
            and any(matches_glob(comparable(working_dir), glob) for glob in self.exclude_projects)
        )


def load_settings(path: Path) -> Settings:
    """Settings that cannot be read stop everything, since they may be hiding something."""
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        return Settings()
    except OSError as error:
        raise HistoryError(f"{path} cannot be read: {error.strerror}.") from None
    try:
        text = data.decode(encoding_of(data))
        settings = msgspec.toml.decode(text, type=Settings)
        roots: dict[str, list[str]] = {}
        for name, folders in settings.roots.items():
            if source_named(name) not in SOURCES:
                raise BadRequest(f"{name} has no folder of its own; use `import --watch`")
            roots.setdefault(source_named(name), []).extend(folders)
        excluded = tuple(map(source_named, settings.exclude_sources))
    except (msgspec.DecodeError, UnicodeError, BadRequest) as error:
        raise HistoryError(f"{path} cannot be used: {error}. Correct it and try again.") from None
    return msgspec.structs.replace(settings, exclude_sources=excluded, roots=roots)
