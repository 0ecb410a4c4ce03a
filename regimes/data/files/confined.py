"""Packed formats, opened in another process.

A few bytes of a workbook, a Parquet file or an archive can stand for gigabytes, in more ways than
can be checked beforehand, and the libraries that read them abort when memory runs out.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import IO, Any, cast

from regimes.data.files import limits, unpacker
from regimes.threads import core_count

# Arrow's allocator and threads would reserve much of the address space that is allowed.
_FRUGAL = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}


class Damaged(Exception):
    """The library could not read the file."""


@contextmanager
def confined(
    name: str, job: Callable[..., Iterator[Any]], *arguments: object
) -> Iterator[Callable[[], Any]]:
    """Gives a function that returns the next part that `job`, from `unpacker.py`, yields."""
    allowance = limits.MAX_UNPACKING_BYTES, limits.MAX_UNPACKING_SECONDS
    requests = iter([(allowance, job.__name__, arguments)])

    with _unpackers(os.getpid()).borrow() as process:

        def next_part() -> Any:
            outcome, part = process.ask(next(requests, None))
            if outcome == "damaged":
                raise Damaged(part)
            if outcome == "too large":
                raise limits.too_large_to_unpack(name)
            return part

        yield next_part


class _Unpacker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-I", "-S", unpacker.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _FRUGAL,
        )
        self._requests = cast("IO[bytes]", self.process.stdin)
        self._replies = cast("IO[bytes]", self.process.stdout)
        self.tell(sys.path)

    def tell(self, request: object) -> None:
        pickle.dump(request, self._requests, pickle.HIGHEST_PROTOCOL)
        self._requests.flush()

    def ask(self, request: object) -> tuple[str, Any]:
        try:
            self.tell(request)
            return cast("tuple[str, Any]", pickle.load(self._replies))
        except (EOFError, OSError, pickle.UnpicklingError):  # it died at one of its limits
            return "too large", None

    def stop(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:  # closes the pipes, and waits
            pass


class _Unpackers:
    """One a core at most. One stays, since starting it costs more than reading a small file."""

    def __init__(self) -> None:
        self._turns = threading.Semaphore(max(core_count(), 2))
        self._lock = threading.Lock()
        self._spare: _Unpacker | None = None
        atexit.register(self._keep, None)

    @contextmanager
    def borrow(self) -> Iterator[_Unpacker]:
        with self._turns:
            spare = self._swap(None)
            one = spare if spare and spare.process.poll() is None else _Unpacker()
            try:
                yield one
                one.tell(())
            except BaseException:
                one.stop()
                raise
            self._keep(one)

    def _keep(self, one: _Unpacker | None) -> None:
        if earlier := self._swap(one):
            earlier.stop()

    def _swap(self, one: _Unpacker | None) -> _Unpacker | None:
        with self._lock:
            earlier, self._spare = self._spare, one
        return earlier


@cache
def _unpackers(_process: int) -> _Unpackers:
    """A fork must not share its parent's pipes."""
    return _Unpackers()
