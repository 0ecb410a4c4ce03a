import warnings

from threadpoolctl import threadpool_limits

from regimes.learn.compare.cores import _libraries, while_fitting


def blas_threads():
    return {library["num_threads"] for library in _libraries().select(user_api="blas").info()}


def test_overlapping_fits_leave_the_process_as_they_found_it():
    with threadpool_limits(2, "blas"):
        filters = list(warnings.filters)
        first, second = while_fitting(), while_fitting()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        while_the_second_runs = blas_threads()
        second.__exit__(None, None, None)
        assert (while_the_second_runs, blas_threads()) == ({1}, {2})
        assert warnings.filters == filters
