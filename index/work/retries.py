"""Tells whether a later command is another try at one that failed."""

import re
from typing import NamedTuple

from index.api.folders import last_name
from index.work.shell import only_shows, steps

# What only leads up to the command that matters.
_PREPARING = re.compile(
    r"(?:cd|echo|printf|pwd|export|source|sleep|true|for|done|fi|mkdir|\}|git add)(?: |$)"
)
_CHECK = re.compile(
    r"(?i)test|lint|build|check(?!out)|spec\b|^(?:vet|tsc|mypy|clippy|make|jest|compile)$"
)
_NARROWING_OPTIONS = frozenset({"-run", "-k", "-t", "-g", "--grep", "--filter", "-m", "--help"})
# A value such as `-tags=slow` chooses what is run, and one such as `-count=1` does not.
_CHOOSING_OPTION = re.compile(r"-[\w-]+=\D")
_FORMATTING = re.compile(r"^(?:\S+ ){0,2}(?:\w*fmt|format|prettier)(?: |$)")
# What a conflict interrupts is finished by another command.
_INTERRUPTED = ("merge", "rebase", "cherry-pick", "pull")
_LAUNCHERS = frozenset({"npx", "bunx", "uvx", "run", "exec"})
_SIMILAR = 70
_COMPARED_CHARACTERS = 600


class Step(NamedTuple):
    """`words` are the program and its arguments, less the options that only change its manner."""

    words: tuple[str, ...]
    is_narrowed: bool
    text: str

    @property
    def is_check(self) -> bool:
        return any(_CHECK.search(word) for word in self.words[:3] if "/" not in word)


class Attempt:
    def __init__(self, command: str) -> None:
        every = steps(command)
        self._text = command[:_COMPARED_CHARACTERS]
        self._folder = next((last_name(w[1]) for w in every if w[0] == "cd" and w[1:]), None)
        mattering = [words for words in every if not _PREPARING.match(" ".join(words[:2]))]
        self.steps = [_step(words) for words in mattering]
        working = [_step(words) for words in mattering if not only_shows(words)]
        # Of `format && lint`, it is hardly the first that failed.
        self.goals = [s for s in working if not _FORMATTING.search(s.text)] or working or self.steps

    def repeats(self, failed: "Attempt", goal: Step, is_soon: bool) -> bool:
        """Whether passing shows that the goal passes. Soon after it, another form may stand in."""
        if self._folder and failed._folder and self._folder != failed._folder:
            return False
        for step in self.steps:
            if step.words[:1] != goal.words[:1] or "--abort" in step.text:
                continue
            if _finishes(step, goal):
                return True
            if goal.is_check:
                if _runs_all_of(step, goal):
                    return True
            elif len(goal.words) == 1:
                # An interpreter with a script, which is all that tells one from another.
                if is_soon and _are_similar(self._text, failed._text):
                    return True
            elif step.words == goal.words or (is_soon and _is_reworded(step, goal)):
                return True
        return False


def _step(words: list[str]) -> Step:
    plain = [
        word.strip("\"'").removeprefix("./").removesuffix("...").rstrip("/")
        for word in words
        if (not word.startswith("-") or _CHOOSING_OPTION.match(word))
        and " " not in word
        and not word[0].isdigit()
    ]
    kept = [word for word in plain if word not in ("", ".") and word not in _LAUNCHERS] or words
    is_narrowed = not _NARROWING_OPTIONS.isdisjoint(words[2:])
    return Step(
        (last_name(kept[0]), *kept[1:]), is_narrowed, " ".join(words)[:_COMPARED_CHARACTERS]
    )


def _runs_all_of(step: Step, goal: Step) -> bool:
    """`pytest` runs all that `pytest tests/cart` does, and so does `pytest tests`."""
    if set(step.words) == set(goal.words):
        return True
    if step.is_narrowed or not step.is_check:
        return False
    own, wanted = set(step.words) - set(goal.words), set(goal.words) - set(step.words)
    if any(word.startswith("-") for word in own | wanted):
        return False
    if not own:
        return True
    paths = [word for word in goal.words if "/" in word or "." in word]
    is_same_action = all("/" in word or "." in word or word == "tests" for word in own)
    return (
        is_same_action
        and bool(paths)
        and all(any(f"{path}/".startswith(f"{word}/") for word in step.words) for path in paths)
    )


def _finishes(step: Step, goal: Step) -> bool:
    if goal.words[0] != "git" or "".join(goal.words[1:2]) not in _INTERRUPTED:
        return False
    return "--continue" in step.text or (goal.words[1], *step.words[1:2]) == ("merge", "commit")


def _is_reworded(step: Step, goal: Step) -> bool:
    is_same_action = step.words[1:2] == goal.words[1:2] or not goal.words[1].isalpha()
    only_adds = step.words[: len(goal.words)] == goal.words
    return only_adds or (is_same_action and _are_similar(step.text, goal.text))


def _are_similar(text: str, other: str) -> bool:
    from rapidfuzz import fuzz

    return fuzz.ratio(text, other) >= _SIMILAR
