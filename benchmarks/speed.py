"""Times every interface, with a column for each history.

python -m benchmarks.speed --mb 10 --mb 150:50000 --home ~
python -m benchmarks.speed --import-mb 20
"""

import argparse
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from statistics import median
from subprocess import DEVNULL, PIPE
from typing import NamedTuple
from urllib.parse import urlencode
from urllib.request import urlopen

from benchmarks import imports, stock_whoosh
from benchmarks.measuring import (
    Figures,
    cost_of,
    disk_megabytes,
    idle_shares,
    median_time,
    megabytes,
    print_columns,
    seconds_each,
)
from benchmarks.queries import CALLS, Queries, draw_queries
from benchmarks.scratch import add_history_options, histories, parser_for
from index.service import History
from tests.support.product import COMMAND, Server, data_folder, eventually

_PAGES = 10


class Largest(NamedTuple):
    """The session with the most messages."""

    id: str
    folder: str
    size: int


def time_commands(query: str, largest: Largest) -> Figures:
    for command in (
        ["--help"],
        ["list"],
        ["search", query],
        ["show", largest.id, "--limit", "5"],
        ["brief", "--working-dir", largest.folder],
        ["status"],
        ["repair"],
        ["index"],
    ):
        yield f"the command `{command[0]}`", f"{cost_of(*command).seconds:.2f} s"
    for name in ("markdown", "json", "html") if largest.size < 10_000 else ("markdown", "json"):
        seconds = cost_of("export", largest.id, "--format", name).seconds
        yield f"the command `export` the largest session as {name}", f"{seconds:.2f} s"


