import numpy as np
import pandas as pd
import pytest

from known_states import FAMILIES, STATES, X
from regimes import FitWarning, GaussianHMM, StudentHMM

TURBULENT = np.arange(1200) // 50 % 4 == 0
RETURNS = np.random.default_rng(0).normal(0, np.where(TURBULENT, 0.02, 0.007))[:, None]


def spoilt(rows, values):
    rows = rows.copy()
    rows[list(values), 0] = list(values.values())
    return rows


@pytest.mark.parametrize(
    "values",
    [{600: 5.0}, {0: -1e30}, {600: 2.3, 601: -2.3}, dict.fromkeys(range(9, 1200, 150), -999.0)],
)
def test_outliers_take_no_state(values):
    rows = spoilt(RETURNS, values)
    with pytest.warns(FitWarning, match=f"from 0: {', '.join(map(str, values))}"):
        model = GaussianHMM(2).fit(rows)
    assert model.converged_
    assert model.outliers_.tolist() == [[row, 0] for row in values]
    np.testing.assert_allclose(np.sqrt(model.covars_.ravel()), [0.007, 0.02], rtol=0.1)
    assert (model.predict(rows) == TURBULENT).mean() > 0.95


@pytest.mark.filterwarnings("ignore::regimes.errors.FitWarning")
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("size", [1e3, 1e12, 3.4e38])
def test_every_family_finds_its_states_around_outliers(family, size):
    rows = spoilt(X, {100: size, 900: -size / 3})
    model = family(3).fit(rows)
    assert (model.predict(rows) == STATES).mean() > 0.9
    assert (model.predict_proba(rows).argmax(axis=1) == STATES).mean() > 0.9
    assert (model.predict_online(rows) == STATES).mean() > 0.9


def test_an_outlier_in_a_repeated_feature():
    rows = spoilt(RETURNS, {600: 5.0}) * [1, 100]
    with pytest.warns(FitWarning):
        model = GaussianHMM(2).fit(rows)
    assert (model.outliers_.tolist(), model.repeated_features_.tolist()) == ([[600, 0]], [1])


@pytest.mark.filterwarnings("error")
class TestWhatStaysPlain:
    def test_one_state_is_the_mean_and_variance_of_all_rows(self):
        rows = spoilt(RETURNS, {600: 5.0})
        model = GaussianHMM(1).fit(rows)
        assert (model.means_.item(), model.covars_.item()) == pytest.approx(
            (rows.mean(), rows.var()), rel=1e-6
        )

    def test_a_crash_among_turbulent_days(self):
        assert len(GaussianHMM(2).fit(spoilt(RETURNS, {620: -0.2})).outliers_) == 0

    def test_heavy_tails_hold_an_outlier(self):
        assert len(StudentHMM(2).fit(spoilt(RETURNS, {620: 1.0})).outliers_) == 0

    def test_a_brief_episode_far_from_the_rest_is_a_state(self):
        rows = RETURNS.copy()
        rows[300:312] += 1.0
        path = GaussianHMM(3).fit(rows).predict(rows)
        assert np.flatnonzero(path == path[300]).tolist() == list(range(300, 312))


def test_a_collapse_that_remains_is_a_warning():
    rows = np.vstack([np.zeros((600, 1)), RETURNS])
    with pytest.warns(FitWarning, match="held up"):
        assert GaussianHMM(2).fit(rows).variance_floored_


def test_one_outlier_among_returns(shared_data):
    rows = pd.read_csv(shared_data / "faults/arrays/hmm_one_outlier.csv")[["ret"]]
    with pytest.warns(FitWarning, match="Outliers"):
        model = GaussianHMM(3).fit(rows)
    largest = np.sort(np.argsort(np.bincount(model.predict(rows)))[-2:])
    np.testing.assert_allclose(np.sqrt(model.covars_[largest].ravel()), [0.007, 0.02], rtol=0.15)
