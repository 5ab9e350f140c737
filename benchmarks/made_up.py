"""Generates text, and histories in the proportions of real coding transcripts."""

import random
import uuid
from datetime import datetime, timedelta
from itertools import accumulate
from pathlib import Path

from index.text.stop_words import STOP_WORDS
from tests.support.transcripts import Transcript

_SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]
_CHINESE = [chr(0x4E00 + number) for number in range(1500)]
_POOL_WORDS = 3_000_000

# Each prompt, and its reply.
Conversation = list[tuple[str, str]]


class Prose:
    """Words and identifiers with the long tail of a natural language."""

    def __init__(self, seed: int) -> None:
        rng = self.rng = random.Random(seed)
        plain = ["".join(rng.choices(_SYLLABLES, k=rng.randint(2, 4))) for _ in range(60_000)]
        names = [rng.choice(plain[:3000]) + rng.choice(plain[:3000]).title() for _ in range(8000)]
        words = rng.sample(plain + names, len(plain + names))
        words[: 2 * len(STOP_WORDS) : 2] = rng.sample(sorted(STOP_WORDS), len(STOP_WORDS))
        weights = list(accumulate(1 / (rank + 3) for rank in range(len(words))))
        self._pool = rng.choices(words, cum_weights=weights, k=_POOL_WORDS)
        self._chinese = "".join(rng.choices(_CHINESE, cum_weights=weights[:1500], k=200_000))

    def text(self, words: int) -> str:
        start = self.rng.randrange(_POOL_WORDS - words)
        return " ".join(self._pool[start : start + words])

    def prompt(self) -> str:
        start = self.rng.randrange(len(self._chinese) - 60)
        return self._chinese[start : start + 60] if self.rng.random() < 0.1 else self.text(30)


def exchange(session: Transcript, prose: Prose) -> bytes:
    """A prompt, a tool call, its result and a reply: about 14 kB, a fifth of it conversation."""
    call_id, path = f"toolu_{prose.rng.getrandbits(96):x}", f"/work/src/{prose.text(1)}.py"
    output = prose.text(min(int(prose.rng.lognormvariate(4.6, 1.3)) + 1, 5000))
    call = {"type": "tool_use", "id": call_id, "name": "Read", "input": {"file_path": path}}
    result = {"type": "tool_result", "tool_use_id": call_id, "content": output}
    return (
        session.line("user", prose.prompt())
        + session.line("assistant", [call])
        + session.line("user", [result], toolUseResult={"originalFile": prose.text(1400)})
        + session.line("assistant", [{"type": "text", "text": prose.text(60)}])
    )


def write_history(home: Path, megabytes: float, sessions: int, seed: int) -> list[Transcript]:
    prose, written = Prose(seed), []
    for number in range(sessions):
        start = datetime(2026, 1, 1) + timedelta(days=360 * number / sessions)
        name = str(uuid.UUID(int=prose.rng.getrandbits(128)))
        session = Transcript(
            home, f"/work/project{number % 20}", f"{start:%Y-%m-%dT%H:%M:%S}", name
        )
        with session.path.open("ab") as file:
            while not file.tell() or file.tell() < megabytes * 1e6 / sessions:
                file.write(exchange(session, prose))
        written.append(session)
    return written


def plant_words(home: Path, seed: int) -> dict[str, str]:
    """Adds five sessions. Returns fifty words, each with the one line of them that holds it."""
    prose, planted = Prose(seed), {}
    for number in range(50):
        if number % 10 == 0:
            session = Transcript(home, "/work/planted")
        word = "".join(prose.rng.choices(_SYLLABLES, k=6))
        planted[word] = f"the lever {word} was pulled"
        texts = [prose.text(60) for _ in range(4)]
        texts[number % 4] += f"\n{planted[word]}\n{prose.text(60)}"
        prompt, command, output, reply = texts
        session.write(exchange(session, prose))
        session.user(prompt).tool("Bash", {"command": command}, output).assistant(reply)
    return planted


def conversation(prose: Prose, characters: float) -> Conversation:
    exchanges = []
    while characters > 0:
        exchanges.append((prose.prompt(), prose.text(300)))
        characters -= sum(map(len, exchanges[-1]))
    return exchanges


def log(rng: random.Random, megabytes: float, level: str = "info") -> str:
    """Every line has an id of its own, so the vocabulary grows with the text."""

    def line(number: int) -> str:
        time = datetime(2026, 3, 1) + timedelta(milliseconds=37 * number)
        return (
            f"{time.isoformat(timespec='milliseconds')} {level} trace={rng.randbytes(8).hex()} "
            f"POST /orders/{rng.randint(100_000, 999_999)} took {rng.randint(100, 999)} ms\n"
        )

    return "".join(map(line, range(int(megabytes * 1e6 / len(line(0).encode())))))
