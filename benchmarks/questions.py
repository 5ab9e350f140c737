"""Asks labelled questions through MCP, and scores the replies."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.programs import TRANSCRIPTS, Program, Reply
from tests.support.product import Server

Question = dict[str, Any]

WAYS = {
    "also": "the question with its wordings in `also`",
    "reworded": "one rewording",
    "asked": "the question as asked",
}
# Some peers shorten a session's id to this.
_ID_START = re.compile(r"(?<![0-9a-f-])[0-9a-f]{8}(?![0-9a-f])")


@dataclass
class Outcome:
    question: Question
    reply: Reply
    # For each session that the reply names, in order.
    is_right: list[bool]

    def is_among(self, count: int) -> bool:
        return any(self.is_right[:count])

    @property
    def is_quoted(self) -> bool:
        return self.reply.quotes(self.question.get("evidence") or "")

    @property
    def is_warned(self) -> bool:
        return self.reply.structure.get("confidence") == "low"


def read_questions(path: str) -> list[Question]:
    return json.loads(Path(path).read_text(encoding="utf-8"))


def arguments_for(question: Question, way: str) -> dict[str, Any]:
    query, also = question["query"], question.get("also")
    if also and way == "also":
        return {"query": query, "also": also}
    return {"query": also[0] if also and way == "reworded" else query}


def ask(
    program: Program, server: Server, questions: list[Question], way: str, **options: object
) -> list[Outcome]:
    """A peer is asked for ten results, which may be messages of fewer sessions."""
    known = {path.stem[:8] for path in (Path.home() / TRANSCRIPTS).glob("*/*.jsonl")}
    outcomes = []
    for question in questions:
        arguments, right = arguments_for(question, way) | options, tuple(question["session_ids"])
        if program.is_ours:
            reply = program.search(server, **arguments)
            hits = reply.structure.get("results", [])
            is_right = [hit["session"]["id"].endswith(right) for hit in hits]
        else:
            reply = program.search(server, **{"limit": 10} | arguments)
            named = dict.fromkeys(each for each in _ID_START.findall(reply.text) if each in known)
            is_right = [any(start in name for name in right) for start in named]
        outcomes.append(Outcome(question, reply, is_right))
    return outcomes


def percent(values: list[bool]) -> str:
    return f"{100 * mean(values):.1f}" if values else ""


def scores(outcomes: list[Outcome]) -> dict[str, str]:
    """A peer whose replies name no session has no ranks."""
    present = [each for each in outcomes if each.question["session_ids"]]
    ranked = present if any(each.is_right for each in outcomes) else []
    return {
        "Right session first": percent([each.is_among(1) for each in ranked]),
        "Among five": percent([each.is_among(5) for each in ranked]),
        "Evidence quoted": percent([each.is_quoted for each in present]),
    }
