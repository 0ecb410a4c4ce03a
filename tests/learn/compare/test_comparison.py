"""Scores, verdicts and predictions."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import regimes
from regimes.learn.compare.comparison import compare
from regimes.learn.compare.fitting import sample_rows
from regimes.learn.compare.models import CLASSIFIERS
from regimes.learn.compare.settings import ModelSettings
from regimes.learn.prepare.target import likely_target
from regimes.learn.samples import sample_table


def accuracies(frame, target="label", **options):
    return regimes.compare_classifiers(frame, target, **options).scores["accuracy"]


@pytest.mark.parametrize(("name", "least"), [("Breast cancer", 0.94), ("Digits", 0.95)])
def test_qda_copes_with_collinear_and_constant_columns(name, least):
    frame = sample_table(name)
    assert accuracies(frame, frame.columns[-1], models=["qda"])["qda"] >= least


def test_a_huge_noise_column_costs_little(iris, random):
    before = accuracies(iris, "species")
    after = accuracies(iris.assign(volume=random.normal(0, 1e9, 150)), "species")
    assert list(before.index[:4]) == ["gaussian_nb", "bernoulli_nb", "lda", "qda"]
    assert before["gaussian_nb"] - after["gaussian_nb"] <= 0.03
    assert after["svc_rbf"] > 0.9


def test_units_change_nothing(table):
    rescaled = table.assign(signal=table["signal"] * 1e-7 + 3, noise=table["noise"] * 1e12)
    pd.testing.assert_series_equal(accuracies(table), accuracies(rescaled))


def test_a_rare_category_does_not_overrule_gaussian_nb(table):
    table["flag"] = np.where(table.index.isin([0, 2, 4]), "yes", "no")
    assert accuracies(table, models=["gaussian_nb"])["gaussian_nb"] > 0.8


@pytest.mark.parametrize("rows", [slice(50, None), slice(20, None)], ids=["two", "three classes"])
def test_scores_equal_scikit_learns(iris, rows):
    result = regimes.compare_classifiers(iris[rows], "species", models=["logistic"], repeats=1)
    names = {
        "accuracy": "accuracy",
        "balanced_accuracy": "balanced_accuracy",
        "f1": "f1_macro",
        "weighted_f1": "f1_weighted",
        "auc": "roc_auc_ovr",
        "log_loss": "neg_log_loss",
    }
    task, peer = result.task, make_pipeline(StandardScaler(), LogisticRegression())
    theirs = cross_validate(peer, task.data, task.y, cv=task.validation.folds, scoring=names)
    for name in names:
        expected = np.abs(theirs[f"test_{name}"])
        ours = result.scores.loc["logistic", [name, f"{name}_sd"]].tolist()
        assert ours == pytest.approx([expected.mean(), expected.std(ddof=1)], abs=1e-6)


def test_every_model_runs_or_says_why(table):
    scores = regimes.compare_classifiers(table, "label", models=CLASSIFIERS, repeats=1).scores
    assert "signal has negative or fractional" in scores.at["multinomial_nb", "note"]
    assert np.isnan(scores.at["multinomial_nb", "accuracy"])
    assert (scores.drop(["multinomial_nb", "baseline"])["accuracy"] > 0.7).all()
    assert scores.filter(like="svc", axis=0)["log_loss"].isna().all()


def test_an_impossible_nu_is_explained_and_the_default_is_possible(table):
    lopsided = table[(table["label"] == "up") | (table.index < 30)]
    given = regimes.compare_classifiers(lopsided, "label", models=["nu_svc", "lda"], nu=0.5)
    assert "need nu below 0.26" in given.scores.at["nu_svc", "note"]
    assert given.usable == ["lda"]
    assert given.metric == "balanced_accuracy"
    assert not np.isnan(accuracies(lopsided, models=["nu_svc"])["nu_svc"])


def test_multinomial_nb_is_for_counts_only(table, random):
    rates = np.where((table["label"] == "up").to_numpy()[:, None], [6, 2], [2, 6])
    table[["signal", "noise"]] = random.poisson(rates)
    result = regimes.compare_classifiers(table, "label")
    assert result.scores.at["multinomial_nb", "accuracy"] > 0.85
    with pytest.raises(regimes.InputError, match="negative"):
        result.predict(table.assign(noise=-1), "multinomial_nb")


@pytest.mark.parametrize(
    ("model", "setting"),
    [
        ("gaussian_nb", {"variance_smoothing": 1.0}),
        ("gaussian_nb", {"priors": {"up": 9, "down": 1}}),
        ("bernoulli_nb", {"threshold": 1.0}),
        ("bernoulli_nb", {"smoothing": 50}),
        ("trees_nb", {"smoothing": 50}),
        ("lda", {"shrinkage": 0.9}),
        ("qda", {"priors": {"up": 9, "down": 1}}),
        ("svc_rbf", {"gamma": 20}),
        ("svc_poly", {"degree": 2}),
        ("svc_sigmoid", {"coef0": -1}),
        ("svc_linear", {"C": 0.01}),
        ("svc_linear", {"tolerance": 1.0}),
        ("nu_svc", {"nu": 0.9}),
        ("nu_svc", {"kernel": "linear"}),
        ("linear_svc", {"penalty": "l1"}),
    ],
)
def test_a_setting_reruns_its_model_and_no_other(table, model, setting):
    before = regimes.compare_classifiers(table, "label", models=[model], folds=2, repeats=1)
    after = compare(before.task, CLASSIFIERS, [model], ModelSettings(**setting), earlier=before)
    assert not np.allclose(before.trials[model].answers.scores, after.trials[model].answers.scores)
    assert after.trials["baseline"] is before.trials["baseline"]


def test_kernel_svms_train_on_a_stated_sample(table):
    result = regimes.compare_classifiers(table, "label", models=["svc_rbf"], kernel_rows=100)
    assert "sample of 100 rows" in result.scores.at["svc_rbf", "note"]
    assert result.fitted("svc_rbf").estimator.shape_fit_[0] == 100


def test_a_sample_keeps_the_rarest_class():
    y = np.repeat([0, 1], [10_000, 3])
    assert np.bincount(y[sample_rows(y, 100)]).tolist() == [97, 3]


def test_more_columns_than_rows(random):
    side = np.arange(40) % 2
    wide = pd.DataFrame(random.normal(size=(40, 400)) + side[:, None] * 0.6).assign(label=side)
    assert accuracies(wide, repeats=1)["lda"] > 0.9
    assert regimes.project(wide, "label", repeats=1).separates


def test_the_test_allows_for_overlapping_folds(iris):
    result = regimes.compare_classifiers(iris, "species", models=["qda", "gaussian_nb"])
    lead = result.trials["qda"].folds["accuracy"] - result.trials["gaussian_nb"].folds["accuracy"]
    t = lead.mean() / np.sqrt((1 / 15 + 1 / 4) * lead.var(ddof=1))
    assert result.verdict.p_values["gaussian_nb"] == pytest.approx(2 * stats.t.sf(t, 14))
    assert "could be chance" in result.verdict.message


def test_a_real_lead_and_no_lead_are_told_apart(table, random):
    noise = regimes.compare_classifiers(table, "label", columns=["noise"])
    assert "No model is clearly better" in noise.verdict.message
    table["signal"] = random.normal(size=200) * np.where(table["label"] == "up", 6, 1)
    for test in (None, table[100:]):
        train = table if test is None else table[:100]
        rings = regimes.compare_classifiers(train, "label", test=test, models=["lda", "qda"])
        assert rings.verdict.message == "QDA is really ahead of every other model."


def test_predictions_follow_names_and_leave_blank_rows_blank(table):
    result = regimes.compare_classifiers(table, "label", models=["lda"])
    new = pd.DataFrame({"noise": [0, None, None], "predicted": "x", "signal": ["-3", "5", ""]})
    scored = result.predict(new)
    assert scored["new predicted"].fillna("").tolist() == ["down", "up", ""]
    assert (scored["new p(up)"] + scored["new p(down)"])[:2].tolist() == pytest.approx([1, 1])
    with pytest.raises(regimes.InputError, match="holds numbers in the training table"):
        result.predict(new.assign(signal="high"))


def test_regressors_work_in_any_unit_of_the_target(table, random):
    table["price"] = 1e6 * (table["signal"] + random.normal(0, 0.3, 200))
    result = regimes.compare_regressors(table, "price", repeats=1)
    scores = result.scores
    assert list(scores.index) == ["svr", "nu_svr", "linear_svr", "linear", "baseline"]
    assert (scores["r2"][:4] > 0.85).all()
    assert scores.at["baseline", "r2"] <= 0
    first = result.task.validation.folds[0].test
    pair = (result.task.y[first], result.trials["svr"].answers.predicted[: len(first)])
    peers = (metrics.r2_score, metrics.root_mean_squared_error, metrics.mean_absolute_error)
    ours = [values[0] for values in result.trials["svr"].folds.values()]
    assert ours == pytest.approx([peer(*pair) for peer in peers])
    with pytest.raises(regimes.InputError, match="labels, not numbers"):
        regimes.compare_regressors(table, "label")


def test_a_target_that_is_a_sum_of_columns_is_flagged(table):
    table["total"] = table["signal"] + table["noise"]
    assert regimes.compare_regressors(table, "total", models=["linear"]).notices[0].kind == "leak"


@pytest.mark.parametrize(
    ("name", "target", "least"),
    [
        ("penguins.csv", "species", 0.98),
        ("breast_cancer_kaggle.csv", "diagnosis", 0.95),
        ("winequality-red.csv", "quality", 0.57),
    ],
)
def test_real_tables_need_only_a_target(shared_data, name, target, least):
    frame = regimes.read_table(shared_data / "tables" / name)
    assert likely_target(frame) == target
    scores = accuracies(frame, target)
    assert scores.notna().all()
    assert scores["lda"] >= least
    projection = regimes.project(frame, target)
    assert projection.beats_guessing
    assert projection.separates == (target != "quality")
    assert len(projection.points) == len(frame)
