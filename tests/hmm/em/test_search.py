from functools import partial

import numpy as np
import pandas as pd
import pytest
from hmmlearn import hmm as peer

from known_states import X, truth
from regimes import GaussianHMM, StudentHMM
from regimes.hmm.contract import Recipe
from regimes.hmm.em.search import EMSearch
from regimes.hmm.emissions.gaussian import Gaussian
from regimes.threads import one_core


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
@pytest.mark.filterwarnings("ignore::regimes.errors.FitWarning")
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


def four_states(apart):
    rng = np.random.default_rng(0)
    levels = apart * np.tile(np.arange(4).repeat(50), 3)
    return rng.normal(size=(2, len(levels))) + levels


def test_scouts_that_agree_spare_the_other_starts():
    search, columns = EMSearch(Gaussian), four_states(apart=3.0)
    scouted, stated = (search.fit(columns, Recipe(4, n_starts)) for n_starts in (None, 64))
    assert (len(scouted.objectives), len(stated.objectives)) == (16, 64)
    assert scouted.trace[-1] == pytest.approx(stated.trace[-1], abs=0.01)


def test_every_start_runs_where_scouts_disagree():
    fit = EMSearch(Gaussian).fit(four_states(apart=0.0), Recipe(4))
    assert len(fit.objectives) == 64
    assert not np.isinf(fit.objectives).any()
    assert np.diff(fit.trace).min() > -1e-7


@pytest.mark.parametrize("apart", [0.0, 3.0])
def test_cores_change_nothing_behind_scouts(apart):
    fit = partial(EMSearch(Gaussian).fit, four_states(apart), Recipe(4))
    with one_core():
        alone = fit()
    np.testing.assert_array_equal(fit().objectives, alone.objectives)
