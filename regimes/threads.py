"""One pool of threads for kernels that release the interpreter lock."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
#: Told the share of the work that is done, on the thread that asked for the work.
Progress = Callable[[float], object]

_local = threading.local()


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def free_cores() -> int:
    """How many ways to split work here: one where the cores are already shared out."""
    return 1 if getattr(_local, "busy", False) else core_count()


@contextmanager
def one_core() -> Iterator[None]:
    """Keep work on this thread, because the caller runs many such jobs side by side."""
    was_busy, _local.busy = getattr(_local, "busy", False), True
    try:
        yield
    finally:
        _local.busy = was_busy


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One pool a process: threads do not survive a fork."""
    return ThreadPoolExecutor(core_count(), "regimes", lambda: setattr(_local, "busy", True))


def split_work(function: Callable[[Item], object], shares: list[Item]) -> None:
    """Run a few short jobs at once. The caller takes part, so it never waits behind long ones."""
    futures = [_pool(os.getpid()).submit(function, share) for share in shares[1:]]
    function(shares[0])
    for share, future in zip(shares[1:], futures, strict=True):
        if future.cancel():
            function(share)
        else:
            future.result()


def map_on_cores(
    function: Callable[[Item], Result], items: Iterable[Item], progress: Progress | None = None
) -> list[Result]:
    """Results in order. If `progress` raises, the jobs not yet begun are abandoned."""
    jobs = list(items)
    mapper = _pool(os.getpid()).map if free_cores() > 1 and len(jobs) > 1 else map
    results = []
    for result in mapper(function, jobs):
        results.append(result)
        if progress:
            progress(len(results) / len(jobs))
    return results
