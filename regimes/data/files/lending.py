"""Python objects that Arrow's background threads may hold for a moment after a read.

A thread that lets go of one while the interpreter shuts down aborts the process, so exit waits.
"""

import atexit
import time
import weakref
from collections import deque
from typing import TypeVar

Lent = TypeVar("Lent")
_LONGEST_WAIT_SECONDS = 2
_latest: deque[weakref.ref[object]] = deque(maxlen=256)


def lend(item: Lent) -> Lent:
    """`item` must be made for this one call to Arrow, so that nothing else keeps it alive."""
    _latest.append(weakref.ref(item))
    return item


@atexit.register
def _wait_for_returns() -> None:
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    while any(item() is not None for item in _latest.copy()) and time.monotonic() < deadline:
        time.sleep(0.001)
