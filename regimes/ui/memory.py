"""Results kept between reruns. Each visitor has their own, so none can reach another."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TypeVar, cast

import streamlit as st

from regimes.threads import Progress

Result = TypeVar("Result")
_SECONDS_BETWEEN_UPDATES = 0.15


def remember(shelf: str, key: Hashable, compute: Callable[[], Result], keep: int = 2) -> Result:
    """The result for `key`, which must hold a full digest of the data and every setting.

    Each shelf keeps its `keep` latest results.
    """
    results: OrderedDict[Hashable, object] = st.session_state.setdefault(
        f"shelf:{shelf}", OrderedDict()
    )
    if key not in results:
        while len(results) >= keep:  # first, so that old and new never both take memory
            results.popitem(last=False)
        results[key] = compute()
    results.move_to_end(key)
    return cast("Result", results[key])


def forget(shelf: str) -> None:
    """Drop a shelf's results, so that they are computed again."""
    st.session_state.pop(f"shelf:{shelf}", None)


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
