"""Where independent jobs run: on this machine's cores, or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import groupby

from regimes.errors import InputError
from regimes.threads import Item, Result, core_count, one_core, worth_threads

_CONNECT_SECONDS = 10
_JOBS_A_THREAD = 8


def stream(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    size: Callable[[Item], int],
    scheduler: str | None = None,
) -> Iterator[Result]:
    """Results in order. Only a few items are drawn ahead, so a long list takes little memory.

    `size` counts the values in a job's arrays. Without a cluster, small jobs run on this thread.
    """
    with ExitStack() as cleanup:
        executor, threads = _cluster(scheduler, cleanup) if scheduler else _cores(cleanup)
        for sent, run in groupby(items, lambda item: scheduler or worth_threads(size(item))):
            if sent:
                yield from in_order(
                    executor, partial(_on_one_core, function), run, _JOBS_A_THREAD * threads
                )
            else:
                yield from map(function, run)


def _on_one_core(function: Callable[[Item], Result], item: Item) -> Result:
    with one_core():
        return function(item)


def in_order(
    executor: Executor, function: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    """Like `executor.map`, but at most `ahead` items are drawn before their results are read."""
    pending: deque[Future[Result]] = deque()
    for item in items:
        pending.append(executor.submit(function, item))
        if len(pending) >= ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _cores(cleanup: ExitStack) -> tuple[Executor, int]:
    pool = ThreadPoolExecutor(core_count())
    cleanup.callback(pool.shutdown, cancel_futures=True)
    return pool, core_count()


def _cluster(address: str, cleanup: ExitStack) -> tuple[Executor, int]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            'A scheduler needs Dask. Install Regimes with its extra: pip install ".[dask]"'
        ) from None
    try:
        client = cleanup.enter_context(
            Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        )
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler with a worker answers at {address}. Check the address, "
            "or leave it out to use this machine."
        ) from error
    return client.get_executor(pure=False), max(1, sum(client.nthreads().values()))
