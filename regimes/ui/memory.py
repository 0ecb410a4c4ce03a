"""Results kept between reruns. Each visitor has their own, so none can reach another.

Any of them may be dropped between runs, when `tabs.py` makes room for other visitors.
"""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any, TypeVar, cast

import streamlit as st

from regimes.threads import Progress

Result = TypeVar("Result")
SHELVES = "shelves"
_SECONDS_BETWEEN_UPDATES = 0.15


def remember(shelf: str, key: Hashable, compute: Callable[[], Result], keep: int = 2) -> Result:
    """The result for `key`, which must hold a full digest of the data and every setting.

    Each shelf keeps its `keep` latest results.
    """
    results = shelf_of(shelf)
    if key not in results:
        while len(results) >= keep:  # first, so that old and new never both take memory
            results.popitem(last=False)
        results[key] = compute()
    results.move_to_end(key)
    return cast("Result", results[key])


def forget(shelf: str) -> None:
    """Drop a shelf's results, so that they are computed again."""
    shelf_of(shelf).clear()


def shelf_of(name: str) -> OrderedDict[Hashable, Any]:
    """This tab's results of one kind, oldest first."""
    shelves: dict[str, OrderedDict[Hashable, Any]] = st.session_state.setdefault(SHELVES, {})
    return shelves.setdefault(name, OrderedDict())


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar that appears once work has lasted a moment. A changed setting stops work at it."""
    slot, shown = st.empty(), monotonic()

    def show(done: float) -> None:
        nonlocal shown
        if monotonic() - shown > _SECONDS_BETWEEN_UPDATES:
            slot.progress(min(done, 1.0), label)
            shown = monotonic()

    try:
        yield show
    finally:
        slot.empty()
