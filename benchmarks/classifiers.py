"""The default comparison on a large table, against a plain scikit-learn loop, and its charts.

Run from the project's root: python benchmarks/classifiers.py [ROWS]
"""

import sys
from collections.abc import Callable
from time import perf_counter
from typing import TypeVar

import numpy as np
import pandas as pd
import plotly.io
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import regimes
from regimes.charts.learn.mistakes import calibration_chart, confusion_chart, roc_chart
from regimes.charts.learn.projection import Cloud, cloud_chart
from regimes.charts.learn.regions import region_chart
from regimes.charts.style import Figure
from regimes.learn.compare.comparison import Comparison
from regimes.learn.explain.mistakes import mistakes
from regimes.learn.explain.regions import decision_regions

Result = TypeVar("Result")
PEERS = {
    "gaussian_nb": GaussianNB(),
    "bernoulli_nb": BernoulliNB(),
    "lda": LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.02),
    "qda": QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.02),
    "logistic": LogisticRegression(max_iter=500),
    "svc_rbf": SVC(),
    "baseline": DummyClassifier(),
}


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = perf_counter()
    return work(), perf_counter() - started


def plain_loop(X: np.ndarray, y: np.ndarray, ours: Comparison) -> pd.Series:
    """Accuracy alone, on the same folds, with the kernel SVM on a sample of the same size."""
    random, accuracies = np.random.default_rng(0), []
    for train, test in ours.task.validation.folds:
        scaler = StandardScaler().fit(X[train])
        known, unknown = scaler.transform(X[train]), scaler.transform(X[test])
        sample = random.permutation(len(train))[: ours.settings.kernel_rows]
        accuracies.append({})
        for key in ours.models:
            rows = sample if key == "svc_rbf" else slice(None)
            model = clone(PEERS[key]).fit(known[rows], y[train][rows])
            accuracies[-1][key] = np.mean(model.predict(unknown) == y[test])
    return pd.DataFrame(accuracies).mean()


def report_charts(label: str, build: Callable[[], list[Figure]]) -> None:
    size, seconds = timed(lambda: sum(len(plotly.io.to_json(chart)) for chart in build()))
    print(f"{label:<32}{seconds:>7.2f} s{size / 1e6:>7.2f} MB sent")


def main(n_rows: int) -> None:
    X, y = make_classification(n_rows, 20, n_informative=8, n_classes=3, random_state=0)
    table = pd.DataFrame(X).add_prefix("x").assign(label=y)
    compare, project = regimes.compare_classifiers, regimes.project
    ours, mine = timed(lambda: compare(table, "label"))
    accuracies, theirs = timed(lambda: plain_loop(X, y, ours))
    print(pd.DataFrame({"Regimes": ours.scores["accuracy"], "plain loop": accuracies}).round(3))
    print(f"{n_rows:,} rows, {ours.task.validation.description}")
    print(f"Regimes {mine:.2f} s, plain loop {theirs:.2f} s, ratio {mine / theirs:.2f}")

    projection, seconds = timed(lambda: project(table, "label"))
    print(f"{'Projection':<32}{seconds:>7.2f} s")
    task = projection.task
    cloud = Cloud(task, task.validation.tested, projection.held_out.to_numpy(), ["LD1", "LD2"])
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


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
