"""A real move counts in full, and a split or an error not at all."""

import numpy as np
import pandas as pd
import pytest

import regimes
from markets import as_prices, kinds, simulate, with_split
from regimes.market.settings import FEATURE_SETS, MODELS
from regimes.words.regimes import confidence, explanation

QUICK = {"train_years": 1.5, "refit_months": 12}


@pytest.fixture(scope="module")
def sp500():
    return regimes.sample_prices().frame


def ending_in(frame, fall, volume=1, name="Adj Close"):
    table = frame.rename(columns={"price": name})
    table.iloc[-1] *= [1 - fall, volume]
    return regimes.read_prices(table)


def held(prices, **options):
    return regimes.backtest(prices, **QUICK, **options).strategies["buy_and_hold"]


@pytest.mark.parametrize("fall", [0.2, 0.3, 0.5, 0.67, 0.9])
def test_a_crash_on_the_last_bar_is_turbulent_and_counts_in_full(sp500, fall):
    calm = sp500[:"2017-10-02"]
    prices = ending_in(calm, fall, volume=12)
    found = regimes.detect(prices)
    assert not kinds(found.notices) & {"possible_split", "bad_tick"}
    assert (found.current.state, found.current.open_jump) == (2, None)
    assert found.risk["volatility"].min() > 2 * fall
    price = prices.frame["price"]
    assert found.table["return_5"].iloc[-1] == pytest.approx(np.log(price).diff(5).iloc[-1])
    assert held(prices).max_drawdown >= fall - 0.01


@pytest.mark.parametrize("features", FEATURE_SETS)
@pytest.mark.parametrize("model", MODELS)
def test_a_crash_is_turbulent_and_no_state_of_its_own(sp500, model, features):
    frame = sp500.copy()
    frame.iloc[3700:, 0] *= 0.3
    frame.iloc[3700, 1] *= 12
    states = regimes.detect(as_prices(frame), 3, features, model).table.set_index("date")["state"]
    assert states[frame.index[3700]] == 2
    assert (states["2008-09":"2009-03"] == 2).sum() >= 10


@pytest.mark.parametrize("fall", [0.5, 0.9])
def test_an_open_jump_gives_the_riskier_reading_and_says_so(sp500, fall):
    prices = ending_in(sp500[:"2017-10-02"], fall, name="Close")
    found = regimes.detect(prices)
    assert (found.current.state, found.current.open_jump) == (2, "2017-10-02")
    assert "if the jump is real" in confidence(found)
    assert "2017-10-02 as a real move" in explanation(found)
    with pytest.raises(regimes.ChoiceNeeded, match="2017-10-02=keep"):
        held(prices)
    assert held(prices, splits="keep").max_drawdown >= fall - 0.01
    kept, adjusted = (regimes.detect(prices, splits=s).current for s in ("keep", "adjust"))
    assert (kept.state, kept.open_jump, adjusted.state) == (2, None, 0)


def test_a_fall_and_its_rebound_count_and_a_bad_tick_does_not():
    frame = simulate(900)
    rebound, tick = frame.copy(), frame.copy()
    rebound.iloc[700, 0] *= 0.5
    rebound.iloc[701:, 0] *= 0.9
    tick.iloc[700, 0] *= 0.3
    assert held(as_prices(rebound)).max_drawdown >= 0.5
    assert held(as_prices(tick)).max_drawdown == pytest.approx(held(as_prices(frame)).max_drawdown)
    overruled = {frame.index[700]: "keep"}
    assert held(as_prices(tick), splits=overruled).max_drawdown >= 0.7


@pytest.mark.parametrize("ratio", [1.25, 1.5, 7, 1 / 75])
def test_an_adjusted_split_leaves_the_labels_and_the_last_price(sp500, ratio):
    split = with_split(sp500, 3500, ratio)
    clean, table = (regimes.detect(as_prices(f), splits="adjust").table for f in (sp500, split))
    assert (clean["state"] == table["state"]).mean() >= 0.98
    np.testing.assert_allclose(table["price"], clean["price"] / ratio)


@pytest.mark.parametrize("splits", [None, "adjust"])
def test_a_backtest_s_rows_hold_the_prices_that_traded(splits):
    frame = simulate(900)
    split = with_split(frame, 700)
    table = regimes.backtest(as_prices(split), splits=splits, **QUICK).table.set_index("date")
    np.testing.assert_array_equal(table["price"], split["price"][table.index])
    returns = (frame if splits else split)["price"].pct_change()
    np.testing.assert_allclose(table["return"], returns[table.index], atol=1e-10)


def test_the_gulf_war_fall_in_oil_is_quoted_in_full(shared_data):
    prices = regimes.read_prices(shared_data / "exports/fred-dot-missing_WTI.csv")
    found = regimes.detect(prices, end="1991-01-17")
    assert np.expm1(found.table["return_5"].iloc[-1]) == pytest.approx(-0.220, abs=5e-4)
    assert "5-day return (-22.0%)" in explanation(found)
    assert found.current.state == 2


def test_a_history_s_doubling_stays_in_its_download(shared_data):
    prices = regimes.read_prices(shared_data / "histories/shanghai.csv")
    table = regimes.backtest(prices, refit_months=120).table.set_index("date")
    pd.testing.assert_series_equal(table["price"], prices.frame["price"][table.index])


def test_a_stated_loss_counts_though_the_next_return_undoes_it():
    returns = simulate(900)["price"].pct_change().rename("r")[1:]
    returns.iloc[700:702] = [-0.4, 0.66]
    prices = regimes.read_prices(returns.to_frame(), returns="fraction")
    assert "bad_tick" not in kinds(prices.notices)
    assert held(prices).max_drawdown >= 0.4
