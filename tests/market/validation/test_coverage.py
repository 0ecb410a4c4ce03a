"""Worked values are from the examples in MathWorks' documentation of `varbacktest`."""

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression

from regimes.market.validation import coverage


@pytest.fixture
def worked():
    """57 breaches in 1,043 days, four of them on the day after another."""
    breached = np.zeros(1043, bool)
    breached[10:540:10] = breached[[11, 21, 31, 41]] = True
    return breached


def test_coverage_and_independence_match_the_worked_example(worked):
    assert coverage.coverage_p(worked, 0.05) == pytest.approx(0.49694, abs=1e-5)
    assert coverage.independence_p(worked) == pytest.approx(0.61104, abs=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_the_tests_match_general_implementations(seed):
    random = np.random.default_rng(seed)
    limits = random.uniform(1, 3, 800)
    breached = random.standard_normal(800) > limits
    counts = [breached.sum(), (~breached).sum()]
    g_test = stats.power_divergence(counts, [40, 760], lambda_="log-likelihood")
    assert coverage.coverage_p(breached, 0.05) == pytest.approx(g_test.pvalue)

    pairs = stats.contingency.crosstab(breached[:-1], breached[1:]).count
    g_test = stats.chi2_contingency(pairs, correction=False, lambda_="log-likelihood")
    assert coverage.independence_p(breached) == pytest.approx(g_test.pvalue)

    X = [[limits[t], *breached[t - 4 : t]] for t in range(4, 800)]
    foretold = LinearRegression().fit(X, breached[4:] - 0.05).predict(X)
    expected = stats.chi2.sf((foretold**2).sum() / (0.05 * 0.95), 6)
    assert coverage.dynamic_quantile_p(breached, limits, 0.05) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("count", "zone"), [(0, "green"), (4, "green"), (5, "yellow"), (9, "yellow"), (10, "red")]
)
def test_the_traffic_light_counts_the_last_250_bars(count, zone):
    light = coverage.traffic_light(np.append(np.ones(30, bool), np.arange(250) < count))
    assert (light.zone, light.breaches) == (zone, count)
    assert light.cumulative == pytest.approx(stats.binom.cdf(count, 250, 0.01))


def test_no_breaches_and_no_bars():
    quiet = np.zeros(249, bool)
    assert coverage.coverage_p(quiet, 0.01) == pytest.approx(stats.chi2.sf(-498 * np.log(0.99), 1))
    assert coverage.independence_p(quiet) == 1
    assert coverage.traffic_light(quiet) is None
    assert np.isnan(
        [coverage.coverage_p(quiet[:0], 0.01), coverage.independence_p(quiet[:0])]
    ).all()
