import itertools

import numpy as np
import pytest
from hmmlearn import hmm as peer
from scipy import special, stats

from regimes import GaussianHMM, InputError, StudentHMM
from regimes.hmm.inference.paths import viterbi


def given(model, n, d, seed, spread=1.0):
    rng = np.random.default_rng(seed)
    roots = rng.normal(size=(n, d, d))
    model.startprob_ = rng.dirichlet(np.ones(n))
    model.transmat_ = rng.dirichlet(np.ones(n), size=n)
    model.means_ = spread * rng.normal(size=(n, d))
    model.covars_ = roots @ roots.swapaxes(1, 2) + 0.1 * np.eye(d)
    if isinstance(model, StudentHMM):
        model.dof_ = rng.uniform(3, 12, n)
    return model


def reference_densities(model, X):
    densities = np.zeros((len(X), len(model.means_)))
    for t, k in np.ndindex(densities.shape):
        seen = np.isfinite(X[t])
        if seen.any():
            shape = (model.means_[k][seen], model.covars_[k][np.ix_(seen, seen)])
            if isinstance(model, StudentHMM):
                densities[t, k] = stats.multivariate_t(*shape, df=model.dof_[k]).logpdf(X[t, seen])
            else:
                densities[t, k] = stats.multivariate_normal(*shape).logpdf(X[t, seen])
    return densities


def enumerate_paths(model, densities):
    n_rows, n = densities.shape
    paths = np.array(list(itertools.product(range(n), repeat=n_rows)))
    weights = np.log(model.startprob_)[paths[:, 0]] + densities[np.arange(n_rows), paths].sum(1)
    weights += np.log(model.transmat_)[paths[:, :-1], paths[:, 1:]].sum(1)
    posteriors = np.einsum("p,ptk->tk", special.softmax(weights), np.eye(n)[paths])
    return special.logsumexp(weights), posteriors, paths[weights.argmax()]


@pytest.mark.parametrize("family", [GaussianHMM, StudentHMM])
@pytest.mark.parametrize("gaps", [False, True])
def test_recursions_equal_enumeration(family, gaps):
    model = given(family(), 3, 4, seed=1)
    X = 2 * np.random.default_rng(2).normal(size=(7, 4))
    if gaps:
        X[1, 2:] = X[3, 0] = X[4] = np.nan
    densities = reference_densities(model, X)
    total, posteriors, path = enumerate_paths(model, densities)
    filtered = [enumerate_paths(model, densities[: t + 1])[1][-1] for t in range(len(X))]
    assert model.score(X) == pytest.approx(total, abs=1e-9)
    np.testing.assert_allclose(model.predict_proba(X), posteriors, atol=1e-10)
    np.testing.assert_allclose(model.filter_proba(X), filtered, atol=1e-10)
    np.testing.assert_array_equal(model.predict(X), path)


def assert_equals_peer(ours, X, lengths=None):
    theirs = peer.GaussianHMM(len(ours.means_), ours.covariance_type)
    for name in ("startprob_", "transmat_", "means_", "covars_"):
        setattr(theirs, name, getattr(ours, name))
    assert ours.score(X, lengths) == pytest.approx(theirs.score(X, lengths), abs=1e-8, rel=1e-13)
    np.testing.assert_allclose(
        ours.predict_proba(X, lengths), theirs.predict_proba(X, lengths), atol=1e-8
    )
    np.testing.assert_array_equal(ours.predict(X, lengths), theirs.predict(X, lengths))


@pytest.mark.parametrize(("n", "d"), [(1, 1), (2, 1), (3, 4), (6, 9)])
@pytest.mark.parametrize("lengths", [None, [1, 1999, 1000]])
def test_recursions_equal_hmmlearn(n, d, lengths):
    model = given(GaussianHMM(n), n, d, seed=n)
    X, _ = model.sample(3000)
    X[700] += 40
    assert_equals_peer(model, X, lengths)


@pytest.mark.parametrize(
    ("kind", "covars"), [("diag", [[1, 2], [3, 4]]), ("tied", [[2, 1], [1, 2]])]
)
def test_covariances_in_hmmlearn_shapes(kind, covars):
    model = given(GaussianHMM(2, kind), 2, 2, seed=0)
    model.covars_ = np.array(covars, float)
    assert_equals_peer(model, model.sample(200)[0])


@pytest.mark.parametrize("start", [[1.0, 0.0, 0.0], [0.3, 0.3, 0.4]])
def test_forbidden_transitions_survive_evidence_that_underflows(start):
    model = given(GaussianHMM(), 3, 1, seed=0, spread=60.0)
    X, _ = model.sample(60)
    model.startprob_ = np.array(start)
    model.transmat_ = np.array([[0.9, 0.1, 0.0], [0.0, 0.9, 0.1], [0.0, 0.0, 1.0]])
    assert_equals_peer(model, X, [25, 35])
    assert (np.diff(model.predict(X)) >= 0).all()


def test_a_zero_transition_in_a_mixing_chain():
    model = given(GaussianHMM(), 3, 1, seed=3)
    model.transmat_ = np.array([[0.9, 0.1, 0.0], [0.1, 0.8, 0.1], [0.0, 0.1, 0.9]])
    assert_equals_peer(model, model.sample(500)[0])


def test_an_impossible_sequence_is_an_error():
    with pytest.raises(InputError, match="No path"):
        viterbi(np.array([0.0, -np.inf]), np.zeros((2, 2)), np.array([[-np.inf], [0.0]]))


def test_samples_follow_the_model():
    model = given(GaussianHMM(), 3, 4, seed=5)
    X, states = model.sample(60_000)
    shares = np.bincount(states) / len(states)
    np.testing.assert_allclose(shares, model.get_stationary_distribution(), atol=0.01)
    np.testing.assert_allclose(X[states == 0].mean(0), model.means_[0], atol=0.1)
    np.testing.assert_allclose(np.cov(X[states == 0].T), model.covars_[0], atol=0.3)


@pytest.mark.parametrize(
    ("name", "value"),
    [("transmat_", np.ones((3, 3))), ("covars_", -np.ones((3, 4, 4))), ("means_", np.ones((2, 4)))],
)
def test_bad_parameters_are_refused(name, value):
    model = given(GaussianHMM(), 3, 4, seed=0)
    setattr(model, name, value)
    with pytest.raises(InputError):
        model.score(np.zeros((5, 4)))
