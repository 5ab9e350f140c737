"""Takes times, memory and sizes, and prints them as Markdown."""

import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryFile
from typing import Any, NamedTuple

import psutil

from index.service import History
from tests.support.product import COMMAND, Server

# The name of each row, and its cell.
Figures = Iterator[tuple[str, str]]


class Cost(NamedTuple):
    seconds: float
    peak_megabytes: float

    def __str__(self) -> str:
        """A short run has too few samples of its memory."""
        memory = f", {self.peak_megabytes:.0f} MB" if self.seconds > 1 else ""
        return f"{self.seconds:.2f} s{memory}"


def cost_of(*arguments: object, executable: object = COMMAND, sample_every: float = 0.25) -> Cost:
    """Reading a process's memory slows it, so sample often only where the peak matters most."""
    command = list(map(str, (executable, *arguments)))
    with TemporaryFile() as errors, ThreadPoolExecutor(1) as thread:
        started, peak = time.perf_counter(), 0.0
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        # With a timeout, `process.wait` would notice the end up to 50 ms late.
        ended = thread.submit(process.wait)
        while wait([ended], sample_every).not_done:
            peak = max(peak, megabytes(process.pid))
        seconds = time.perf_counter() - started
        if process.returncode:
            errors.seek(0)
            said = errors.read().decode(errors="replace")
            raise SystemExit(f"{command} ended with status {process.returncode}\n{said}")
    return Cost(seconds, peak)


def check_stored(name: str, sessions: int, messages: int) -> None:
    """A run that left something out must not pass for a fast one."""
    with History() as history:
        stored = history.stored_status()
    if stored.sessions != sessions or stored.messages < messages:
        raise SystemExit(
            f"{name}: {stored.sessions} of {sessions} sessions were stored, "
            f"and {stored.messages} of {messages} messages"
        )


def seconds_each(call: Callable[[Any], object], inputs: Iterable[Any]) -> list[float]:
    seconds = []
    for each in inputs:
        started = time.perf_counter()
        call(each)
        seconds.append(time.perf_counter() - started)
    return seconds


def median_time(call: Callable[[Any], object], inputs: Iterable[Any]) -> str:
    return f"{median(seconds_each(call, inputs)) * 1000:.1f} ms"


def percentile_95(values: list[float]) -> float:
    return quantiles(values, n=20, method="inclusive")[-1]


def megabytes(pid: int) -> float:
    """Of a process and its workers. Where the system can tell, shared pages count once."""
    total = 0
    with suppress(psutil.Error):
        for process in (parent := psutil.Process(pid), *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                memory = process.memory_full_info()
                total += getattr(memory, "pss", memory.rss)
    return total / 2**20


def idle_shares(servers: list[Server], seconds: float) -> list[float]:
    """How much of a core each takes over that time."""
    processes = [psutil.Process(server.process.pid) for server in servers]
    before = [sum(each.cpu_times()[:2]) for each in processes]
    time.sleep(seconds)
    after = [sum(each.cpu_times()[:2]) for each in processes]
    return [(end - start) / seconds for start, end in zip(before, after, strict=True)]


def disk_megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_header(first: str, *others: str) -> None:
    print()
    print_row(first, *others)
    print(f"|---|{'--:|' * len(others)}")


def print_columns(columns: Iterable[tuple[str, Iterable[tuple[str, str]]]]) -> None:
    """Each column is a heading and its figures."""
    taken = [(heading, dict(figures)) for heading, figures in columns]
    print_header("", *(heading for heading, _ in taken))
    for row in dict.fromkeys(row for _, figures in taken for row in figures):
        print_row(row, *(figures.get(row, "") for _, figures in taken))
