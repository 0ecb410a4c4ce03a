"""BLAS splits a long sum among its threads, which changes how it rounds."""

import pytest
from threadpoolctl import threadpool_limits

import regimes
from markets import as_prices, simulate
from regimes.threads import one_core

JOBS = {
    "fit": regimes.detect,
    "backtest": lambda prices: regimes.backtest(prices, refit_months=6),
    "check": lambda prices: regimes.check(prices, shuffles=19),
    "model": lambda prices: regimes.compare_models(
        prices, state_counts=(2,), models=["gaussian"], feature_sets=["price"]
    ),
}


@pytest.fixture(scope="module")
def prices():
    return as_prices(simulate(25_000, (0.0005, 0.003), freq="h"))


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_a_long_history_gives_the_same_record_on_one_core(job, prices):
    with one_core(), threadpool_limits(1):
        alone = job(prices).to_dict()
    assert job(prices).to_dict() == alone
