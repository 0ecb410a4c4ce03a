"""The risk figures as users get them, on sound histories and on awkward ones."""

import numpy as np
import pandas as pd
import pytest

import regimes
from markets import as_prices, damaged, simulate, with_split
from regimes.words import risk_record as judged

QUICK = {"train_years": 1.5, "refit_months": 120}
COLUMNS = ["volatility_forecast", "var_95", "var_99", "es_99", "var_95_20"]


@pytest.fixture(scope="module")
def sp500():
    prices = regimes.sample_prices()
    known = prices.evidence
    bars = {"Open": known.open, "High": known.high, "Low": known.low}
    return prices.frame.rename(columns={"price": "Close"}).assign(**bars)


def risk(table, **options):
    return regimes.detect(regimes.read_prices(table), 2, "daily", **options).risk


def test_every_figure_agrees_with_the_others(sp500):
    found, walked = regimes.detect(sp500), regimes.backtest(sp500, **QUICK)
    table = found.risk.set_index(["level", "bars"])
    assert (table["expected_shortfall"] > table["value_at_risk"]).all()
    limits = table["value_at_risk"].unstack()
    assert (np.diff(limits, axis=0) > 0).all()
    assert (np.diff(limits, axis=1) > 0).all()
    edges = 1 - found.fan.loc[[1, 5, 20], [0.05, 0.01]].T / sp500["Close"].iloc[-1]
    np.testing.assert_allclose(edges, limits)
    assert (np.diff(found.fan[1:], axis=1) > 0).all()

    one, month = table.loc[0.99, 1], table.loc[0.95, 20]
    expected = [month.volatility, limits.loc[0.95, 1], *one.iloc[:2], month.value_at_risk]
    np.testing.assert_allclose(walked.table[COLUMNS].iloc[-1], expected, rtol=1e-6)
    scanned = regimes.scan([regimes.read_prices(sp500)]).table
    np.testing.assert_allclose(scanned[COLUMNS[:4]].iloc[0], expected[:4])
    assert found.to_dict()["risk"] == found.risk.to_dict("records")


def test_the_limit_follows_the_storm(sp500):
    table = regimes.backtest(sp500, **QUICK).table.set_index("date")
    assert table.loc["2008-10-15", "var_99"] > 0.1
    assert table.loc["2017-10-02", "var_99"] < 0.015


def test_no_row_uses_a_later_one(sp500):
    table = sp500[:900].copy()
    table[["Close", "volume"]] = damaged(table[["Close", "volume"]])
    table.iloc[700, [0, 2, 3, 4]] *= 0.3  # a whole bar is wrong, which shows a day later
    whole = regimes.backtest(table, **QUICK).table[COLUMNS]
    for rows in (431, 432, 521, 701, 702, 850):
        cut = regimes.backtest(table[:rows], **QUICK).table[COLUMNS]
        pd.testing.assert_frame_equal(cut, whole[: len(cut)], atol=2e-10, rtol=0)


def test_a_wild_day_that_closes_flat_raises_the_risk(sp500):
    calm = sp500[:"2017-10-02"]
    wild = calm.copy()
    wild.loc["2017-10-02", "Low"] *= 0.97
    assert (risk(wild)["value_at_risk"] > 1.2 * risk(calm)["value_at_risk"]).all()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda t: {"High": t.Close, "Low": t.Close},
        lambda t: {"High": 0.0, "Low": 0.0},
        lambda t: {"High": t.Low, "Low": t.High},
        lambda t: {"High": t.High * 100, "Low": t.Low * 100},
        lambda t: {"Low": t.Low / 100},
        lambda t: {"High": t.High.max(), "Low": t.Low.min()},
        lambda t: {
            "High": t[["Open", "Close"]].max(axis=1),
            "Low": t[["Open", "Close"]].min(axis=1),
        },
    ],
)
def test_unsound_highs_and_lows_give_the_figures_of_closes_and_say_so(sp500, spoil):
    table = sp500[-600:]
    found = regimes.detect(table.assign(**spoil(table)), 2, "daily")
    np.testing.assert_allclose(found.risk, risk(table[["Close"]]), rtol=0.01)
    assert "stale or impossible" in found.summary()


def test_one_mistyped_low_or_missing_opens_change_little(sp500):
    typo = sp500.copy()
    typo.loc["2018-12-28", "Low"] /= 10
    for table in (typo, sp500.drop(columns="Open"), sp500.assign(Open=sp500["Close"])):
        np.testing.assert_allclose(risk(table), risk(sp500), rtol=0.1)


