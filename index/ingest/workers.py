"""Runs tasks in processes of their own, which end with the work or with their parent."""

import gc
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from index.data_folder import DataFolder
from index.errors import HistoryError
from index.ingest.tasks import Task
from index.ingest.writer import Writer
from index.settings import Settings
from index.store.database import explained, open_store

# Each takes about 200 MB at its peak.
MAX_WORKERS = 4
# -I keeps the client's working directory, which may hold an `index.py`, off the import path.
_START = "import sys; sys.path[:] = sys.argv[1:]; from index.ingest.workers import work; work()"


def run_in_workers(
    data: DataFolder, settings: Settings, tasks: Sequence[Task], on_done: Callable[[int], None]
) -> None:
    """Calls `on_done` with each task's size, in this thread."""
    waiting = deque(tasks)
    sizes: SimpleQueue[int | None] = SimpleQueue()
    usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    count = min(len(tasks), usable, MAX_WORKERS)
    processes = [_start() for _ in range(count)]

    def feed(process: subprocess.Popen[bytes]) -> None:
        try:
            _ask(process, (data, settings))
            with suppress(IndexError):
                while task := waiting.popleft():
                    _ask(process, task)
                    sizes.put(task.size)
            _ask(process, None)
        finally:
            sizes.put(None)

    threads = ThreadPoolExecutor(count)
    try:
        lanes = [threads.submit(feed, process) for process in processes]
        for _ in lanes:
            while (size := sizes.get()) is not None:
                on_done(size)
        for lane in lanes:
            lane.result()
    finally:
        for process in processes:
            process.kill()
        threads.shutdown()
        for process in processes:
            with suppress(OSError), process:
                pass


def _start() -> subprocess.Popen[bytes]:
    paths = [str(Path(__file__).parents[2]), *filter(None, sys.path)]
    return subprocess.Popen(
        [sys.executable, "-I", "-c", _START, *paths],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,
    )


def _ask(process: subprocess.Popen[bytes], request: Any) -> None:
    assert process.stdin and process.stdout
    try:
        pickle.dump(request, process.stdin)
        process.stdin.flush()
        failure = pickle.load(process.stdout)
    except (EOFError, OSError):
        raise HistoryError(
            "An indexing process stopped early. The next run goes on from there."
        ) from None
    if failure:
        raise failure


def work() -> None:
    """A worker gets its settings, then tasks, then None. It answers each with None or an error."""
    requests: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            # The parent is gone. A kill at any moment is safe, so do not finish the task.
            os._exit(0)

    def answer(failure: HistoryError | None = None) -> None:
        with suppress(BrokenPipeError):
            pickle.dump(failure, sys.stdout.buffer)
            sys.stdout.buffer.flush()

    threading.Thread(target=listen, daemon=True).start()
    # Parsing makes millions of containers and no cycles.
    gc.set_threshold(200_000)
    data, settings = requests.get()
    try:
        with explained(data):
            writer = Writer(data, open_store(data), settings)
            # What a power cut takes back is still in its source, and is read again.
            writer.store.execute("PRAGMA synchronous = NORMAL")
            answer()
            while (task := requests.get()) is not None:
                task.run(writer)
                answer()
            writer.flush()
        answer()
    except HistoryError as error:
        answer(error)
    except Exception:
        traceback.print_exc()
    finally:
        # An orderly exit would wait for the listener's hold on standard input.
        sys.stderr.flush()
        os._exit(0)