def tool_calls(queries: Queries, largest: Largest) -> dict[str, tuple[str, list[dict]]]:
    """By row: a tool, and the arguments of each call."""

    def searches(texts: list[str], **arguments: object):
        return "chat_history_search", [{"query": text, **arguments} for text in texts]

    def repeated(tool: str, **arguments: object):
        return tool, [arguments] * CALLS

    def reads(**arguments: object):
        return repeated("get_session", session_id=largest.id, **arguments)

    keywords, words = queries["keywords"], queries["common word"]
    filters = {"after_date": "2026-03-01", "role": "assistant", "source": "claude_code"}
    errors = [f"error failed {word}" for word in words]
    return {
        **{f"search: {kind}": searches(own) for kind, own in queries.items()},
        "search: a sentence, with also": searches(queries["sentence"], also=keywords[:3]),
        "search: keywords, filtered": searches(keywords, **filters),
        "search: keywords, recent first": searches(keywords, sort="recent"),
        "search: inside one session": searches(keywords, session_id=largest.id),
        "list_sessions": repeated("list_sessions"),
        "list_sessions: by file": ("list_sessions", [{"file": f"{word}.py"} for word in words]),
        "list_sessions: overview": repeated("list_sessions", view="overview"),
        "list_sessions: projects": repeated("list_sessions", view="projects"),
        "search: a file's edits": repeated("chat_history_search", file="src"),
        "search: what the person said": repeated("chat_history_search", role="user"),
        "search: errors, with resolutions": searches(errors, kind="tool_result"),
        "get_session: overview": reads(view="overview"),
        "get_session: start": reads(),
        "get_session: middle": reads(around=largest.size // 2),
        "get_session: end": reads(start=-20),
    }


def time_server(queries: Queries, largest: Largest) -> Figures:
    started = time.perf_counter()
    with Server() as server:
        yield "first reply", f"{time.perf_counter() - started:.2f} s"

        def notice() -> str:
            return server.call("chat_history_search", query="warm up").get("notice", "")

        def time_tool(tool: str, calls: list[dict]) -> str:
            return median_time(lambda arguments: server.call(tool, **arguments), calls)

        def time_request(method: str, **params: object) -> str:
            return median_time(lambda _: server.request(method, **params)["result"], range(CALLS))

        eventually(lambda: "indexing" not in notice())
        time.sleep(2)
        for row, (tool, calls) in tool_calls(queries, largest).items():
            yield row, time_tool(tool, calls)
        uri = f"chat-history://sessions/{largest.id}"
        yield "resources/list", time_request("resources/list")
        yield "resources/read", time_request("resources/read", uri=uri)
        yield "server memory", f"{megabytes(server.process.pid):.0f} MB"
        saves = [{"text": text} for text in queries["sentence"]]
        yield "save_session", time_tool("save_session", saves)


def time_ten_servers(queries: list[str]) -> Figures:
    """People run an agent in each of many windows."""
    with ExitStack() as stack, ThreadPoolExecutor(10) as threads:
        servers = [stack.enter_context(Server()) for _ in range(10)]

        def memory() -> str:
            return f"{sum(megabytes(server.process.pid) for server in servers):.0f} MB"

        time.sleep(5)
        share = sum(idle_shares(servers, 10))
        yield "ten servers, idle", f"{memory()}, {share:.1%} of a core"
        for server in servers:
            server.found("warm up")
        asked = threads.map(lambda server: seconds_each(server.found, queries), servers)
        seconds = median(each for own in asked for each in own)
        yield "ten servers, all searching at once", f"{seconds * 1000:.1f} ms, {memory()}"


def time_viewer(queries: Queries, largest: Largest) -> Figures:
    session, keywords = f"sessions/{largest.id}", queries["keywords"]
    places = [largest.size * n // (_PAGES + 1) for n in range(_PAGES)]
    pages = {
        "list": [("", {})] * _PAGES,
        "search": [("", {"q": query}) for query in keywords],
        "session": [(session, {"at": place}) for place in places],
        "session, at a search's hit": [(session, {"q": query}) for query in keywords],
        "find in a session": [(session, {"find": word}) for word in queries["common word"]],
        "find, one letter": [(session, {"find": "e", "match": 1 + place}) for place in places],
    }
    command = [COMMAND, "web", "--no-open", "--port", "0"]
    with subprocess.Popen(command, stdout=PIPE, stderr=DEVNULL, text=True) as viewer:
        try:
            address, _, token = viewer.stdout.readline().strip().partition("?")

            def load(page: tuple[str, dict]) -> None:
                with urlopen(f"{address}{page[0]}?{urlencode(page[1])}&{token}") as reply:
                    reply.read()

            load(("", {"q": "warm"}))
            for row, own in pages.items():
                yield f"viewer: {row}", median_time(load, own[:_PAGES])
        finally:
            viewer.terminate()


def measure(options: argparse.Namespace) -> Figures:
    yield "first index", str(cost_of("index"))
    yield "disk", f"{disk_megabytes(data_folder()):.0f} MB"
    queries = draw_queries(options.seed)
    with History() as history:
        sql = "SELECT id, coalesce(working_dir, '/'), max(size) FROM sessions"
        largest = Largest(*history._workspace.store.execute(sql).fetchone())
    yield "the largest session", f"{largest.size:,} messages"
    yield from time_commands(queries["keywords"][0], largest)
    yield from time_server(queries, largest)
    yield from time_ten_servers(queries["keywords"])
    yield from time_viewer(queries, largest)
    if options.stock_mb:
        yield from stock_whoosh.measure(queries["keywords"], options.stock_mb)


def main() -> None:
    parser = parser_for(__doc__)
    add_history_options(parser)
    parser.add_argument("--stock-mb", type=float, help="text to index with stock Whoosh too")
    parser.add_argument(
        "--import-mb", type=float, help="the size of a file to import in each format"
    )
    options = parser.parse_args()
    if options.histories or not options.import_mb:
        print_columns((name, measure(options)) for name, _ in histories(options))
    if options.import_mb:
        imports.print_table(options.import_mb, options.seed)


if __name__ == "__main__":
    main()
