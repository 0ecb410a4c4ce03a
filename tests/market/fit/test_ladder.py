"""The default regimes: lasting levels of risk, under fixed names."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hmmlearn.hmm import GaussianHMM
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

import regimes
from markets import as_prices, kinds, simulate
from regimes.charts.style import state_colours
from regimes.market.fit.ladder import ladder_prior, regime_names
from regimes.market.risk.chances import Calls, calls_of
from regimes.market.validation.textbook import side_by_side
from regimes.words.regimes import explanation, headline


@pytest.fixture(scope="module")
def sp500():
    return regimes.sample_prices()


@pytest.fixture(scope="module")
def result(sp500):
    return regimes.backtest(sp500, refit_months=6)


def states_of(prices, **options):
    return regimes.detect(prices, **options).table.set_index("date")["state"]


def test_a_name_has_one_colour_and_the_ends_never_change():
    colours = {}
    for count in range(2, 7):
        names = regime_names(count)
        assert (names[0], names[-1], len(set(names))) == ("Calm", "Turbulent", count)
        for name, colour in zip(names, state_colours(count), strict=True):
            assert colours.setdefault(name, colour) == colour
    assert regime_names(3) == ("Calm", "Normal", "Turbulent")


@pytest.mark.parametrize(
    ("options", "weight"),
    [({}, 0.125), ({"windows": (2, 10)}, 0.3), ({"features": "daily"}, 1), ({"plain": True}, 1)],
)
def test_a_row_counts_for_its_fresh_share(sp500, options, weight):
    found = regimes.detect(sp500, start="2015-01-01", **options)
    assert found.states.model.row_weight == pytest.approx(weight)


@pytest.mark.parametrize("model", ["gaussian", "student-t"])
@pytest.mark.parametrize("states", range(2, 7))
def test_the_objective_never_falls_and_risk_rises_with_rank(sp500, states, model):
    found = regimes.detect(sp500, states, model=model)
    assert (np.diff(found.states.fit.trace) >= -1e-8).all()
    assert found.regimes["volatility"].is_monotonic_increasing


def test_the_fit_is_at_the_top_of_its_stated_objective():
    found = regimes.detect(as_prices(simulate(400)), features="price")
    rows, model = found.study.rows, found.states.model
    prior = ladder_prior(rows.columns, rows.returns, np.ones(2, bool), 3)
    falls = np.fmin(rows.returns, 0) ** 2 / np.mean(rows.returns**2)

    def objective(means, covariances):
        laws = [*map(multivariate_normal, means, covariances)]
        logs = 0.125 * np.array([law.logpdf(rows.columns.T) for law in laws])
        logs[:-1] -= (falls - 9).clip(0)
        path = np.log(model.start) + logs[:, 0]
        for row in logs.T[1:]:
            path = logsumexp(path[:, None] + np.log(model.transitions), axis=0) + row
        imagined = [
            law.logpdf(mean) - 0.5 * np.trace(np.linalg.solve(law.cov, spread))
            for law, mean, spread in zip(laws, prior.means, prior.covariances, strict=True)
        ]
        return logsumexp(path) + 0.125 * prior.moves.sum(axis=1) @ imagined

    means, covariances = model.means, model.emissions.covariances
    best = objective(means, covariances)
    for step in (-1, 1):
        assert objective(means + step * 0.002, covariances) < best
        assert objective(means, covariances * (1 + step * 0.03)) < best


def test_the_plain_fit_is_the_textbook_s_and_the_default_is_calmer(sp500):
    both = side_by_side(regimes.detect(sp500))
    model, peer = both.plain.states.model, GaussianHMM(3, "full")
    peer.startprob_, peer.transmat_ = model.start, model.transitions
    peer.means_, peer.covars_ = model.means, model.emissions.covariances
    rows = both.plain.study.features.columns.T
    np.testing.assert_allclose(both.plain.smoothed.T, peer.predict_proba(rows), atol=1e-8)
    assert both.plain.log_likelihood == pytest.approx(peer.score(rows))
    default, plain = both.table.itertuples()
    assert default.changes_a_year < 5 < 10 < plain.changes_a_year
    assert default.risk_explained > plain.risk_explained + 0.1
    assert default.log_likelihood < plain.log_likelihood


def test_the_start_and_the_seed_barely_matter(sp500):
    labels = states_of(sp500)
    assert labels.equals(states_of(sp500, seed=7))
    later = states_of(sp500, start="1999-02-04")
    assert (later == labels[later.index]).mean() >= 0.95


def test_the_start_barely_matters_on_real_markets(shared_data):
    for path in (shared_data / "markets").iterdir():
        prices = regimes.read_prices(path)
        later = states_of(prices, start=prices.frame.index[0] + pd.DateOffset(months=1))
        assert (later == states_of(prices)[later.index]).mean() >= 0.95, path.name


def test_the_crises_are_called_in_time(shared_data):
    table = regimes.backtest(shared_data / "markets/SPX.csv.gz").table.set_index("date")
    assert set(table["regime"][["2008-09-19", "2020-02-27", "2020-04-20"]]) == {"Turbulent"}


def test_a_fall_of_a_fifth_is_turbulent_that_day_even_in_a_wild_market():
    frame = simulate(900, volatilities=(0.04, 0.09), seed=3)
    frame = frame[: np.flatnonzero(frame["state"].rolling(60).max() == 0)[-1]].copy()
    frame.iloc[-1, 0] = 0.8 * frame.iloc[-2, 0]
    prices = as_prices(frame)
    assert regimes.backtest(prices, train_years=1).table["regime"].iloc[-1] == "Turbulent"
    assert "Driven by the one-day move of -20.0%" in explanation(regimes.detect(prices))


def test_a_bad_tick_is_forgotten_the_next_day(sp500):
    frame = sp500.frame[:"2005-12-31"].copy()
    frame.loc["2005-07-20", "price"] *= 0.3
    table = regimes.backtest(as_prices(frame), refit_months=12).table.set_index("date")
    assert table["regime"]["2005-07-20"] == "Turbulent"
    assert "Turbulent" not in set(table["regime"]["2005-07-21":])


def test_random_walks_say_first_that_they_are_noise():
    found = [regimes.detect(as_prices(simulate(1000, [0.01], seed=seed))) for seed in range(50)]
    noise = [one for one in found if one.current.noise]
    assert len(noise) >= 45
    for one in noise:
        assert headline(one.current) == "No clear regimes"
        assert explanation(one).startswith("These regimes differ by no more than chance")
        assert one.current.probability < 0.8
        assert "noise" in kinds(one.notices)


def test_drivers_quote_real_values_that_favour_the_call(sp500):
    found = regimes.detect(sp500, end="2008-10-10")
    fall = sp500.frame["price"].pct_change(5)["2008-10-10"]
    assert f"5-day return ({fall:+.1%})" in explanation(found).partition("Driven by")[2]
    assert found.current.recent_change == pytest.approx(
        sp500.frame["price"].pct_change(20)["2008-10-10"]
    )


def test_chances_are_counted_from_like_calls_whose_outcome_was_known():
    labels = np.tile([0] * 8 + [1] * 2, 30)
    calls = Calls(np.where(np.eye(2)[labels].T, 0.95, 0.05), np.eye(2))
    # Row 290 is a calm call, and knows the outcomes of those up to row 285.
    changed = [len(set(labels[row : row + 6])) > 1 for row in np.flatnonzero(labels[:286] == 0)]
    expected = (sum(changed) + 5 * 0.05) / (len(changed) + 5)
    assert calls.change_chances()[290] == pytest.approx(expected)
    cut = Calls(calls.filtered[:, :200], calls.transitions)
    np.testing.assert_array_equal(cut.chances(20), calls.chances(20)[:, :200])


def test_chances_have_skill_and_doubtful_calls_are_known_to_change(result):
    calls = calls_of(result.walked)
    assert calls.skill(20) > 0.3
    doubtful = calls.filtered.max(axis=0)[:-5] < 0.65
    stated = calls.change_chances()[:-5][doubtful].mean()
    assert stated == pytest.approx(calls.changed()[doubtful].mean(), abs=0.07)
    unrelated = np.random.default_rng(0).dirichlet(np.ones(3), 3000).T
    assert Calls(unrelated, calls.transitions).skill(20) is None


def test_the_default_rule_trades_seldom_and_has_a_yardstick(result):
    table = result.table
    wanted = (table[["p0", "p1", "p2"]] @ [1, 0.7, 0.2]).shift(2)
    assert (table["position"] - wanted).abs().max() < 0.21
    assert table["position"].diff().abs().loc[lambda step: step > 0].min() >= 0.2 - 1e-9
    figures, weight = result.strategies, table["position"][1:].mean()
    assert figures["regimes"].switches_per_year < 4
    assert figures["constant_weight"].volatility == pytest.approx(
        weight * figures["buy_and_hold"].volatility
    )
    fixed = replace(result, trading=replace(result.trading, weights=(1, 1, 0))).table
    assert set(fixed["position"]) == {0, 1}
