import numpy as np
import pytest

from known_states import X
from regimes import JumpModel


def test_jump_objective_is_distance_plus_switches():
    model = JumpModel(3, jump_penalty=5.0).fit(X)
    distance = 0.5 * (((X - model.means_[model.labels_]) / X.std(0)) ** 2).sum()
    expected = distance + 5.0 * np.count_nonzero(np.diff(model.labels_))
    assert model.objective_ == pytest.approx(expected) == -model.score(X)
    np.testing.assert_array_equal(model.predict_proba(X).argmax(1), model.labels_)
    assert model.predict_online(X)[300] == model.predict(X[:301])[-1]


def test_a_prohibitive_penalty_leaves_one_state():
    model = JumpModel(2, jump_penalty=1e9).fit(X)
    assert set(model.predict(X)) == {0}
    assert np.isnan(model.means_[1]).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_jump_search_finds_one_brief_crisis_among_milder_shifts(seed):
    random = np.random.default_rng(0)
    X = random.standard_normal((3000, 2)) + np.repeat([0, 0.4] * 5, 300)[:, None]
    X[1500:1516] -= 9
    labels = JumpModel(2, 50.0, random_state=seed).fit(X).labels_
    assert np.flatnonzero(labels == 0).tolist() == list(range(1500, 1516))
