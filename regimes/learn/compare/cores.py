"""Fits run side by side."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

from regimes.threads import Item, Progress, Result, map_on_cores


@contextmanager
def while_fitting() -> Iterator[None]:
    """One thread inside BLAS, whose threads would only wait on ours and on each other.

    scikit-learn's warnings are dropped: what matters of them is in a model's own remarks.
    """
    with warnings.catch_warnings(), _libraries().limit(limits=1, user_api="blas"):
        warnings.filterwarnings("ignore", module="sklearn")
        yield


def map_fits(
    function: Callable[[Item], Result], items: Iterable[Item], progress: Progress | None = None
) -> list[Result]:
    with while_fitting():
        return map_on_cores(function, items, progress)


@cache
def _libraries() -> ThreadpoolController:
    """Finding them takes longer than a small comparison."""
    return ThreadpoolController()
