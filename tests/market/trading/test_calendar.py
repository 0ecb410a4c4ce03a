"""Annual figures follow the dates."""

import numpy as np
import pandas as pd
import pytest

import regimes
from markets import as_prices, kinds, simulate
from regimes.market.fit.description import regime_table
from regimes.words.backtest import terms
from regimes.words.data import what_was_read

QUICK = {"train_years": 1.5, "refit_months": 12}


def halted(frame):
    frame = frame.copy()
    frame.iloc[900:1400] = frame.iloc[899].to_numpy()
    return frame


UNEVEN = {
    "turns weekly": lambda frame: pd.concat([frame[:1000], frame[1000::5]]),
    "hole": lambda frame: pd.concat([frame[:900], frame[1400:]]),
    "halt": halted,
}


@pytest.mark.parametrize("change", UNEVEN)
def test_growth_and_cash_are_counted_by_the_dates(change):
    prices = as_prices(UNEVEN[change](simulate(2000)))
    result = regimes.backtest(prices, **QUICK, weights=(0, 0, 0), cash_yield=0.03, splits="keep")
    price = result.table.set_index("date")["price"]
    years = (price.index[-1] - price.index[0]).days / 365.25
    held = result.strategies["buy_and_hold"]
    assert held.cagr == pytest.approx((price.iloc[-1] / price.iloc[0]) ** (1 / years) - 1)
    per_year = (len(price) - 1) / years
    assert held.volatility == pytest.approx(price.pct_change().std() * per_year**0.5, rel=0.01)
    assert result.strategies["regimes"].cagr == pytest.approx(0.03)
    assert f"a year of {per_year:.0f} days" in terms(result)


@pytest.mark.parametrize("daily_rows", [300, 2500])
def test_bars_that_turn_weekly_are_noticed_and_are_no_regime(daily_rows):
    frame = simulate(5000, volatilities=(0.01, 0.01))
    prices = as_prices(pd.concat([frame[:daily_rows], frame[daily_rows::5]]))
    found = regimes.detect(prices, features="daily", states=2)
    assert "mixed_spacing" in kinds(found.notices)
    returns = found.study.returns * prices.spacing.bars_per_year**0.5
    for part in np.split(returns, [daily_rows]):
        assert part.std() == pytest.approx(0.01 * 261**0.5, rel=0.15)


@pytest.mark.parametrize("rows", [1542, 30_000])
def test_a_market_that_never_closes_has_every_minute_of_the_year(rows):
    prices = as_prices(simulate(rows, freq="min"))
    assert prices.spacing.bars_per_year == 525_600
    assert "525,600 bars a year" in what_was_read(prices)
    result = regimes.backtest(prices)
    assert result.ledger.bars_per_year == result.walked.study.spacing.bars_per_year == 525_600


def test_a_regime_s_return_is_what_a_year_of_it_compounds_to():
    prices = regimes.sample_prices("AMD")
    found = regimes.detect(prices)
    growth = (prices.frame["price"].pct_change() + 1)[found.dates].groupby(found.labels)
    np.testing.assert_allclose(
        regime_table(found)["return"], growth.prod() ** (252 / growth.size()) - 1
    )


@pytest.fixture(scope="module")
def five_minutes():
    """Constant volatility, and nights that move the price eight times as much as a bar."""
    days = pd.bdate_range("2024-01-01", periods=120).to_numpy()
    times = pd.timedelta_range("09:35:00", periods=78, freq="5min").to_numpy()
    opening = np.tile(np.arange(78) == 0, len(days))
    moves = np.random.default_rng(0).normal(0, 0.001, len(opening)) * np.where(opening, 8, 1)
    dates = pd.DatetimeIndex((days[:, None] + times).ravel())
    return pd.DataFrame({"price": 100 * np.exp(moves.cumsum()), "volume": np.nan}, dates)


@pytest.mark.parametrize("features", ["daily", "price"])
def test_nights_are_no_regime_but_count_as_risk(five_minutes, features):
    found = regimes.detect(as_prices(five_minutes), features=features)
    early = found.dates.strftime("%H:%M") == "09:35"
    turbulent = found.labels == 2
    assert turbulent[early].mean() < turbulent.mean() + 0.1
    returns = np.log(five_minutes["price"]).diff()
    assert found.study.returns.std() == pytest.approx(returns.std(), rel=0.1)


def test_a_crash_overnight_is_still_turbulent(five_minutes):
    frame = five_minutes[: 78 * 100 + 1].copy()
    frame.iloc[-1, 0] *= 0.9
    assert regimes.detect(as_prices(frame)).current.state == 2
