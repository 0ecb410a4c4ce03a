"""Figures against values worked out by other means."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

import regimes
from markets import as_prices, simulate
from regimes.market.trading.ledger import Ledger
from regimes.market.trading.strategies import Trading, positions
from regimes.market.validation.resampling import interval, resampled_sums
from regimes.market.validation.track_record import revisions


@pytest.fixture(scope="module")
def walked():
    return regimes.backtest(regimes.sample_prices(), refit_months=60).walked


def test_the_average_rule_holds_above_the_200_bar_mean(walked):
    price = walked.study.prices.frame["price"]
    expected = (price > price.rolling(200).mean()).shift(2)[walked.dates]
    np.testing.assert_array_equal(positions(walked, Trading())["moving_average"][2:], expected[2:])


def test_the_volatility_target_is_usual_over_recent_volatility(walked):
    squares = np.log(walked.study.prices.frame["price"]).diff() ** 2
    ratio = (squares.expanding().mean() / squares.ewm(alpha=0.06).mean()) ** 0.5
    expected = ratio.clip(upper=1).shift(2)[walked.dates]
    np.testing.assert_allclose(positions(walked, Trading())["volatility_target"][2:], expected[2:])


def test_the_ledger_counts_several_assets_and_cash():
    ledger = Ledger(
        pd.to_datetime(["2020-01-01", "2020-12-31 06:00"], format="ISO8601"), 1, 100, 0.04
    )
    net = ledger.net_returns(np.array([[0.6, 0.4], [0.5, 0.25]]), np.array([[0.1, -0.2]]))
    assert net == pytest.approx([0.05 - 0.05 + 0.25 * 0.04 - 0.01 * 0.25])


def test_lateness_is_the_median_wait_in_episodes_that_were_caught(walked):
    def certain(spans):
        labels = np.zeros(len(walked.labels), int)
        for first, stop in spans:
            labels[first:stop] = 2
        return replace(walked, filtered=np.eye(3)[labels].T)

    hindsight = certain([(10, 30), (100, 120), (200, 210), (300, 303), (400, 440)])
    record = revisions(certain([(12, 30), (109, 125), (403, 440)]), hindsight)
    assert (record.episodes, record.missed, record.median_bars_late) == (4, 1, 3)
    assert record.share_revised == pytest.approx((2 + 14 + 10 + 3 + 3) / len(walked.labels))


def test_what_regimes_add_is_a_wald_test_with_errors_clustered_by_block():
    prices = as_prices(simulate(1500, stay=0.95))
    checked = regimes.check(prices, shuffles=19, states=2, features="daily")
    returns = pd.Series(checked.study.returns)
    predictors = pd.DataFrame(
        {
            "recent": checked.study.bars.real.fading_variance(np.log(0.5) / np.log(0.94))[1:]
            ** 0.5,
            "turbulent": regimes.detect(prices, 2, "daily").filtered[1],
            "one": 1.0,
        }
    )[:-1]
    slopes = np.linalg.lstsq(predictors, returns.abs()[1:])[0]
    errors = returns.abs()[1:].to_numpy() - predictors @ slopes
    sums = predictors.mul(errors, axis=0).groupby(predictors.index // 12).sum()
    bread = np.linalg.inv(predictors.T @ predictors)
    score = slopes[1] / np.sqrt((bread @ (sums.T @ sums).to_numpy() @ bread)[1, 1])
    assert stats.norm.isf(checked.added_p_value / 2) == pytest.approx(abs(score), rel=0.01)


def test_bootstrap_intervals_cover_the_mean_of_dependent_rows():
    noise = np.random.default_rng(0).standard_normal((400, 3000))
    low, high = interval(resampled_sums(signal.lfilter([1], [1, -0.7], noise), 60))
    assert 0.91 <= np.mean((low < 0) & (high > 0)) <= 0.98
