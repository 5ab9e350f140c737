"""The same messages in Whoosh as it comes, as a baseline for the array codec."""

import time
from pathlib import Path

from benchmarks.scratch import report, time_each
from index.service import History


def measure(history: History, folder: Path, queries: list[str], megabytes: float) -> None:
    """Indexes up to that much text, since all of a large history would take many minutes."""
    from whoosh import analysis, fields, index, qparser

    texts, size = [], 0
    for session_id in history.session_ids():
        for message in history.whole_session(session_id)[1]:
            if size < megabytes * 1e6:
                texts.append(message.content)
                size += len(message.content)
    folder.mkdir()
    started = time.perf_counter()
    schema = fields.Schema(text=fields.TEXT(analysis.StemmingAnalyzer()))
    stock = index.create_in(folder, schema)
    with stock.writer(limitmb=256) as writer:
        for text in texts:
            writer.add_document(text=text)
    seconds = time.perf_counter() - started
    report(f"stock Whoosh: index {size / 1e6:.0f} MB of text", f"{seconds:.1f} s")
    parser = qparser.QueryParser("text", schema, group=qparser.OrGroup)
    with stock.searcher() as searcher:
        time_each(
            "stock Whoosh: keywords, without snippets",
            lambda query: list(searcher.search(parser.parse(query))),
            queries,
        )
