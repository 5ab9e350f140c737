"""How often one search gives the answer, or says that there is none.

    python -m benchmarks.quality HOME QUESTIONS.json [claude-archive=/path/to/claude-archive-mcp]

HOME holds the history, where its programs keep it. Peers get only Claude Code's, and one rewording.
QUESTIONS is a JSON list of objects:

    query         as a person would ask it
    session_ids   the sessions that answer it, by our id or their source's; none if it is absent
    evidence      optional: text that a reply must quote to have answered
    also          optional: other wordings. `reworded` sends the first in place of the query
    category      optional: a name to group the figures by
"""

import os
import zlib
from pathlib import Path
from statistics import median

from benchmarks.measuring import Figures, print_columns, print_header, print_row
from benchmarks.programs import OURS, add_peers, by_meaning
from benchmarks.questions import (
    WAYS,
    Outcome,
    Question,
    arguments_for,
    ask,
    percent,
    read_questions,
    scores,
)
from benchmarks.scratch import parser_for, scratch
from index.api.search import Caller, SearchRequest
from index.search.corpus_cache import CorpusCache
from index.search.searcher import Search
from index.service import History


def warnings(outcomes: list[Outcome]) -> dict[str, str]:
    absent = [each for each in outcomes if not each.question["session_ids"]]
    right = [each for each in outcomes if each.is_among(1)]
    return {
        "Warned: absent": percent([each.is_warned for each in absent]),
        "Warned: right first hit": percent([each.is_warned for each in right]),
    }


def details(outcomes: list[Outcome], folds: int) -> Figures:
    present = [each for each in outcomes if each.question["session_ids"]]
    wrong = [each.is_warned for each in present if not each.is_among(1)]
    yield "warned: wrong first hit", percent(wrong)
    yield "longest reply", f"{max(each.reply.characters for each in outcomes):,}"
    warned = [each.reply.characters for each in outcomes if each.is_warned]
    yield "longest warned reply", f"{max(warned, default=0):,}"
    yield "a search, median", f"{median(each.reply.milliseconds for each in outcomes):.1f} ms"
    groups: dict[str, list[Outcome]] = {}
    for each in present:
        groups.setdefault(str(each.question.get("category", "all")), []).append(each)
        if folds:
            fold = zlib.crc32(min(each.question["session_ids"]).encode()) % folds
            groups.setdefault(f"fold {fold + 1}", []).append(each)
    for name, own in sorted(groups.items()):
        yield f"{name} ({len(own)}): first / five / quoted", " / ".join(scores(own).values())


def warns_of_near_miss(history: History, question: Question, way: str) -> bool:
    """Hidden sessions count in no statistic, so their words are as absent as if never said."""
    with history._snapshot() as (store, visible):
        for name in question["session_ids"]:
            visible = visible.also("? NOT IN (id, external_id)", name)
        corpus = CorpusCache(history.data).current(store, visible, of_context=False)
        request = SearchRequest(**arguments_for(question, way))
        return Search(store, visible, corpus, request, Caller()).results().confidence == "low"


def near_misses(questions: list[Question], way: str) -> str:
    present = [each for each in questions if each["session_ids"]]
    with History() as history:
        return percent([warns_of_near_miss(history, each, way) for each in present])


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("questions", type=read_questions)
    add_peers(parser)
    parser.add_argument("--send", nargs="+", choices=WAYS, default=list(WAYS))
    parser.add_argument("--data", type=Path, help="a data folder to keep from run to run")
    parser.add_argument(
        "--folds", type=int, default=0, help="score this many disjoint groups of sessions too"
    )
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--model", help="a model's folder, to search by meaning too")
    either.add_argument(
        "--near-misses", action="store_true", help="ask each again with its own sessions hidden"
    )
    options = parser.parse_args()
    ours, questions = by_meaning(options.model) if options.model else OURS, options.questions
    rows, columns = {}, {}
    with scratch(options.home):
        if options.data:
            os.environ["CHAT_HISTORY_DIR"] = str(options.data.resolve())
        ours.index()
        with ours.serve() as server:
            for way in options.send:
                outcomes = ask(ours, server, questions, way)
                rows[WAYS[way]] = scores(outcomes) | warnings(outcomes)
                columns[way] = dict(details(outcomes, options.folds))
                if options.near_misses:
                    columns[way]["warned: near miss"] = near_misses(questions, way)
    for peer in options.peers:
        with peer.home_with(options.home):
            peer.index()
            with peer.serve() as server:
                outcomes = ask(peer, server, questions, "reworded")
        rows[f"{WAYS['reworded']}, to {peer.name}"] = scores(outcomes)
    headings = list(rows[WAYS[options.send[0]]])
    print_header("Sent", *headings)
    for row, cells in rows.items():
        print_row(row, *(cells.get(heading, "") for heading in headings))
    print_columns(columns.items())


if __name__ == "__main__":
    main()
