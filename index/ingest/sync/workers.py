"""Runs tasks in processes of their own, which end with the work or with their parent."""

import gc
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from queue import SimpleQueue
from typing import Any, Protocol

from index.api.errors import HistoryError
from index.config.data_folder import DataFolder
from index.config.settings import Settings
from index.config.subprocesses import python_calling
from index.ingest.write.writer import Writer
from index.store.database import open_store
from index.store.integrity import translate_store_errors

# Each takes about 250 MB at its peak.
MAX_WORKERS = 4
_PROGRESS_SECONDS = 0.1
_STOPPED = "An indexing process stopped early. The next run goes on from there."


class Task(Protocol):
    """A piece of work that runs the same in this process and in a worker."""

    size: int

    def run(self, writer: Writer) -> None: ...


class Worker:
    """A process with a `Writer` of its own, which runs tasks in the order given."""

    def __init__(self, data: DataFolder, settings: Settings, is_durable: bool = False) -> None:
        """Unless `is_durable`, a power cut may take back its last commits."""
        self._process = subprocess.Popen(
            python_calling(__name__, "work"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,
        )
        self._unanswered = 0
        self._send((data, settings, is_durable))

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        with suppress(OSError), self._process:
            pass

    def run(self, task: Task, ahead: int = 0) -> None:
        """Returns when no more than `ahead` tasks are still to be done."""
        self._send(task)
        self._wait(ahead)

    def finish(self) -> dict[int, str]:
        """Commits the rest. Returns the writer's outcomes."""
        self._send(None)
        outcomes: dict[int, str] = self._wait(0)
        return outcomes

    def _send(self, request: Any) -> None:
        assert self._process.stdin
        self._unanswered += 1
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
        except OSError:
            # It has ended, and its last answer says why.
            self._wait(0)

    def _wait(self, ahead: int) -> Any:
        assert self._process.stdout
        answer = None
        while self._unanswered > ahead:
            self._unanswered -= 1
            try:
                answer = pickle.load(self._process.stdout)
            except (EOFError, OSError):
                raise HistoryError(_STOPPED) from None
            if isinstance(answer, HistoryError):
                raise answer
        return answer


def run_in_parallel(
    writer: Writer, tasks: Sequence[Task], on_progress: Callable[[int], None], is_server: bool
) -> None:
    """Calls `on_progress`, in this thread, with the size of the tasks that are done.

    A server leaves them all to workers, so that it goes on answering and stays small. A command
    does one worker's share itself, which saves starting that one.
    """
    waiting, sizes = deque(tasks), []
    usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    shares = min(len(tasks), usable, MAX_WORKERS)

    def share() -> Iterator[Task]:
        while True:
            try:
                task = waiting.popleft()
            except IndexError:
                return
            yield task
            sizes.append(task.size)

    def feed(worker: Worker) -> None:
        for task in share():
            worker.run(task)
        worker.finish()

    with ThreadPoolExecutor(shares) as threads, ExitStack() as stack:
        lanes = [
            threads.submit(feed, stack.enter_context(Worker(writer.data, writer.settings)))
            for _ in range(shares if is_server else shares - 1)
        ]
        if not is_server:
            with writer.store.tuned_for_batches(is_durable=False):
                for task in share():
                    on_progress(sum(sizes))
                    task.run(writer)
                writer.flush()
        while wait(lanes, _PROGRESS_SECONDS).not_done:
            on_progress(sum(sizes))
        for lane in lanes:
            lane.result()
    on_progress(sum(sizes))


def work() -> None:
    """A worker gets its settings, then tasks, then None, and answers each."""
    requests: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            # The parent is gone. A kill at any moment is safe, so do not finish the task.
            os._exit(0)

    def answer(value: object = None) -> None:
        with suppress(BrokenPipeError):
            pickle.dump(value, sys.stdout.buffer)
            sys.stdout.buffer.flush()

    threading.Thread(target=listen, daemon=True).start()
    # Parsing makes millions of containers and no cycles.
    gc.set_threshold(200_000)
    # The listener needs a turn for each pipeful.
    sys.setswitchinterval(0.001)
    data, settings, is_durable = requests.get()
    try:
        with translate_store_errors(data):
            writer = Writer(data, open_store(data), settings)
            answer()
            with writer.store.tuned_for_batches(is_durable):
                while (task := requests.get()) is not None:
                    task.run(writer)
                    answer()
                writer.flush()
        answer(writer.outcomes)
    except HistoryError as error:
        answer(error)
    except Exception:
        traceback.print_exc()
    finally:
        # An orderly exit would wait for the listener's hold on standard input.
        sys.stderr.flush()
        os._exit(0)
