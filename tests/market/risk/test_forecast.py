"""The forecast on arrays."""

import numpy as np
import pytest
from scipy import stats

from regimes.market.risk.forecast import forecast_of
from regimes.market.risk.tails import outcomes_of


def noise(rows, seed=0):
    return 0.01 * np.random.default_rng(seed).standard_normal(rows)


def test_steady_noise_is_forecast_at_its_own_size():
    forecast = forecast_of(noise(20_000))
    for bars in (1, 5, 20):
        assert np.median(forecast.deviation(bars)[10_000:]) == pytest.approx(0.01 * bars**0.5, 0.04)
    cut, mean = np.array(forecast.outcomes(1).tail(0.01)) * forecast.deviation(1)
    assert np.median(cut[10_000:]) == pytest.approx(-0.02326, rel=0.06)
    assert np.median(mean[10_000:]) == pytest.approx(-0.02665, rel=0.08)


def test_units_and_later_rows_change_nothing():
    returns = noise(1500)
    returns[[0, 300, 301]] = np.nan
    whole = forecast_of(returns)
    np.testing.assert_allclose(
        forecast_of(returns / 50).next_bar[1:], whole.next_bar[1:] / 2500, 1e-5
    )
    for rows in (1, 30, 301, 1000, 1001, 1234):
        cut = forecast_of(returns[:rows])
        for bars in (1, 20):
            np.testing.assert_allclose(cut.deviation(bars), whole.deviation(bars)[:rows], 1e-12)
            tails = (np.array(each.outcomes(bars).tail(0.05)) for each in (cut, whole))
            np.testing.assert_allclose(next(tails), next(tails)[:, :rows], 1e-12)


def test_a_fall_raises_the_forecast_more_than_a_rise_and_a_larger_fall_more():
    after = [forecast_of(np.append(noise(300), move)) for move in (0, 0.04, -0.04, -0.1, -0.5)]
    for bars in (1, 20):
        assert (np.diff([each.deviation(bars)[-1] for each in after]) > 0).all()


def test_a_market_whose_jumps_pass_at_once_learns_so():
    returns = noise(5000)
    returns[62::63] = 0.08 * np.resize([1, -1], 79)
    after_jumps = forecast_of(returns).next_bar[125::126]
    assert after_jumps[-5:].mean() < 0.7 * after_jumps[:5].mean()


def test_tails_start_as_a_student_t_and_become_the_market_s_own():
    scores = np.random.default_rng(0).uniform(-1, 1, 200_000)
    cut, _ = outcomes_of(scores, 1).tail(0.05)
    assert cut[0] == pytest.approx(stats.t.ppf(0.05, 4) / 2**0.5, abs=0.01)
    assert cut[-1] == pytest.approx(-0.9, abs=0.01)


def test_a_broken_peg_leaves_finite_and_ordered_figures():
    returns = np.concatenate([np.zeros(200), noise(300) / 1000, [-0.2], noise(500)])
    forecast = forecast_of(returns)
    deviations = np.array([forecast.deviation(bars) for bars in (1, 5, 20)])
    assert (np.diff(deviations, axis=0) > 0).all()
    assert 0.005 < deviations[0, -1] < 0.02
    assert -8 < forecast.outcomes(1).tail(0.01)[1][-1] < -2
