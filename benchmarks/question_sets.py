"""Scores question sets that bring their own conversations, such as LoCoMo and BEAM.

    python -m benchmarks.question_sets SET.json [--model FOLDER] [claude-archive=...]

Prints one row: how often a right session is first, and among the first five. The set is not part
of this repository. Convert it to this form, in which each haystack is indexed by itself:

    {"haystacks": [{
        "sessions": [{"id": "s1", "date": "2024-03-15T08:00:00",
                      "messages": [{"role": "user", "text": "..."}]}],
        "questions": [{"query": "...", "session_ids": ["s1"]}]
    }]}

A haystack without `sessions` is the Claude Code transcripts in --home.
"""

import json
import uuid
from pathlib import Path
from typing import Any

from benchmarks.measuring import print_header, print_row
from benchmarks.programs import OURS, add_peers, by_meaning
from benchmarks.questions import Question, ask, scores
from benchmarks.scratch import parser_for, scratch
from tests.support.transcripts import Transcript


def write_haystack(home: Path, haystack: dict[str, Any]) -> list[Question]:
    """As Claude Code transcripts, which every peer reads. Returns the questions, with their ids."""

    def new_id(name: str) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_OID, name))

    for session in haystack["sessions"]:
        transcript = Transcript(home, "/work/chat", session["date"], new_id(session["id"]))
        for message in session["messages"]:
            say = transcript.user if message["role"] == "user" else transcript.assistant
            say(message["text"])
    return [
        each | {"session_ids": list(map(new_id, each["session_ids"]))}
        for each in haystack["questions"]
    ]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("set", type=Path)
    add_peers(parser)
    parser.add_argument("--home", type=Path, help="a home folder, which is only read")
    parser.add_argument("--model", help="a model's folder, for a column by meaning too")
    options = parser.parse_args()
    haystacks = json.loads(options.set.read_text(encoding="utf-8"))["haystacks"]
    if not options.home and not all("sessions" in each for each in haystacks):
        parser.error("a haystack has no sessions, so --home is needed")
    programs = [OURS, *([by_meaning(options.model)] if options.model else []), *options.peers]
    outcomes = {program.name: [] for program in programs}
    for haystack in haystacks:
        is_own = "sessions" in haystack
        with scratch(None if is_own else options.home) as (history, _):
            questions = write_haystack(history, haystack) if is_own else haystack["questions"]
            for program in programs:
                with program.home_with(history):
                    program.index()
                    with program.serve() as server:
                        outcomes[program.name] += ask(program, server, questions, "asked", limit=10)
    print_header("Questions", *outcomes)
    print_row(
        f"{options.set.stem} ({len(outcomes[OURS.name]):,})",
        *("{} / {}".format(*scores(own).values()) for own in outcomes.values()),
    )


if __name__ == "__main__":
    main()
