import numpy as np
import pandas as pd
import pytest

import regimes
from markets import as_prices, damaged, kinds, simulate, with_split
from regimes.market.settings import FEATURE_SETS, MODELS
from regimes.market.validation.track_record import revisions, what_followed
from regimes.words.backtest import terms

QUICK = {"train_years": 1.5, "refit_months": 2}


@pytest.fixture(scope="module")
def result():
    return regimes.backtest(regimes.sample_prices(), refit_months=6)


def table_of(frame, **options):
    return regimes.backtest(as_prices(frame), **QUICK | options).table


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("features", FEATURE_SETS)
def test_no_row_depends_on_a_later_one(features, model):
    random = np.random.default_rng([len(features), len(model)])
    frame = damaged(simulate(760, seed=random.integers(100)))
    options = {
        "features": features,
        "model": model,
        "splits": [None, "adjust", "keep"][random.integers(3)],
        "rolling": bool(random.integers(2)),
    }
    whole = table_of(frame, **options)
    # On a bad tick, on the split, inside the halt, at the change of unit, and anywhere.
    for cut in (431, 521, 603, 661, random.integers(400, 760)):
        earlier = whole[whole["date"] < frame.index[cut]]
        changed = frame.copy()
        changed.iloc[cut:, :2] *= random.lognormal(0, 1, (len(frame) - cut, 2))
        for other in (frame[:cut], changed):
            table = table_of(other, **options)
            pd.testing.assert_frame_equal(
                table[table["date"] < frame.index[cut]], earlier, check_exact=True
            )


def test_choices_about_the_file_come_from_the_first_window():
    frame = simulate(1200)
    later = frame.copy()
    later.iloc[500:, 1] = np.nan
    later.index = frame.index[:500].append(pd.date_range(frame.index[500], periods=700, freq="D"))
    pd.testing.assert_frame_equal(table_of(later)[:100], table_of(frame)[:100], check_exact=True)


def test_figures_equal_a_recomputation_from_the_table(result):
    table = result.table
    trades = table["position"].diff().abs()
    net = (table["position"] * table["price"].pct_change() - 0.001 * trades).dropna()
    equity = (1 + net).cumprod()
    years = (table["date"].iloc[-1] - table["date"].iloc[0]).days / 365.25
    figures = result.strategies["regimes"]
    assert figures.cagr == pytest.approx(equity.iloc[-1] ** (1 / years) - 1)
    assert figures.sharpe == pytest.approx(net.mean() / net.std() * 252**0.5)
    assert figures.max_drawdown == pytest.approx((1 - equity / equity.cummax().clip(1)).max())
    assert figures.switches_per_year == pytest.approx((trades > 0).sum() / years)
    growth = table["price"].iloc[-1] / table["price"].iloc[0]
    assert result.strategies["buy_and_hold"].cagr == pytest.approx(growth ** (1 / years) - 1)
    assert (1 + result.by_year["regimes"]).prod() == pytest.approx(equity.iloc[-1])


@pytest.mark.parametrize("delay", [0, 1, 3])
def test_the_position_follows_an_earlier_call(delay):
    weights = (1.0, 0.5, -0.5)
    table = table_of(simulate(), delay=delay, weights=weights)
    expected = table["state"].map(dict(enumerate(weights))).shift(1 + delay)
    assert (table["position"] == expected)[1 + delay :].all()


def test_confirmation_damps_switching_and_cash_earns(result):
    def figures(**options):
        return type(result)(result.walked, type(result.trading)(**options)).strategies["regimes"]

    assert figures(confirm=0.95).switches_per_year < figures().switches_per_year
    assert figures(weights=(0, 0, 0), cash_yield=0.03).cagr == pytest.approx(0.03)


def test_scoring_later_keeps_the_same_calls():
    whole, later = table_of(simulate()), table_of(simulate(), score_from="2004-01-01")
    expected = whole[whole["date"] >= "2004-01-01"].reset_index(drop=True)
    pd.testing.assert_frame_equal(later, expected)


