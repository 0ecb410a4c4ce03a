"""A portfolio's figures against plain pandas, and against its holdings' own."""

import json

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import regimes
from markets import as_prices, damaged, simulate
from portfolios import MIX, funds
from regimes.errors import InputError

FRAME, WEIGHTS = funds(), pd.Series(MIX)
RETURNS = FRAME.pct_change()


@pytest.fixture(scope="module")
def daily():
    return regimes.portfolio(FRAME, holdings=MIX, rebalance_months=0, cost_bp=0)


def after(result, state):
    calls = result.table.set_index("date")["state"].shift().reindex(FRAME.index)
    return RETURNS[calls == state]


def traded(frame, targets, rebalances, cost, interest=0.0):
    """Values from 1, by keeping the books one bar at a time."""
    held, cash, values = targets[0].copy(), 1 - targets[0].sum(), [1.0]
    for row in range(1, len(frame)):
        value, fee = held.sum() + cash, 0.0
        if rebalances(row) or (targets[row] != targets[row - 1]).any():
            fee = cost * np.abs(targets[row] * value - held).sum()
            held, cash = targets[row] * value, (1 - targets[row].sum()) * value
        held = held * frame.iloc[row].to_numpy() / frame.iloc[row - 1].to_numpy()
        cash *= (1 + interest) ** ((frame.index[row] - frame.index[row - 1]).days / 365.25)
        kept = 1 - fee / (held.sum() + cash)
        held, cash = held * kept, cash * kept
        values.append(held.sum() + cash)
    return pd.Series(values, frame.index)


def monthly(dates):
    return lambda row: row > 1 and dates[row - 1].month != dates[row - 2].month


def test_the_value_compounds_the_weighted_returns(daily):
    value = 100 * (1 + (RETURNS @ WEIGHTS).fillna(0)).cumprod()
    assert daily.table["price"].to_numpy() == pytest.approx(value[daily.table["date"]].to_numpy())
    assert list(daily.table) == list(regimes.backtest(FRAME["SHARES"]).table)


@pytest.mark.parametrize("months", [0, 1])
def test_drift_costs_shorts_and_cash_follow_the_books(months):
    mix = {"SHARES": 0.9, "BONDS": -0.3, "CREDIT": 0.2, "cash": 0.2}
    table = regimes.portfolio(
        FRAME, mix, rebalance_months=months, cash_yield=0.04, cost_bp=50
    ).table
    targets = np.tile([0.9, -0.3, 0.2], (len(FRAME), 1))
    value = traded(FRAME, targets, monthly(FRAME.index) if months else bool, 0.005, 0.04)
    assert table["price"].to_numpy() == pytest.approx(100 * value[table["date"]].to_numpy())


@pytest.mark.parametrize("state", range(3))
def test_each_regime_agrees_with_pandas(daily, state):
    returns, rows = after(daily, state), daily.by_regime.query(f"state == {state}")
    rows, whole = rows.set_index("symbol"), returns @ WEIGHTS
    beta = returns.apply(whole.cov) / whole.var()
    rest = {s: returns[s].corr(whole - WEIGHTS[s] * returns[s]) for s in returns}
    assert_frame_equal(daily.correlations[state], returns.corr())
    assert rows["volatility"].to_dict() == pytest.approx((returns.std() * 261**0.5).to_dict())
    assert rows["return"].to_dict() == pytest.approx((returns.mean() * 261).to_dict())
    assert rows["beta"].to_dict() == pytest.approx(beta.to_dict())
    assert rows["risk_share"].to_dict() == pytest.approx((beta * WEIGHTS).to_dict())
    assert rows["correlation_with_rest"].to_dict() == pytest.approx(rest)
    recent = returns[returns.index > FRAME.index[-1] - pd.DateOffset(years=3)]
    assert_frame_equal(daily.recent.correlations[state], recent.corr())


def test_the_latest_risk_shares_agree_with_pandas(daily):
    parts = WEIGHTS * (RETURNS[-125:].cov() @ WEIGHTS)
    assert daily.holdings["risk_share"].to_dict() == pytest.approx((parts / parts.sum()).to_dict())
    assert daily.holdings["var_99_part"].sum() == pytest.approx(daily.table["var_99"].iloc[-1])


def test_the_headline_names_only_what_stops_diversifying(daily):
    assert daily.headline.startswith("CREDIT stops diversifying in turbulence")
    assert "BONDS" not in daily.headline
    hedged = regimes.portfolio(FRAME, {"SHARES": 0.6, "BONDS": 0.4, "CREDIT": 0})
    assert hedged.headline.startswith("No holding clearly stops")


def test_a_hedge_that_has_lately_failed_is_named():
    frame = funds(3000)
    returns = np.log(frame).diff().fillna(0)
    returns.loc[frame.index[-780] :, "BONDS"] += 0.15 * returns["SHARES"]
    result = regimes.portfolio(np.exp(returns.cumsum()), {"SHARES": 0.6, "BONDS": 0.4})
    assert result.headline.startswith("BONDS has diversified less in the turbulence of the last 3")


def test_too_few_bars_get_no_interval_and_no_claim():
    result = regimes.portfolio(FRAME[:830], MIX)
    assert not result.by_regime["enough_bars"].any()
    assert result.by_regime["volatility_low"].isna().all()
    assert "too few" in result.headline
    assert "Too few bars" in result.summary()
    json.dumps(result.to_dict(), allow_nan=False)


