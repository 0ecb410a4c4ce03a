"""Another market's calls, on a series' own dates."""

import numpy as np
import pandas as pd
import pytest

from markets import as_prices, kinds, simulate, with_split
from regimes.errors import ChoiceNeeded, InputError
from regimes.market.fit.borrowing import borrow, walk_borrowed
from regimes.market.fit.walk_forward import Schedule, walk
from regimes.market.settings import Settings
from regimes.market.trading.backtest import Backtest
from regimes.market.trading.strategies import Trading
from regimes.market.validation.by_call import by_call
from regimes.market.validation.reality import check_borrowed

SETTINGS, SCHEDULE = Settings(states=2), Schedule(train_years=1, refit_months=12)
MARKET = simulate(1200)


@pytest.fixture(scope="module")
def market():
    return walk(as_prices(MARKET), SETTINGS, SCHEDULE)


def follower(same_day, next_day, seed=1):
    moves = np.log(MARKET["price"]).diff().fillna(0)
    own = np.random.default_rng(seed).normal(0, 0.006, len(moves))
    price = 50 * np.exp((same_day * moves + next_day * moves.shift(fill_value=0) + own).cumsum())
    return MARKET.assign(price=price)


def dates_called(borrowed):
    return borrowed.market.dates[borrowed.carried.rows]


def test_a_market_in_its_own_regimes_has_its_own_backtest(market):
    borrowed = borrow(as_prices(MARKET), market, SETTINGS)
    ours, theirs = (Backtest(walked, Trading()) for walked in (borrowed, market))
    pd.testing.assert_frame_equal(ours.table, theirs.table)
    assert ours.strategies["regimes"] == theirs.strategies["regimes"]


def test_a_series_that_closes_with_the_market_has_that_days_call(market):
    borrowed = borrow(as_prices(follower(1, 0)), market, SETTINGS)
    assert (dates_called(borrowed) == borrowed.dates).all()


def test_a_series_that_closes_first_has_the_call_of_the_day_before(market):
    borrowed = borrow(as_prices(follower(0.2, 0.6)[600:]), market, SETTINGS)
    assert (dates_called(borrowed) == borrowed.dates - pd.offsets.BDay()).all()


@pytest.mark.parametrize("lag", [0, 2])
def test_a_given_lag_replaces_the_judgement(market, lag):
    borrowed = borrow(as_prices(follower(0.2, 0.6)), market, SETTINGS, lag)
    assert (dates_called(borrowed) == borrowed.dates - pd.offsets.BDay(lag)).all()


def test_a_monthly_series_has_the_latest_daily_call(market):
    monthly = follower(1, 0).resample("ME").last()[:-1]
    borrowed = borrow(as_prices(monthly), market, SETTINGS)
    age = (borrowed.dates - dates_called(borrowed)).days
    assert age.min() >= 0
    assert age.max() <= 3


def test_a_week_dated_by_its_monday_is_not_used_until_it_ends():
    weekly = walk(as_prices(simulate(300, freq="W-MON")), SETTINGS, SCHEDULE)
    borrowed = borrow(as_prices(simulate(1400, seed=3)), weekly, SETTINGS)
    assert (borrowed.dates - dates_called(borrowed)).days.min() == 7


def test_later_rows_change_no_earlier_call(market):
    fund = follower(0.5, 0.1)
    whole = borrow(as_prices(fund), market, SETTINGS)
    cut = borrow(as_prices(fund[:700]), walk(as_prices(MARKET[:700]), SETTINGS, SCHEDULE), SETTINGS)
    assert (whole.filtered[:, : len(cut.dates)] == cut.filtered).all()


def test_rows_long_after_the_market_ends_get_no_call(market):
    borrowed = borrow(as_prices(simulate(1400, seed=2)), market, SETTINGS)
    assert (borrowed.dates[-1] - market.dates[-1]).days <= 12
    assert "market_ends" in kinds(borrowed.notices)


def test_histories_that_barely_overlap_are_refused(market):
    with pytest.raises(InputError, match="They share 0 bars"):
        borrow(as_prices(MARKET[:200]), market, SETTINGS)


def test_the_figures_are_those_of_the_bar_after_each_call(market):
    fund = follower(0.5, 0)
    borrowed = borrow(as_prices(fund), market, SETTINGS)
    moves = np.log(pd.DataFrame({"y": fund["price"], "x": MARKET["price"]})).diff().shift(-1)
    after = moves.loc[borrowed.dates][borrowed.labels == 1].dropna()
    row = by_call(borrowed).iloc[1]
    assert row["bars"] == len(after)
    assert row["return"] == pytest.approx(np.expm1(252 * after["y"].mean()))
    assert row["volatility"] == pytest.approx(after["y"].std(ddof=0) * 252**0.5)
    assert row["worst_loss"] == pytest.approx(-np.expm1(after["y"].min()))
    assert row["beta"] == pytest.approx(after["y"].cov(after["x"]) / after["x"].var())
    assert row["beta_low"] < 0.5 < row["beta_high"]


def test_beta_counts_the_move_that_arrives_a_day_late(market):
    betas = by_call(borrow(as_prices(follower(0.2, 0.6)), market, SETTINGS))["beta"]
    assert betas.tolist() == pytest.approx([0.8, 0.8], abs=0.12)


@pytest.mark.parametrize("dated", ["ME", "MS"])
def test_a_monthly_beta_is_right_however_the_months_are_dated(market, dated):
    monthly = MARKET.assign(price=MARKET["price"] ** 0.5).resample(dated).last()[:-1]
    betas = by_call(borrow(as_prices(monthly), market, SETTINGS))["beta"]
    assert betas.tolist() == pytest.approx([0.5, 0.5])


def test_the_check_passes_a_follower_and_not_an_unrelated_market(market):
    def passed(frame):
        return check_borrowed(borrow(as_prices(frame), market, SETTINGS)).passed

    assert passed(follower(1, 0))
    assert sum(passed(simulate(1200, seed=seed)) for seed in range(1, 21)) <= 3


@pytest.mark.parametrize(("by_start", "by_end"), [("MS", "ME"), ("W-MON", "W-SUN")])
def test_bars_dated_by_their_first_day_get_the_calls_of_their_close(market, by_start, by_end):
    daily = follower(1, 0)[["price", "volume"]]
    starts = daily.resample(by_start, closed="left", label="left").last()
    early, late = (
        borrow(as_prices(bars), market, SETTINGS)
        for bars in (starts, daily.resample(by_end).last())
    )
    assert "shifted_dates" in kinds(early.notices)
    np.testing.assert_array_equal(early.filtered[:, : len(late.dates)], late.filtered)
    on_the_first = as_prices(daily.resample(by_start, closed="left", label="left").first())
    assert "shifted_dates" not in kinds(borrow(on_the_first, market, SETTINGS).notices)


def test_a_split_in_the_other_market_is_asked_about(market):
    fund, split = as_prices(follower(1, 0)), as_prices(with_split(MARKET, 800))
    with pytest.raises(ChoiceNeeded, match="its regimes depend on which"):
        walk_borrowed(fund, split, SETTINGS, SCHEDULE)
    adjusted = walk_borrowed(fund, split, Settings(states=2, splits="adjust"), SCHEDULE)
    assert (adjusted.labels == borrow(fund, market, SETTINGS).labels).mean() > 0.99
