"""Rows on the axes that best separate their classes (LDA), and on those of most variance (PCA)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import pairwise_distances_argmin

from regimes.arrays import Floats
from regimes.data.files.documents import Tabular
from regimes.errors import InputError, Notice
from regimes.learn.compare.comparison import Comparison, beside, compare
from regimes.learn.compare.components import leading_components
from regimes.learn.compare.cores import while_fitting
from regimes.learn.compare.fitting import Fitted, fit
from regimes.learn.compare.models import BASELINE, MAJORITY, Lesson, Model, with_few_enough_columns
from regimes.learn.compare.settings import ModelSettings
from regimes.learn.compare.significance import LEVEL, p_value
from regimes.learn.explain.fisher import FisherAxes
from regimes.learn.prepare.folds import Plan
from regimes.learn.prepare.survey import survey
from regimes.learn.prepare.table_task import Choices, TableTask, prepare
from regimes.learn.prepare.target import is_continuous
from regimes.options import require_whole, sort_options
from regimes.threads import Progress

MOST_AXES = 3
#: Stricter than the leaderboard, because a picture persuades more than a table.
_STRICT_LEVEL = 0.01
#: The share of each class, on average, that must lie on its own side for a picture to show gaps.
APART = 0.85
_NO_VARIATION = "The columns do not vary among the rows in use. Choose other columns."
_FEW_FOLDS = range(2, 10)  # so few could show almost nothing at that level


@dataclass(frozen=True, eq=False)
class Axes:
    """`points` has the training rows, under their table's index, and a column per axis."""

    points: pd.DataFrame
    shares: pd.Series  # of the separation between classes, or for PCA of the variance
    loadings: pd.DataFrame  # each encoded column's correlation with each axis

    def first(self, count: int) -> "Axes":
        names = self.points.columns[:count]
        return Axes(self.points[names], self.shares[names], self.loadings[names])


@dataclass(frozen=True, eq=False)
class Projection:
    """`held_out` places each of `Validation.tested` by axes that were found without it."""

    task: TableTask
    lda: Axes
    pca: Axes
    held_out: pd.DataFrame
    comparison: Comparison  # LDA against the baselines

    @property
    def points(self) -> pd.DataFrame:
        """Every used row, on axes fitted to all of them."""
        return self.lda.points

    @property
    def notices(self) -> tuple[Notice, ...]:
        task = self.task
        if not is_continuous(task.frame[task.target]):
            return task.notices
        message = (
            f"{task.target} looks like a quantity, but here each of its values is a class. "
            "Choose a column of labels, or predict it with regressors on the Classifiers page."
        )
        return (Notice("quantity", message), *task.notices)

    @property
    def separates(self) -> bool:
        """Whether the classes lie apart on rows that LDA has not seen, given all of its axes."""
        apart = self.comparison.scores.at["lda", "balanced_accuracy"] >= APART
        return self.beats_guessing and bool(apart)

    @property
    def apart_as_drawn(self) -> float:
        """The share of a class's held-out points that is nearest its own centre, on average."""
        y = self.task.y[self.task.validation.tested]
        centres = self.held_out.groupby(y).mean()
        nearest = centres.index[pairwise_distances_argmin(self.held_out, centres)]
        return float(pd.Series(nearest == y).groupby(y).mean().mean())

    @property
    def beats_guessing(self) -> bool:
        """Whether LDA clearly beats guessing on rows that it has not seen."""
        scores, p_values = self.comparison.scores, self.comparison.verdict.p_values
        metric = self.comparison.metric
        ahead = scores.at["lda", metric] > scores.at[BASELINE, metric]
        return bool(ahead and p_values[BASELINE] < self._level)

    @property
    def differs(self) -> bool:
        """Whether it at least ranks them better than chance, as it may for a rare class."""
        gains = self.comparison.trials["lda"].folds["auc"] - 0.5
        clear = p_value(gains, self.task.validation) < self._level / 10
        return self.beats_guessing or bool(clear and np.nanmean(gains) > 0)

    @property
    def _level(self) -> float:
        return LEVEL if len(self.task.validation.folds) in _FEW_FOLDS else _STRICT_LEVEL

    def first(self, axes: int) -> "Projection":
        """With at most so many axes."""
        lda, held_out = self.lda.first(axes), self.held_out.iloc[:, :axes]
        return Projection(self.task, lda, self.pca.first(axes), held_out, self.comparison)

    @property
    def table(self) -> pd.DataFrame:
        """Each used row with its coordinates: fitted, held out where it was, and principal."""
        task = self.task
        parts = [
            self.points.reset_index(drop=True),
            self.held_out.set_axis(task.validation.tested).add_suffix(" held out"),
            self.pca.points.reset_index(drop=True),
        ]
        rows = task.frame.iloc[task.rows]
        if task.test_frame is not None:
            rows = pd.concat([rows, task.test_frame])
        coordinates = pd.concat(parts, axis=1).reindex(range(len(rows)))
        return beside(rows.reset_index(drop=True), coordinates)