def test_dividends_splits_and_bad_ticks_are_no_risk(sp500):
    adjusted = sp500.assign(**{"Adj Close": sp500["Close"] / 3})
    np.testing.assert_allclose(risk(adjusted), risk(sp500), rtol=1e-6)
    split = sp500.copy()
    split.iloc[-5:, [0, 2, 3, 4]] /= 4
    np.testing.assert_allclose(risk(split, splits="adjust"), risk(sp500), rtol=1e-6)
    tick = sp500[:"2017-10-02"].copy()
    tick.iloc[-8, 0] *= 0.3
    np.testing.assert_allclose(risk(tick), risk(sp500[:"2017-10-02"]), rtol=0.05)


def test_a_short_history_and_an_open_jump_are_named():
    summary = regimes.detect(as_prices(with_split(simulate(130), 128)), 2).summary()
    assert "With only 130 days" in summary
    assert "takes the jump on 2001-06-28 as real" in summary


def test_weekly_bars_get_weekly_limits(sp500):
    ways = {"Open": "first", "High": "max", "Low": "min", "Close": "last"}
    result = regimes.backtest(sp500.resample("W-FRI").agg(ways), **QUICK)
    np.testing.assert_allclose(result.record.breaches["rate"], [0.05, 0.01], atol=0.011)
    assert " weeks " in judged.verdict(result.risk_record)


def test_the_last_bar_of_a_session_carries_the_night_s_risk():
    days = pd.bdate_range("2020-01-06", periods=600)
    dates = days.repeat(7) + pd.to_timedelta(np.tile(np.arange(10, 17), 600), "h")
    sizes = np.where(dates.hour == 10, 0.008, 0.002)
    price = 100 * np.exp((sizes * np.random.default_rng(0).standard_normal(4200)).cumsum())
    result = regimes.backtest(pd.Series(price, dates), train_years=0.2, refit_months=120)
    table = result.table.set_index("date")["var_95"]
    closing = table.index.hour == 16
    assert table[closing].median() == pytest.approx(1.645 * 0.008, rel=0.15)
    assert table[~closing].median() == pytest.approx(1.645 * 0.002, rel=0.15)


def test_the_record_counts_what_the_table_shows(sp500):
    result = regimes.backtest(sp500, **QUICK)
    table, record = result.table.set_index("date"), result.risk_record
    loss, limits = -table["return"][1:], table.shift()[1:]
    breached = loss > limits["var_99"]
    row = record.breaches.iloc[-1]
    assert (row["breaches"], row["bars"]) == (breached.sum(), len(loss))
    assert row["loss_over_shortfall"] == pytest.approx((loss / limits["es_99"])[breached].mean())
    assert record.traffic_light.breaches == breached[-250:].sum()
    month = -table["price"].pct_change(20).shift(-20)
    assert record.breach_rate_20 == pytest.approx((month > table["var_95_20"])[:-20].mean())
    marked = result.plot_breaches().data[-1].x
    assert list(marked) == list(loss.index[breached].strftime("%Y-%m-%d"))


def test_verdicts_follow_the_result():
    def judge(frame, **options):
        record = regimes.backtest(as_prices(frame), splits="keep", **QUICK, **options).risk_record
        return judged.passed(record), judged.verdict(record), judged.traffic_light_sentence(record)

    frame = simulate(2000, [0.01])
    passed, verdict, _ = judge(frame)
    assert passed
    assert "passes" in verdict

    passed, verdict, light = judge(frame, score_from=frame.index[-40].date())
    assert passed is None
    assert "too few days" in verdict
    assert "needs 250 days" in light

    falls = np.zeros(2000)
    falls[1760::20] = -0.04 * 1.3 ** np.arange(12)
    frame["price"] *= np.exp(falls.cumsum())
    passed, verdict, light = judge(frame, score_from=frame.index[-300].date())
    assert passed is False
    assert "too low" in verdict
    assert "light: red" in light


def test_the_dax_s_limits_hold(shared_data):
    record = regimes.backtest(shared_data / "histories/dax.csv", **QUICK).risk_record
    row = record.breaches.iloc[-1]
    assert 0.007 < row["rate"] < 0.013
    assert row["storm_rate"] < 0.015
    assert record.volatility_losses["forecast"] < 0.9 * record.volatility_losses["exponential"]
