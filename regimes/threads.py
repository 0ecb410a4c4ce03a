"""The cores, shared fairly between callers whose kernels release the interpreter lock.

Each caller works through its own jobs, so it never queues behind another's. One pool of helpers
fills the other cores, and after every job a helper turns to the caller that has had least help.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from queue import SimpleQueue
from time import monotonic
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
#: Told the share of the work that is done, on the thread that asked for the work.
Progress = Callable[[float], object]

_VALUES_WORTH_THREADS = 20_000
_local = threading.local()


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def free_cores() -> int:
    """How many ways to split work here: one where the cores are already shared out."""
    return 1 if getattr(_local, "busy", False) else core_count()


def worth_threads(values: int) -> bool:
    """Whether jobs that are mostly NumPy calls on this many values gain from running side by side.

    On fewer, handing the interpreter from thread to thread takes longer than the calls.
    """
    return values >= _VALUES_WORTH_THREADS


@contextmanager
def one_core() -> Iterator[None]:
    """Keep work on this thread, because the caller runs many such jobs side by side."""
    was_busy, _local.busy = getattr(_local, "busy", False), True
    try:
        yield
    finally:
        _local.busy = was_busy


def split_work(function: Callable[[Item], object], shares: list[Item]) -> None:
    """Run a few short jobs at once, for their effects."""
    map_on_cores(function, shares)


def map_on_cores(
    function: Callable[[Item], Result], items: Iterable[Item], progress: Progress | None = None
) -> list[Result]:
    """Results in order. If a job or `progress` raises, the jobs not yet begun are abandoned."""
    jobs = list(items)
    if free_cores() > 1 and len(jobs) > 1:
        batch = _Batch(function, jobs)
        with _helpers(os.getpid()).helping(batch), one_core():
            return batch.finish(progress)
    results = []
    for job in jobs:
        results.append(function(job))
        if progress:
            progress(len(results) / len(jobs))
    return results


class _Batch(Generic[Item, Result]):
    """One caller's jobs, which any thread may take in order."""

    def __init__(self, function: Callable[[Item], Result], jobs: list[Item]) -> None:
        self._function = function
        self._outcomes: list[Future[Result]] = [Future() for _ in jobs]
        self._successes: SimpleQueue[bool] = SimpleQueue()
        self.waiting = deque(zip(jobs, self._outcomes, strict=True))
        self.helpers, self.seconds_helped = 0, 0.0

    def run_next(self) -> None:
        try:
            job, outcome = self.waiting.popleft()
        except IndexError:  # another thread took the last
            return
        try:
            outcome.set_result(self._function(job))
        except BaseException as error:  # noqa: BLE001  Raised again on the caller's thread.
            self.waiting.clear()
            outcome.set_exception(error)
        self._successes.put(outcome.exception() is None)

    def finish(self, progress: Progress | None) -> list[Result]:
        """Of several errors, the earliest job's is raised, whichever came first."""
        for done in range(1, len(self._outcomes) + 1):
            while self.waiting and self._successes.empty():
                self.run_next()
            if not self._successes.get():
                break
            if progress:
                progress(done / len(self._outcomes))
        return [outcome.result() for outcome in self._outcomes]


class _Helpers:
    def __init__(self) -> None:
        self._count = max(core_count() - 1, 1)
        self._pool = ThreadPoolExecutor(self._count, "regimes")
        self._batches: list[_Batch[Any, Any]] = []
        self._lock = threading.Lock()

    @contextmanager
    def helping(self, batch: _Batch[Item, Result]) -> Iterator[None]:
        with self._lock:
            self._batches.append(batch)
        try:
            for _ in range(min(self._count, len(batch.waiting) - 1)):
                self._pool.submit(self._help)
            yield
        finally:
            with self._lock:
                self._batches.remove(batch)

    def _help(self) -> None:
        with one_core():
            while batch := self._join_neediest():
                started = monotonic()
                batch.run_next()
                with self._lock:
                    batch.helpers -= 1
                    batch.seconds_helped += monotonic() - started

    def _join_neediest(self) -> _Batch[Any, Any] | None:
        with self._lock:
            needy = (batch for batch in self._batches if batch.waiting)
            batch = min(needy, key=lambda one: (one.helpers, one.seconds_helped), default=None)
            if batch:
                batch.helpers += 1
            return batch


@cache
def _helpers(_process: int) -> _Helpers:
    """One pool a process: threads do not survive a fork."""
    return _Helpers()