def test_stress_holds_todays_weights_from_peak_to_trough(daily):
    value = (1 + (RETURNS @ WEIGHTS).fillna(0)).cumprod()
    trough = (value / value.cummax()).idxmin()
    peak = value[:trough].idxmax()
    episode = daily.stress[daily.stress["end"] == trough].set_index("symbol")
    parts = WEIGHTS * (FRAME.loc[trough] / FRAME.loc[peak] - 1)
    assert episode["part"].to_dict() == pytest.approx(parts.to_dict())
    assert episode["total"].iloc[0] == pytest.approx(parts.sum())
    rough = after(daily, 2) @ WEIGHTS
    worst = rough.nsmallest(round(0.05 * len(rough))).mean()
    assert daily.stress["total"].iloc[0] == pytest.approx(worst)


def test_weights_by_regime_follow_the_books():
    result = regimes.portfolio(FRAME, MIX, regime_weights={"turbulent": "bonds=80%,cash=20%"})
    table = result.table.set_index("date")
    frame, calls = FRAME.loc[table.index], result.walked.labels[:-2]
    targets = np.where(calls[:, None] == 2, [0, 0.8, 0], WEIGHTS.to_numpy())
    for name, wanted in (("regimes", targets), ("fixed_mix", np.tile(WEIGHTS, (len(frame), 1)))):
        value = traded(frame, wanted, monthly(frame.index), 0.001)
        assert result.rotation.equity[name].to_numpy() == pytest.approx(value.to_numpy())
    gap = result.rotation.sharpe_gaps["fixed_mix"]
    assert gap.low < gap.difference < gap.high


def test_by_default_the_rest_goes_to_the_hedge_or_else_to_cash(daily):
    assert daily.rotation.mixes["Turbulent"].tolist() == pytest.approx([0.1, 0.86, 0.04])
    unhedged = regimes.portfolio(FRAME, {"SHARES": 0.7, "CREDIT": 0.3})
    assert unhedged.rotation.mixes["Turbulent"].tolist() == pytest.approx([0.14, 0.06])


def test_a_regime_may_hold_what_the_mix_does_not():
    result = regimes.portfolio(FRAME, {"SHARES": 1}, regime_weights={2: {"BONDS": 1}})
    assert result.rotation.mixes.loc["BONDS"].tolist() == [0, 0, 1]
    with pytest.raises(InputError, match="no regime 'Bear'"):
        regimes.portfolio(FRAME, MIX, regime_weights={"Bear": MIX})


def test_one_holding_is_its_own_backtest():
    prices = as_prices(damaged(simulate(1300)))
    own = regimes.backtest(prices, splits="adjust", weights=(1, 1, 0))
    held = regimes.portfolio({"X": prices}, {"X": 1}, splits="adjust", weights=(1, 1, 0))
    assert_frame_equal(held.table, own.table)
    assert_frame_equal(held.risk, own.risk)
    assert held.current == own.walked.current
    for ours, theirs in (("regimes", "regimes"), ("fixed_mix", "buy_and_hold")):
        assert vars(held.strategies[ours]) == pytest.approx(vars(own.strategies[theirs]))


def test_regimes_from_a_holding_or_other_prices_are_that_markets():
    calls = regimes.backtest(FRAME["SHARES"]).table.set_index("date")["state"]
    for holdings, market in ((MIX, "shares"), ({"BONDS": 0.5, "CREDIT": 0.5}, FRAME["SHARES"])):
        table = regimes.portfolio(FRAME, holdings, regimes_from=market).table
        assert table["state"].tolist() == calls[table["date"]].tolist()


@pytest.mark.parametrize("options", [{}, {"regimes_from": "SHARES", "rebalance_months": 3}])
def test_later_prices_change_no_earlier_row(options):
    frame = FRAME.copy()
    frame.iloc[::37, 1] = np.nan
    whole = regimes.portfolio(frame, MIX, **options)
    for rows in (1000, 1303):
        cut = regimes.portfolio(frame[:rows], MIX, **options)
        assert_frame_equal(cut.table, whole.table[: len(cut.table)])
        assert_frame_equal(cut.rotation.table, whole.rotation.table[: len(cut.table)])


def test_the_result_presents_itself(daily):
    assert len(repr(daily)) < 80
    assert daily.headline in daily.summary()
    assert daily.plot().data
    assert len(daily.plot_correlations().data) == 3
    assert len(daily.plot_strategies().data) == 2 * len(daily.strategies)
    record = json.loads(json.dumps(daily.to_dict(), allow_nan=False))
    assert record["correlations"]["2"]["SHARES"]["BONDS"] == daily.correlations[2].iloc[1, 0]
    with pytest.raises(TypeError, match="rebalance_months"):
        regimes.portfolio(FRAME, MIX, rebalance=1)


def test_the_value_at_risk_of_real_funds_holds(shared_data):
    files = [shared_data / f"markets/{name}.csv.gz" for name in ("SPY", "IEF")]
    table = regimes.portfolio(files, "SPY=0.6,IEF=0.4").table
    assert 0.006 < (-table["return"] > table["var_99"].shift()).mean() < 0.015
