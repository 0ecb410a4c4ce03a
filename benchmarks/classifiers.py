"""Classifiers against a plain scikit-learn loop, and the projection against its bare algebra.

Run from the project's root: python benchmarks/classifiers.py [long_table] [categories] [projection]
"""

from collections.abc import Callable
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
import plotly.io
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import regimes
from measure import Timing, header, main, row, timed
from regimes.charts.learn.mistakes import calibration_chart, confusion_chart, roc_chart
from regimes.charts.learn.projection import Cloud, cloud_chart
from regimes.charts.learn.regions import region_chart
from regimes.charts.style import Figure
from regimes.learn.compare.comparison import Comparison
from regimes.learn.compare.cores import map_fits
from regimes.learn.compare.models import MOST_COMPONENTS
from regimes.learn.explain.mistakes import mistakes
from regimes.learn.explain.regions import decision_regions

PEERS = {
    "gaussian_nb": GaussianNB(),
    "bernoulli_nb": BernoulliNB(),
    "lda": LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.02),
    "qda": QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.02),
    "logistic": LogisticRegression(max_iter=500),
    "svc_rbf": SVC(),
    "baseline": DummyClassifier(),
}


def numbers(rows: int, columns: int) -> pd.DataFrame:
    X, y = make_classification(rows, columns, n_informative=8, n_classes=3, random_state=0)
    return pd.DataFrame(X).add_prefix("x").assign(label=y)


def labels(rows: int, columns: int, levels: int) -> pd.DataFrame:
    """A level is as rare as its rank, and ten columns bear on the three classes."""
    random, shares = np.random.default_rng(0), 1 / np.arange(1, levels + 1)
    codes = random.choice(levels, (rows, columns), p=shares / shares.sum())
    odds = random.normal(size=(10, levels, 3))[np.arange(10), codes[:, :10]].sum(axis=1)
    y = (odds + random.gumbel(size=odds.shape)).argmax(axis=1)
    return pd.DataFrame(codes).add_prefix("x").map("level {}".format).assign(label=y)


def plain_loop(table: pd.DataFrame, encoder: Any, ours: Comparison) -> pd.Series:
    """Accuracy alone, on the same folds, with a sample and components of the same size.

    Categories stay sparse for every model that can take them so.
    """
    X, y = table.drop(columns="label").to_numpy(), table["label"].to_numpy()
    random, accuracies = np.random.default_rng(0), []
    for train, test in ours.task.validation.folds:
        encoded = encoder.fit_transform(X[train]), encoder.transform(X[test])
        dense = [part.toarray() if hasattr(part, "toarray") else part for part in encoded]
        sample = random.permutation(len(train))[: ours.settings.kernel_rows]
        accuracies.append({})
        for key in ours.models:
            known, unknown = dense if key in ("gaussian_nb", "lda", "qda") else encoded
            rows, model = sample if key == "svc_rbf" else slice(None), clone(PEERS[key])
            if key in ("lda", "qda") and known.shape[1] > MOST_COMPONENTS:
                model = make_pipeline(PCA(MOST_COMPONENTS, random_state=0), model)
            model.fit(known[rows], y[train][rows])
            accuracies[-1][key] = np.mean(model.predict(unknown) == y[test])
    return pd.DataFrame(accuracies).mean()


def against_plain_loop(label: str, table: pd.DataFrame, encoder: Any) -> Comparison:
    compare, began = regimes.compare_classifiers, process_time()
    ours = timed(lambda: compare(table, "label"))
    midway = process_time()
    peer = timed(lambda: plain_loop(table, encoder, ours.result))
    header("Default comparison", "Plain loop")
    row(label, ours, peer, f"CPU {midway - began:.0f} s against {process_time() - midway:.0f} s")
    accuracies = {"Regimes": ours.result.scores["accuracy"], "plain loop": peer.result}
    print(pd.DataFrame(accuracies).round(3))
    return ours.result


def report_charts(label: str, build: Callable[[], list[Figure]]) -> None:
    seconds, _, size = timed(lambda: sum(len(plotly.io.to_json(chart)) for chart in build()))
    print(f"{label:<32}{seconds:>7.2f} s{size / 1e6:>7.2f} MB sent")


def long_table() -> None:
    table = numbers(100_000, 20)
    ours = against_plain_loop("100,000 rows, 20 numbers", table, StandardScaler())
    projected = regimes.project(table, "label")
    task = projected.task
    cloud = Cloud(task, task.validation.tested, projected.held_out.to_numpy(), ["LD1", "LD2"])
    plotly.io.to_json(cloud_chart(cloud))  # Plotly loads its validators on first use

    def errors() -> list[Figure]:
        found = mistakes(ours, "qda")
        return [chart(found) for chart in (confusion_chart, roc_chart, calibration_chart)]

    def regions() -> list[Figure]:
        plane = decision_regions(ours, ("x0", "x1"), ours.usable)
        return [region_chart(plane, region, task.classes) for region in plane.regions.values()]

    report_charts("Projection chart", lambda: [cloud_chart(cloud)])
    report_charts("Confusion, ROC and calibration", errors)
    report_charts("Decision regions of all models", regions)


def categories() -> None:
    indicators = OneHotEncoder(max_categories=31, handle_unknown="infrequent_if_exist")
    encoder = make_pipeline(indicators, StandardScaler(with_mean=False))
    against_plain_loop("2,500 rows, 100 columns of 200 categories", labels(2500, 100, 200), encoder)


def bare_algebra(X: np.ndarray, folds: list[Any]) -> None:
    """What no exact fit can skip, for all rows and for each fold, on the same cores."""

    def solve(rows: np.ndarray) -> None:
        products = rows.T @ rows if len(rows) > rows.shape[1] else rows @ rows.T
        (np.linalg.eigh if rows.shape[1] > MOST_COMPONENTS else np.linalg.cholesky)(products)

    map_fits(lambda rows: solve(X[rows]), [slice(None), *(fold.train for fold in folds)])


def cpu_time(work: Callable[[], Any]) -> Timing:
    """Over all cores, the lesser of two runs."""
    seconds = []
    for _ in range(2):
        began = process_time()
        timing = timed(work)
        seconds.append(process_time() - began)
    return timing._replace(seconds=min(seconds))


def projection() -> None:
    def measure(rows: int, columns: int) -> tuple[float, float]:
        table = numbers(rows, columns)
        ours = cpu_time(lambda: regimes.project(table, "label"))
        task = ours.result.task
        X = task.data + np.random.default_rng(0).normal(size=task.data.shape)  # of full rank
        floor = cpu_time(lambda: bare_algebra(X, task.validation.folds))
        row(f"{rows:,} × {columns:,}", ours, floor)
        return ours.seconds, floor.seconds

    header("Projection, CPU time, rows × columns", "Bare algebra")
    for rows, columns in ((50_000, 20), (10_000, 30), (2_000, 100), (200, 500)):
        ours, floor = np.divide(measure(rows, 10 * columns), measure(rows, columns))
        print(f"| Ten times the columns | {ours:.1f} times as long | {floor:.1f} times | | | |")


if __name__ == "__main__":
    main(long_table, categories, projection)
