import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hmmlearn import hmm as peer
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from regimes import GaussianHMM, InputError, JumpModel, StudentHMM, threads

# Episodes here last about 50 rows, too briefly for the default penalty.
FAMILIES = [GaussianHMM, StudentHMM, partial(JumpModel, jump_penalty=5.0)]


def truth(family=GaussianHMM):
    model = family(3)
    model.startprob_ = np.full(3, 1 / 3)
    model.transmat_ = 0.97 * np.eye(3) + 0.01
    model.means_ = np.array([[-4.0, 0.0], [0.0, 5.0], [6.0, -1.0]])
    model.covars_ = np.array([[[1, 0.6], [0.6, 1]], [[2, -1], [-1, 2]], [[4, 0], [0, 3.0]]])
    model.dof_ = np.array([4.0, 8.0, 5.0])
    return model


X, STATES = truth().sample(2000)


@pytest.mark.parametrize("family", FAMILIES)
class TestEveryFamily:
    def test_finds_the_states(self, family):
        model = family(3).fit(X)
        assert model.converged_
        assert (model.predict(X) == STATES).mean() > 0.9
        np.testing.assert_allclose(model.means_, truth().means_, atol=0.6)

    def test_units_change_nothing(self, family):
        scale, shift = np.array([1e-6, 1e7]), np.array([3e-4, -1e9])
        plain, scaled = family(3).fit(X), family(3).fit(X * scale + shift)
        np.testing.assert_array_equal(plain.predict(X), scaled.predict(X * scale + shift))
        np.testing.assert_allclose((scaled.means_ - shift) / scale, plain.means_, atol=1e-3)

    def test_cores_change_nothing(self, family, monkeypatch):
        fits = []
        for cores in (1, 2, 5):
            monkeypatch.setattr(threads, "core_count", lambda cores=cores: cores)
            fits.append(family(3, random_state=7).fit(X).means_)
        np.testing.assert_array_equal(fits[0], fits[1])
        np.testing.assert_array_equal(fits[0], fits[2])

    def test_filtering_ignores_later_rows(self, family):
        model = family(3).fit(X)
        np.testing.assert_allclose(
            model.filter_proba(X)[:777], model.filter_proba(X[:777]), atol=1e-12
        )
        np.testing.assert_allclose(model.filter_proba(X)[-1], model.predict_proba(X)[-1], atol=1e-9)

    def test_rows_with_gaps_still_count(self, family):
        gappy = X.copy()
        gappy[np.random.default_rng(0).random(len(X)) < 0.4, 1] = np.nan
        np.testing.assert_allclose(family(3).fit(gappy).means_, truth().means_, atol=0.6)

    def test_scikit_learn_conventions(self, family):
        model = clone(family(n_components=2).set_params(n_components=3))
        with pytest.raises(NotFittedError):
            model.predict(X)
        frame = pd.DataFrame(X, columns=["a", "b"])
        restored = pickle.loads(pickle.dumps(model.fit(frame)))
        assert list(restored.feature_names_in_) == ["a", "b"]
        pipeline = make_pipeline(StandardScaler(), clone(model)).fit(X)
        np.testing.assert_array_equal(pipeline.predict(X), restored.predict(frame))

    @pytest.mark.parametrize(
        ("rows", "cause"),
        [
            (X[:10], "at least 24 rows"),
            (np.c_[X[:, 0], np.full(len(X), 0.1)], "never changes"),
            (np.where(X > 9, np.inf, X), "infinity"),
            (X[:, 0], "2D"),
        ],
    )
    def test_unusable_rows_are_refused(self, family, rows, cause):
        with pytest.raises(InputError, match=cause):
            family(3).fit(rows)


@pytest.mark.parametrize("family", [GaussianHMM, StudentHMM])
@pytest.mark.parametrize("covariance", ["full", "diag", "tied"])
@pytest.mark.parametrize("training", ["soft", "hard"])
def test_no_step_lowers_the_objective(family, covariance, training):
    rows = np.random.default_rng(1).standard_t(5, size=(600, 2)).cumsum(0) % 7
    rows[::9, 0] = np.nan
    for seed in range(3):
        model = family(3, covariance, training=training, n_init=1, random_state=seed).fit(rows)
        assert np.diff(model.monitor_.history).min() > -1e-7


