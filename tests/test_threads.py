import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

import pytest

from regimes import threads
from regimes.executors import stream
from regimes.threads import free_cores, map_on_cores

CORES = 4
PATIENCE_SECONDS = 20


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setattr(threads, "core_count", lambda: CORES)
    monkeypatch.setattr(threads, "_helpers", cache(threads._helpers.__wrapped__))


@contextmanager
def long_request():
    """Holds every core, with many more jobs to come. Gives a function that ends those running."""
    running, everything_ends = [], threading.Event()
    begun = threading.Semaphore(0)

    def job(_):
        running.append(end := threading.Event())
        begun.release()
        if not everything_ends.is_set():
            end.wait()

    def end_running_jobs():
        for end in running.copy():
            end.set()

    with ThreadPoolExecutor() as visitors:
        visitors.submit(map_on_cores, job, range(200))
        try:
            assert all(begun.acquire(timeout=PATIENCE_SECONDS) for _ in range(CORES))
            yield visitors, end_running_jobs
        finally:
            everything_ends.set()
            end_running_jobs()


def test_a_light_request_does_not_wait_for_a_long_one():
    with long_request() as (visitors, _):
        light = visitors.submit(map_on_cores, abs, range(-50, 0))
        assert light.result(PATIENCE_SECONDS) == list(range(50, 0, -1))


def test_after_one_job_a_newcomer_has_half_of_the_cores():
    begun, half = threading.Event(), threading.Barrier(CORES // 2, timeout=PATIENCE_SECONDS)

    def job(_):
        begun.set()
        return half.wait()

    with long_request() as (visitors, end_running_jobs):
        light = visitors.submit(map_on_cores, job, range(CORES // 2))
        assert begun.wait(PATIENCE_SECONDS)
        end_running_jobs()
        assert sorted(light.result(PATIENCE_SECONDS)) == [0, 1]


def test_progress_is_told_on_the_callers_thread_and_jobs_do_not_split_again():
    told = []
    cores = map_on_cores(
        lambda _: free_cores(), range(8), lambda done: told.append((done, threading.get_ident()))
    )
    assert told == [(done / 8, threading.get_ident()) for done in range(1, 9)]
    assert (cores, free_cores()) == ([1] * 8, CORES)


def test_the_earliest_jobs_error_is_raised():
    later_failed = threading.Event()

    def job(number):
        if number == 0:
            later_failed.wait(PATIENCE_SECONDS)
        later_failed.set()
        raise ValueError(f"job {number}")

    with pytest.raises(ValueError, match="job 0"):
        map_on_cores(job, range(9))


def test_stopping_at_progress_abandons_the_rest():
    caller, stopped, begun = threading.get_ident(), threading.Event(), []

    def job(number):
        begun.append(number)
        if threading.get_ident() != caller:
            stopped.wait(PATIENCE_SECONDS)

    with pytest.raises(ZeroDivisionError):
        map_on_cores(job, range(100), lambda done: done / 0)
    stopped.set()
    map_on_cores(abs, range(100))
    assert len(begun) <= CORES


def test_a_stream_keeps_small_jobs_on_its_own_thread_and_all_in_order():
    sizes = [10, 10**6, 10**6, 10, 10, 10**6] * 5
    results = list(stream(lambda size: (size, threading.get_ident(), free_cores()), sizes, int))
    assert [size for size, _, _ in results] == sizes
    for size, thread, cores in results:
        assert (thread == threading.get_ident(), cores) == (
            (True, CORES) if size == 10 else (False, 1)
        )
