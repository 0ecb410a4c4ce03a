"""The reality check, the comparison of models, and the diagnostics."""

import numpy as np
import pytest

import regimes
from markets import as_prices, simulate
from regimes.market.fit.study import hindsight_study
from regimes.market.fit.training import train, train_unnamed
from regimes.market.settings import Settings
from regimes.market.validation import reality
from regimes.market.validation.diagnostics import episode_survival, full_search, residuals, shapes
from regimes.market.validation.stability import stability


@pytest.mark.parametrize("sample", ["sp500", "nasdaq"])
def test_real_markets_pass_the_check(sample):
    result = regimes.check(regimes.sample_prices(sample))
    assert result.p_value == 0.01
    assert "real clustering of risk" in result.verdict


def test_random_walks_do_not():
    results = [
        regimes.check(as_prices(simulate(800, [0.01], seed=s)), shuffles=39) for s in range(6)
    ]
    assert sum(result.passed for result in results) <= 1
    for result in results:
        assert result.p_value == (1 + (result.shuffled >= result.real).sum()) / 40
        assert ("cannot be told from noise" in result.verdict) != result.passed


def test_real_and_shuffled_histories_are_fitted_alike(monkeypatch):
    calls, train = [], reality.train_unnamed

    def spy(rows, *rest, **options):
        calls.append((rows.columns, rest, options))
        return train(rows, *rest, **options)

    monkeypatch.setattr(reality, "train_unnamed", spy)
    regimes.check(as_prices(simulate(500)), shuffles=19)
    (real, *how), *shuffles = calls
    assert len(shuffles) == 19
    for columns, *same in shuffles:
        assert same == how
        np.testing.assert_array_equal(columns[2:], real[2:])  # volume stays in order
        assert not np.allclose(columns[:2], real[:2])


@pytest.mark.parametrize("volatilities", [(0.006, 0.02), (0.004, 0.012, 0.035)])
def test_the_true_number_of_states_is_recommended(volatilities):
    prices = as_prices(simulate(5000, volatilities))
    found = regimes.compare_models(prices, state_counts=(2, 3, 4), feature_sets=["daily"])
    assert found.recommended["states"] == len(volatilities)
    assert found.beats_no_regimes
    assert found.table.loc[found.table["model"] == "jump", "bic"].isna().all()


def test_overlapping_windows_earn_no_score_on_a_random_walk():
    found = regimes.compare_models(as_prices(simulate(3000, [0.01])), state_counts=(2, 3))
    assert len(found.table) == 24
    assert found.recommended is None
    assert not found.table["recommended"].any()
    assert found.table["score"].max() < 0.01


def test_too_short_a_history_cannot_be_compared():
    with pytest.raises(regimes.InputError, match="too few"):
        regimes.compare_models(as_prices(simulate(110)))


def test_a_true_model_looks_right_from_inside():
    detection = regimes.detect(as_prices(simulate(6000)), 2, "daily")
    np.testing.assert_allclose(
        shapes(detection).covariances, detection.states.model.emissions.covariances, rtol=0.01
    )
    found = residuals(detection)
    expected, observed = found.quantiles
    assert np.abs(expected - observed)[np.abs(expected) < 2].max() < 0.1
    assert np.abs(found.autocorrelations(squared=True)).max() < 2 * found.noise_band
    for table in episode_survival(detection):
        assert (table["observed"] - table["implied"]).abs().max() < 0.25
    assert full_search(detection).starts_at_best >= 6

    steady = stability(detection)
    truth = np.array([0.006, 0.02]) * 261**0.5
    assert (steady.table["volatility_low"] < truth).all()
    assert (truth < steady.table["volatility_high"]).all()
    assert steady.disagreement.mean() < 0.02
    assert steady.agreement["student-t"] > 0.97


@pytest.mark.parametrize("options", [{"states": 5}, {"plain": True}, {"model": "jump"}])
def test_the_check_fits_the_model_that_is_shown(options):
    study = hindsight_study(as_prices(simulate(900)), Settings(**options))
    shown = train(study.rows, study.settings, n_starts=8).states.filtered(study.rows)
    checked = train_unnamed(study.rows, study.settings, 8).filtered(study.rows)
    np.testing.assert_allclose(checked[-1], shown[-1], atol=1e-9)
    np.testing.assert_allclose(np.sort(checked, axis=0), np.sort(shown, axis=0), atol=1e-9)
