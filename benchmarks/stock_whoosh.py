"""The same messages in Whoosh as it comes, as a baseline for the array codec."""

import time
from tempfile import TemporaryDirectory

from whoosh import analysis, fields, index, qparser

from benchmarks.measuring import Figures, median_time
from index.service import History


def measure(queries: list[str], megabytes: float) -> Figures:
    """Indexes up to that much text, since all of a large history would take many minutes."""
    texts, size = [], 0
    with History() as history:
        for session_id in history.session_ids():
            for message in history.whole_session(session_id)[1]:
                if size < megabytes * 1e6:
                    texts.append(message.content)
                    size += len(message.content)
    with TemporaryDirectory() as folder:
        started = time.perf_counter()
        schema = fields.Schema(text=fields.TEXT(analysis.StemmingAnalyzer()))
        stock = index.create_in(folder, schema)
        with stock.writer(limitmb=256) as writer:
            for text in texts:
                writer.add_document(text=text)
        seconds = time.perf_counter() - started
        yield "stock Whoosh: index", f"{seconds:.1f} s for {size / 1e6:.1f} MB of text"
        parser = qparser.QueryParser("text", schema, group=qparser.OrGroup)
        with stock.searcher() as searcher:
            taken = median_time(lambda query: list(searcher.search(parser.parse(query))), queries)
        yield "stock Whoosh: keywords, without snippets", taken