@pytest.mark.parametrize("covariance", ["full", "diag", "tied"])
def test_hmmlearn_cannot_improve_the_fit(covariance):
    lengths = [500, 700, 800]
    ours = GaussianHMM(3, covariance).fit(X, lengths)
    theirs = peer.GaussianHMM(3, covariance, n_iter=200, init_params="")
    theirs.startprob_, theirs.transmat_, theirs.means_ = (
        ours.startprob_,
        ours.transmat_,
        ours.means_,
    )
    shapes = {"diag": np.diagonal(ours.covars_, axis1=1, axis2=2), "tied": ours.covars_[0]}
    theirs.covars_ = shapes.get(covariance, ours.covars_)
    assert ours.score(X, lengths) > theirs.fit(X, lengths).score(X, lengths) - 0.1
    assert ours.bic(X, lengths) == pytest.approx(theirs.bic(X, lengths), abs=0.2)


def test_gaps_that_depend_on_another_feature_do_not_bias_the_fit():
    rows = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 20_000)
    rows[rows[:, 0] > 0.3, 1] = np.nan
    model = GaussianHMM(1).fit(rows)
    np.testing.assert_allclose(model.means_[0], 0, atol=0.03)
    np.testing.assert_allclose(model.covars_[0], [[1, 0.8], [0.8, 1]], atol=0.04)


def test_hard_training_gives_the_means_of_its_own_path():
    model = GaussianHMM(3, training="hard").fit(X)
    path = model.predict(X)
    np.testing.assert_allclose(model.means_, [X[path == k].mean(0) for k in range(3)], atol=1e-6)


def test_a_step_limit_is_not_called_convergence():
    model = GaussianHMM(3, n_iter=2).fit(X)
    assert (model.converged_, model.stop_reason_, model.n_iter_) == (False, "step_limit", 2)


@pytest.mark.parametrize("damage", ["repeated value", "outlier", "twin column"])
def test_no_state_collapses(damage):
    rows = np.random.default_rng(0).normal(size=(1500, 2))
    if damage == "repeated value":
        rows[::3] = 0.0
    elif damage == "outlier":
        rows[700] = 60.0
    else:
        rows[:, 1] = 2 * rows[:, 0]
    model = GaussianHMM(3).fit(rows)
    assert model.predict_proba(rows).sum(0).min() >= 4
    assert np.diagonal(model.covars_, axis1=1, axis2=2).min() > 1e-3


def test_a_long_history_is_screened_on_a_sample():
    rows, _ = truth().sample(90_000)
    model = GaussianHMM(3).fit(rows)
    assert model.converged_
    assert model.score(rows) > truth().score(rows)


def test_degrees_of_freedom_are_recovered():
    rows, _ = truth(StudentHMM).sample(20_000)
    np.testing.assert_allclose(StudentHMM(3).fit(rows).dof_, [4, 8, 5], rtol=0.2)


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


def test_published_likelihoods_on_the_dax(shared_data):
    returns = pd.read_csv(shared_data / "reference/dax-returns.csv")[["log_return"]]
    assert GaussianHMM(2).fit(returns).score(returns) >= 17_403
    assert StudentHMM(3).fit(returns).score(returns) >= 17_650


def test_textbook_likelihood_on_shanghai(shared_data):
    table = pd.read_csv(shared_data / "histories/shanghai-textbook.txt", index_col="date")
    logs = np.log(table.sort_index()[["close_price", "amount"]])
    rows = pd.concat([logs.diff(5), logs.diff(20)], axis=1).loc["2005-06-02":].to_numpy()
    assert len(rows) == 2980
    assert GaussianHMM().fit(rows).score(rows) >= 10_754.5


@pytest.mark.parametrize("seed", range(5))
def test_the_jump_search_finds_one_brief_crisis_among_milder_shifts(seed):
    random = np.random.default_rng(0)
    X = random.standard_normal((3000, 2)) + np.repeat([0, 0.4] * 5, 300)[:, None]
    X[1500:1516] -= 9
    labels = JumpModel(2, 50.0, random_state=seed).fit(X).labels_
    assert np.flatnonzero(labels == 0).tolist() == list(range(1500, 1516))