def project(
    table: Tabular, target: str, axes: int = 2, *, test: Tabular | None = None, **options: Any
) -> Projection:
    """Up to three axes, and one fewer than the classes. `options` are of `Choices` and `Plan`."""
    require_whole("axes", axes, 1)
    choices, plan = sort_options(options, Choices, Plan)
    return project_task(prepare(survey(table, target), choices, plan, test)).first(axes)


@while_fitting()
def project_task(task: TableTask, progress: Progress | None = None) -> Projection:
    """With as many axes as there can be. One fit in each fold serves the verdict and the chart."""
    points, lda, pca = _fitted_axes(task)
    placed: dict[int, Floats] = {}

    def place(number: int, fitted: Fitted, X: Floats, X_test: Floats) -> None:
        if number < task.validation.per_round and hasattr(fitted.estimator, "transform"):
            tested, trained = map(fitted.estimator.transform, (X_test, X))
            placed[number] = _lined_up(tested, trained, points[task.validation.folds[number].train])

    comparison = compare(task, _MODELS, ["lda"], ModelSettings(), progress, witness=place)
    if not comparison.trials["lda"].answers:
        raise InputError(_NO_VARIATION)
    held_out = np.vstack([placed[number] for number in sorted(placed)])[:, : len(lda.shares)]
    index = lda.points.index
    tested = index[task.validation.tested] if task.test_frame is None else task.test_frame.index
    return Projection(task, lda, pca, pd.DataFrame(held_out, tested, lda.shares.index), comparison)


def _fitted_axes(task: TableTask) -> tuple[Floats, Axes, Axes]:
    """The training rows on all of LDA's axes, then the leading axes of LDA and of PCA."""
    data, y = task.training
    encoder = task.encoder(data)
    X = encoder.encode(data, "scaled")
    if not X.any():
        raise InputError(_NO_VARIATION)

    def axes_of(points: Floats, shares: Floats, prefix: str) -> tuple[Axes, Floats]:
        names = [f"{prefix}{k + 1}" for k in range(min(points.shape[1], MOST_AXES))]
        shown = points[:, : len(names)]
        loadings = X.T @ shown / len(X) / shown.std(axis=0).clip(1e-12)
        # The sign of an axis is arbitrary, so let its strongest column point right or up.
        signs = np.where(loadings.max(axis=0) >= -loadings.min(axis=0), 1.0, -1.0)
        frames = (
            pd.DataFrame(shown * signs, task.frame.index[task.rows], names),
            pd.Series(np.nan_to_num(shares[: len(names)]).clip(0, 1), names),
            pd.DataFrame(loadings * signs, encoder.names, names),
        )
        return Axes(*frames), signs

    fitted = fit(_MODELS["lda"], ModelSettings(), Lesson(X, y, task.classes))
    points = fitted.estimator.transform(X)
    lda, signs = axes_of(points, fitted.last_step.shares_, "LD")
    points[:, : len(signs)] *= signs
    principal = X @ leading_components(X, min(MOST_AXES, *X.shape)).T
    shares = np.sum(principal**2, axis=0) / np.einsum("ij,ij", X, X)
    return points, lda, axes_of(principal, shares, "PC")[0]


def _lined_up(tested: Floats, trained: Floats, wanted: Floats) -> Floats:
    """A fold's test rows on its own axes, turned so that its training rows match `wanted`."""
    centre = trained.mean(axis=0)
    left, _, right = np.linalg.svd((trained - centre).T @ wanted, full_matrices=False)
    return np.asarray((tested - centre) @ left @ right + wanted.mean(axis=0))


def _lda(_settings: ModelSettings, lesson: Lesson) -> Any:
    """Shrinkage that vanishes as rows outnumber columns, leaving Fisher's own axes."""
    rows, columns = lesson.X.shape
    lda = FisherAxes(float(np.clip((columns / rows) ** 2, 1e-6, 0.5)))
    return with_few_enough_columns(lda, lesson)


_MODELS = {"lda": Model("LDA", _lda), BASELINE: MAJORITY}
