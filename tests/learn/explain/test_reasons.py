"""Class profiles, explained rows, margins and mistakes."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import softmax
from sklearn import metrics
from sklearn.svm import SVC

import regimes
from regimes.charts.learn.mistakes import calibration_chart, confusion_chart
from regimes.charts.learn.regions import region_chart
from regimes.learn.compare.models import BASELINE, CLASSIFIERS
from regimes.learn.explain.explanation import explain_row
from regimes.learn.explain.margins import weight_norms
from regimes.learn.explain.mistakes import mistakes
from regimes.learn.explain.profiles import profile
from regimes.learn.explain.regions import decision_regions
from regimes.learn.wording import shortened_apart


def quick(frame, target, *models, **options):
    return regimes.compare_classifiers(frame, target, models=models, repeats=1, **options)


def test_iris_in_its_own_units(iris):
    result = quick(iris, "species", "gaussian_nb")
    found = profile(result.task)
    variances = [0.121764, 0.140816, 0.029556, 0.010884]
    assert found.priors.tolist() == pytest.approx([1 / 3] * 3)
    assert found.means.loc["setosa"].tolist() == pytest.approx([5.006, 3.428, 1.462, 0.246])
    assert found.variances.loc["setosa"].tolist() == pytest.approx(variances)
    fitted = result.fitted("gaussian_nb").estimator.var_[0] * result.encoder.scale**2
    assert fitted == pytest.approx(variances)
    expected = iris[:50].corr(numeric_only=True)
    np.testing.assert_allclose(found.correlations["setosa"], expected)
    assert not found.independence.holds
    assert not found.equal_covariances.holds


def test_each_assumption_fails_only_when_broken(table):
    def verdicts(frame):
        found = profile(quick(frame, "label").task)
        return found.independence.holds, found.equal_covariances.holds

    wide = table["noise"] * np.where(table["label"] == "up", 3, 1)
    assert verdicts(table) == (True, True)
    assert verdicts(table.assign(noise=table["noise"] + table["signal"])) == (False, True)
    assert verdicts(table.assign(noise=wide)) == (True, False)


@pytest.mark.parametrize(
    "model", ["gaussian_nb", "bernoulli_nb", "multinomial_nb", "trees_nb", "lda", "qda"]
)
def test_prior_times_likelihood_gives_the_posterior(iris, model):
    iris.iloc[:, :4] = (iris.iloc[:, :4] * 10).round()
    priors = {"setosa": 1, "versicolor": 2, "virginica": 5}
    bayes = explain_row(quick(iris, "species", model, priors=priors), model, 70).bayes
    assert bayes["prior"].tolist() == pytest.approx([1 / 8, 2 / 8, 5 / 8])
    joint = np.log(bayes["prior"]) + bayes["log_likelihood"]
    np.testing.assert_allclose(softmax(joint), bayes["posterior"], atol=1e-9)


def test_a_likelihood_is_a_density_in_the_tables_units(iris):
    setosa = iris.iloc[:50, :4]
    expected = stats.norm.logpdf(setosa.iloc[0], setosa.mean(), setosa.std(ddof=0)).sum()
    bayes = explain_row(quick(iris, "species", "gaussian_nb"), "gaussian_nb", 0).bayes
    assert bayes.at["setosa", "log_likelihood"] == pytest.approx(expected)


@pytest.mark.parametrize("model", [key for key in CLASSIFIERS if key != BASELINE])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_column_that_decides_a_row_comes_first(model, n_classes):
    y = np.arange(150) % n_classes
    colours = np.array([*"rgbx"])[np.where(np.arange(150) < 140, y, 3)]
    frame = pd.DataFrame({"noise": np.arange(150) // 6 % 2, "colour": colours, "y": y})
    result = quick(frame, "y", model, columns=["noise", "colour"])
    for row in range(n_classes):
        found = explain_row(result, model, row)
        assert found.predicted == str(row) != found.contributions.runner_up
        assert found.contributions.columns.index.tolist() == ["colour", "noise"]
        assert found.contributions.columns["colour"] > 0


@pytest.mark.parametrize("model", ["gaussian_nb", "bernoulli_nb", "multinomial_nb"])
def test_naive_bayes_columns_and_priors_add_up_to_the_log_odds(iris, model):
    counts = iris.assign(**(iris.iloc[:, :4] * 10).round())[:130]
    found = explain_row(quick(counts, "species", model), model, 70)
    pair = found.bayes.loc[[found.predicted, found.contributions.runner_up]]
    assert list(pair.index) == list(found.bayes["posterior"].nlargest(2).index)
    assert found.contributions.columns.sum() == pytest.approx(-np.diff(pair["log_likelihood"])[0])
    assert found.contributions.rest == pytest.approx(-np.diff(np.log(pair["prior"]))[0])


@pytest.mark.parametrize("model", ["lda", "logistic", "svc_linear", "linear_svc"])
@pytest.mark.parametrize("width", [1, 320], ids=["narrow", "behind components"])
def test_a_linear_models_rest_is_its_intercept(table, random, model, width):
    frame = table[:40].join(pd.DataFrame(random.normal(size=(40, width))))
    result = quick(frame, "label", model, folds=2)
    found, fitted = explain_row(result, model, 1), result.fitted(model)
    side = 1 if found.predicted == "up" else -1
    assert found.contributions.rest == pytest.approx(
        side * fitted.last_step.intercept_[0], abs=1e-9
    )


def test_long_class_names_stay_different_in_every_chart(iris):
    start = "Complaint about the billing of a business account: "
    result = quick(iris.assign(species=start + iris["species"]), "species", "lda")
    found = mistakes(result, "lda")
    plane = decision_regions(result, tuple(iris.columns[:2]), ["lda"])
    legends = [
        calibration_chart(found),
        region_chart(plane, plane.regions["lda"], result.task.classes),
    ]
    shown = [[trace["name"] for trace in chart["data"][-3:]] for chart in legends]
    for names in (*shown, confusion_chart(found)["layout"]["xaxis"]["ticktext"]):
        assert [name.split("…")[1] for name in names] == ["setosa", "versicolor", "virginica"]


def test_names_are_never_cut_to_one_text(random):
    for _ in range(200):
        names = {"".join(random.choice(["aaaaaaaaa", "b", " "], 9)) for _ in range(12)}
        assert len(set(shortened_apart(names, 12))) == len(names)


@pytest.mark.parametrize("first", [0, 50], ids=["three", "two classes"])
def test_kernel_norms_match_linear_weights(iris, first):
    X = iris.iloc[first:, :4].to_numpy()
    svm = SVC(kernel="linear").fit(X, iris["species"][first:])
    np.testing.assert_allclose(weight_norms(svm, X), np.linalg.norm(svm.coef_, axis=1))


@pytest.mark.parametrize("model", ["svc_linear", "linear_svc"])
def test_a_signed_distance_is_that_to_the_boundary(table, model):
    result = quick(table, "label", model)
    svm, X = result.fitted(model).estimator, result.encoder.encode(result.task.data, "scaled")
    for row in (0, 1):
        found = explain_row(result, model, row)
        expected = abs(svm.decision_function(X[[row]])[0]) / np.linalg.norm(svm.coef_)
        assert found.distances["distance"].tolist() == pytest.approx([expected])
        assert {found.predicted, found.distances["against"][0]} == {"up", "down"}


def test_regions_are_in_own_units_with_support_vectors_inside_margins(iris):
    result = quick(iris, "species", "lda", "svc_rbf", "linear_svc")
    plane = decision_regions(result, ("petal length (cm)", "petal width (cm)"), result.usable)
    cells = tuple(
        np.abs(ticks[:, None] - values).argmin(axis=0)
        for ticks, values in zip((plane.y, plane.x), plane.points.T[::-1], strict=True)
    )
    for region in plane.regions.values():
        assert np.mean(region.classes[cells] == plane.labels) > 0.9
    svm = plane.regions["svc_rbf"]
    assert svm.clearance[cells][svm.support].max() < 1.05
    assert np.delete(svm.clearance[cells], svm.support).min() > 0.9
    assert plane.regions["lda"].support is None
    with pytest.raises(regimes.InputError, match="two different columns"):
        decision_regions(result, ("petal width (cm)",) * 2, ["lda"])


def test_mistakes_equal_scikit_learns(iris):
    result = quick(iris, "species", "bernoulli_nb", "svc_rbf")
    found, answers = mistakes(result, "bernoulli_nb"), result.trials["bernoulli_nb"].answers
    pair = (result.task.y[result.task.validation.tested], answers.predicted)
    np.testing.assert_array_equal(found.confusion, metrics.confusion_matrix(*pair))
    expected = pd.DataFrame(metrics.precision_recall_fscore_support(*pair, average=None)).T
    np.testing.assert_allclose(found.per_class, expected)
    area = metrics.roc_auc_score(pair[0] == 1, answers.scores[:, 1])
    assert found.roc[1].area == pytest.approx(area)
    assert len(found.calibration) == 3
    assert not mistakes(result, "svc_rbf").calibration
