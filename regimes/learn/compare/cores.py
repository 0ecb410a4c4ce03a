"""Fits run side by side."""

import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

from regimes.threads import Item, Progress, Result, map_on_cores


class _Fits:
    """Both settings belong to the process: the first fit changes them, and the last restores."""

    def __init__(self) -> None:
        self._running, self._lock, self._restore = 0, threading.Lock(), ExitStack()

    def begin(self) -> None:
        with self._lock:
            if not self._running:
                self._restore.enter_context(_libraries().limit(limits=1, user_api="blas"))
                self._restore.enter_context(warnings.catch_warnings())
                warnings.filterwarnings("ignore", module="sklearn")
            self._running += 1

    def end(self) -> None:
        with self._lock:
            self._running -= 1
            if not self._running:
                self._restore.close()


_fits = _Fits()


@contextmanager
def while_fitting() -> Iterator[None]:
    """One thread inside BLAS, whose threads would only wait on ours and on each other.

    scikit-learn's warnings are dropped: what matters of them is in a model's own remarks.
    """
    _fits.begin()
    try:
        yield
    finally:
        _fits.end()


def map_fits(
    function: Callable[[Item], Result], items: Iterable[Item], progress: Progress | None = None
) -> list[Result]:
    with while_fitting():
        return map_on_cores(function, items, progress)


@cache
def _libraries() -> ThreadpoolController:
    """Finding them takes longer than a small comparison."""
    return ThreadpoolController()
