"""Every source, a line each."""

from parsers.sources import goose
from parsers.sources.claude import source as claude

SOURCES = {
    source.name: source
    for source in (
        claude.SOURCE,
        goose.SOURCE,
    )
}
