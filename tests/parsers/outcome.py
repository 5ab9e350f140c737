"""What a reader yielded, sorted by kind."""

from typing import NamedTuple

from parsers.records import Problem, Session, Title


def said(session):
    return [(message.role, message.kind, message.content) for message in session.messages]


class Outcome(NamedTuple):
    sessions: list[Session]
    titles: list[Title]
    problems: list[Problem]

    @classmethod
    def of(cls, parsed):
        items = list(parsed)
        return cls(
            *([x for x in items if isinstance(x, kind)] for kind in (Session, Title, Problem))
        )

    @property
    def session(self):
        [session] = self.sessions
        return session

    def contents(self, kind="text"):
        return [m.content for s in self.sessions for m in s.messages if m.kind == kind]