def test_no_performance_is_reported_across_an_unsettled_split():
    clean, split = as_prices(simulate()), as_prices(with_split(simulate(), 1000))
    with pytest.raises(regimes.ChoiceNeeded, match="splits"):
        regimes.backtest(split, **QUICK).strategies  # noqa: B018

    def hold(prices, **options):
        return regimes.backtest(prices, **QUICK, **options).strategies["buy_and_hold"]

    assert hold(split, splits="adjust").cagr == pytest.approx(hold(clean).cagr)
    assert hold(split, splits="keep").max_drawdown > 0.74


def test_a_short_file_trains_on_less_and_says_so():
    assert "short_training" in kinds(regimes.backtest(as_prices(simulate(400))).walked.notices)


def test_no_length_near_the_first_window_is_refused():
    frame = simulate(800)
    for rows in range(754, 790, 2):
        assert regimes.backtest(as_prices(frame[:rows]), refit_months=99).verdict


def test_warm_refits_match_a_search_from_scratch():
    prices = regimes.sample_prices().between(end="2010-12-31")
    walked = regimes.backtest(prices, plain=True).walked
    trained_until = walked.study.dates[walked.first + walked.edges[-2] - 1]
    fresh = regimes.detect(prices, end=trained_until, plain=True)
    assert walked.states.fit.trace[-1] > fresh.states.fit.trace[-1] - 1


def test_the_verdict_admits_a_loss(result):
    worst_only = type(result)(result.walked, type(result.trading)(weights=(-1, -1, -1)))
    assert "lost to buy and hold" in worst_only.verdict
    gap = result.sharpe_gaps["buy_and_hold"]
    assert gap.low < gap.difference < gap.high
    assert ("within noise" in result.verdict) == (gap.low <= 0 <= gap.high)


def test_what_followed_uses_only_later_returns(result):
    walked = result.walked
    price = walked.study.prices.frame["price"][walked.dates]
    expected = (price.shift(-20) / price - 1).groupby(walked.labels).mean()
    table = what_followed(walked)
    np.testing.assert_allclose(table["return"], expected)
    assert (table["return_low"] < table["return"]).all()
    assert (table["return"] < table["return_high"]).all()


def test_the_record_of_the_calls_and_the_outlook(result):
    hindsight = regimes.detect(regimes.sample_prices())
    then, now = result.walked.labels, hindsight.labels[-len(result.walked.labels) :]
    assert revisions(result.walked, hindsight).share_revised == pytest.approx((then != now).mean())
    record = result.record
    assert record.risk.volatility_losses["forecast"] < record.risk.volatility_losses["exponential"]
    np.testing.assert_allclose(record.breaches["rate"], record.breaches["chance"], rtol=0.4)


def test_refits_thin_out_only_once_a_month_adds_next_to_nothing():
    prices = as_prices(simulate(9000))
    result = regimes.backtest(prices, train_years=18)
    walked = result.walked
    trained_on, steps = walked.first + walked.edges[:-2], np.diff(walked.edges)[:-1]
    assert set(steps[trained_on < 5500]) == {22}
    assert set(steps[trained_on >= 5500]) == {44}
    assert "once the bars have grown by 0.4%" in terms(result)
    whole = walked.states.filtered(walked.study.rows)[:, -1]
    np.testing.assert_allclose(walked.today, whole, atol=1e-9)


def test_the_terms_state_every_assumption_in_force():
    options = {"weights": (1, 0.25, -0.5), "confirm": 0.8, "cash_yield": 0.0225, "rolling": True}
    stated = terms(regimes.backtest(as_prices(simulate()), **QUICK, **options))
    for part in ("25% in Normal, -50% in Turbulent", "calls of 80%", "2.25%", "every 2 months"):
        assert part in stated
    assert "the last 378 days" in stated


def test_a_tick_that_is_first_adjusted_as_a_split_tells_nothing_of_the_next_bar():
    frame = simulate(600)
    frame.iloc[500, 0] *= 0.5
    cut, whole = (table_of(rows, splits="adjust") for rows in (frame[:501], frame))
    pd.testing.assert_frame_equal(cut, whole[: len(cut)], check_exact=True)
