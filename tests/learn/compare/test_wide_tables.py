"""The quick routes for wide tables give the answers of the plain ones."""

import threading
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import regimes
from regimes.learn.compare import components, models
from regimes.learn.compare.comparison import compare
from regimes.learn.compare.estimators import ShrunkTowardsUnit
from regimes.learn.compare.settings import ModelSettings
from regimes.learn.explain.explanation import explain_row
from regimes.learn.explain.fisher import FisherAxes
from regimes.learn.prepare.folds import Plan
from regimes.learn.prepare.survey import survey
from regimes.learn.prepare.table_task import prepare


def blobs(rows, columns, classes=3):
    random = np.random.default_rng(0)
    y = np.minimum(np.arange(rows) % (classes + 1), classes - 1)  # of unequal sizes
    X = random.normal(size=(rows, columns)) + random.normal(size=(classes, columns))[y] / 2
    return X - X.mean(axis=0), y


def table(rows, columns):
    X, y = blobs(rows, columns)
    return pd.DataFrame(X).add_prefix("x").assign(label=y)


@pytest.mark.parametrize("shape", [(200, 6, 2), (200, 30, 5), (200, 2, 6), (30, 80, 3)])
def test_fishers_axes_are_scikit_learns(shape):
    X, y = blobs(*shape)
    ours = FisherAxes(0.1).fit(X, y)
    peer = LinearDiscriminantAnalysis("eigen", covariance_estimator=ShrunkTowardsUnit(0.1))
    peer.fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), peer.predict_proba(X), atol=1e-9)
    np.testing.assert_allclose(abs(ours.transform(X)), abs(peer.transform(X)), atol=1e-9)
    np.testing.assert_allclose(ours.shares_, peer.explained_variance_ratio_)


@pytest.mark.parametrize("longest_side", [10, 1000])
@pytest.mark.parametrize("shape", [(200, 60), (60, 200)])
def test_every_route_finds_the_principal_components(shape, longest_side, monkeypatch):
    monkeypatch.setattr(components, "_LONGEST_SIDE", longest_side)
    X, _ = blobs(*shape)
    exact = PCA(2, svd_solver="full").fit(X).components_
    overlap = components.leading_components(X, 2) @ exact.T
    np.testing.assert_allclose(abs(overlap), np.eye(2), atol=1e-3)


def test_components_beyond_the_rank_are_zero():
    X = np.tile(blobs(3, 50)[0], (4, 1))
    lengths = np.linalg.norm(components.leading_components(X, 5), axis=1)
    np.testing.assert_allclose(lengths, [1, 1, 0, 0, 0])


def test_lda_and_qda_share_a_folds_components(monkeypatch):
    finder = Mock(wraps=components.leading_components)
    monkeypatch.setattr(models, "leading_components", finder)
    options = {"models": ["lda", "qda"], "folds": 2, "repeats": 1}
    result = regimes.compare_classifiers(table(60, 310), "label", **options)
    assert finder.call_count == 2
    assert result.scores.at["lda", "accuracy"] > 0.9


@pytest.mark.parametrize("model", ["svc_rbf", "svc_poly", "svc_sigmoid", "nu_svc", "svr"])
def test_a_whole_kernel_gives_libsvms_answers(model, monkeypatch):
    frame = table(120, 60)

    def outcome():
        options = {"models": [model], "folds": 2, "repeats": 1, "coef0": 0.5, "tolerance": 1e-8}
        if model == "svr":
            result, distances = regimes.compare_regressors(frame, "x0", **options), []
        else:
            result = regimes.compare_classifiers(frame, "label", **options)
            distances = explain_row(result, model, 0).distances["distance"]
        answers = result.answer(np.tile(result.task.data, (5, 1)), model)  # several blocks
        scores = answers.predicted if answers.scores is None else answers.scores.ravel()
        return callable(result.fitted(model).last_step.kernel), np.append(scores, distances)

    whole, quick = outcome()
    monkeypatch.setattr(models, "_WIDE", np.inf)
    still_whole, plain = outcome()
    assert whole
    assert not still_whole
    np.testing.assert_allclose(quick, plain, atol=1e-5)


def test_progress_moves_within_a_fold_on_the_callers_thread(monkeypatch):
    monkeypatch.setattr("regimes.threads.core_count", lambda: 1)
    task = prepare(survey(table(60, 4), "label"), plan=Plan(2, 1))
    told = {}

    def progress(share):
        told[share] = threading.current_thread()

    compare(task, models.CLASSIFIERS, ["lda"], ModelSettings(), progress)
    assert told == dict.fromkeys([0.25, 0.5, 0.75, 1.0], threading.current_thread())
