import numpy as np
import pandas as pd
import pytest

from known_states import FAMILIES, STATES, X
from regimes import FitWarning, GaussianHMM

A, B = X.T
NOISE = np.random.default_rng(0).normal(size=len(X))
REPEATS = {
    "other units": 32.0 - 1.8 * A,
    "single precision": A.astype(np.float32),
    "rounded": A.round(2),
    "simple for log returns": np.expm1(A / 100),
    "faint noise": A + 1e-4 * NOISE,
    "a sum": A + 3 * B,
    "a few rows differ": A + (np.arange(len(X)) % 63 == 0),
    "gaps": np.where(NOISE > 0, np.nan, 100 * B),
}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("kind", REPEATS)
def test_a_repeat_changes_no_state(family, kind):
    rows, plain = np.c_[X, REPEATS[kind]], family(3).fit(X)
    with pytest.warns(FitWarning, match="ignored: 2"):
        model = family(3).fit(rows)
    assert model.repeated_features_.tolist() == [2]
    np.testing.assert_array_equal(model.means_[:, :2], plain.means_)
    np.testing.assert_array_equal(model.filter_proba(rows), plain.filter_proba(X))
    assert model.score(rows) == plain.score(X)


@pytest.mark.parametrize("covariance", ["full", "diag", "tied"])
def test_a_repeat_has_parameters_in_its_own_units(covariance):
    frame = pd.DataFrame({"a": A, "percent": 100 * A + 7, "b": B})
    with pytest.warns(FitWarning, match="ignored: percent"):
        model = GaussianHMM(3, covariance).fit(frame)
    np.testing.assert_allclose(model.means_[:, 1], 100 * model.means_[:, 0] + 7)
    np.testing.assert_allclose(model.covars_[:, 1, 1], 1e4 * model.covars_[:, 0, 0])
    assert model.bic(frame) == GaussianHMM(3, covariance).fit(X).bic(X)
    assert model.sample(5)[0].shape == (5, 3)


def test_the_copy_with_fewer_gaps_is_kept():
    with pytest.warns(FitWarning):
        model = GaussianHMM(3).fit(np.c_[REPEATS["gaps"], X])
    assert model.repeated_features_.tolist() == [0]


@pytest.mark.filterwarnings("error")
def test_a_narrow_spread_between_two_features_still_shows_its_states():
    wide = STATES == 1
    level = np.random.default_rng(1).normal(size=len(X))
    rows = np.c_[level, level + NOISE * np.where(wide, 0.02, 0.002)]
    assert abs(np.corrcoef(GaussianHMM(2).fit(rows).predict(rows), wide)[0, 1]) > 0.95


def test_a_return_and_its_percent(shared_data):
    table = pd.read_csv(shared_data / "faults/arrays/hmm_duplicate_column.csv")
    rows = table[["ret", "ret_pct"]]
    with pytest.warns(FitWarning, match="ret_pct"):
        model = GaussianHMM(2).fit(rows)
    assert (model.predict(rows) == table["true_state"]).mean() > 0.9
