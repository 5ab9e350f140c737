"""The `search` command."""

import re
import sys
from typing import Any

import click

from mcp_server.cli import options
from mcp_server.cli.opening import fresh_history
from mcp_server.current_folder import current_folder


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument(
    "query",
    nargs=-1,
    help='Words, "exact phrases" and prefix*. Without any, '
    "--file, --role, --kind or --tool lists its messages by time.",
)
@click.option("--also", multiple=True, help="Another wording, ranked with the query. Up to four.")
@click.option("--match", default="any", help="any, or all: every word must occur in the session.")
@click.option("--exclude", help="Leave out sessions that hold any of these words.")
@options.filters
@options.file
@click.option("--session-id", help="Search inside this session only.")
@click.option("--exclude-session-id", help="Leave out this session.")
@click.option("--role", help="user, assistant, system or tool.")
@click.option(
    "--kind", help="text, thinking, tool_call, tool_result, attachment, alternate or context."
)
@click.option("--tool", help="Only this tool's calls and results, such as Bash.")
@click.option("--sort", default="relevance", help="relevance, recent or oldest.")
@click.option("--limit", type=int, help="Sessions per page. Default: up to 10.")
@options.cursor
@options.as_json
def search(as_json: bool, also: tuple[str, ...], **arguments: Any) -> None:
    """Find the sessions that best match a query."""
    from index.api.search import Caller, SearchRequest
    from mcp_server.cli.hit_text import print_hits
    from mcp_server.cli.result_text import print_json

    # Alone, `--force` can only be the query. After a word it may be a misspelt option.
    unknown = [word for word in arguments["query"][1:] if re.fullmatch(r"--[\w=-]+", word)]
    if unknown and "--" not in sys.argv:
        raise click.UsageError(
            f"No such option: {unknown[0]}. To search for it, quote the whole query."
        )
    request = SearchRequest.model_validate(options.given(arguments) | {"also": also})
    with fresh_history() as history:
        result = history.search(request, Caller(working_dir=current_folder(), interface="command"))
    if as_json:
        print_json(result)
    else:
        print_hits(result)
