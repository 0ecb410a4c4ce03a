"""Rows on the axes that best separate their classes (LDA), and on those of most variance (PCA)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import pairwise_distances_argmin

from regimes.arrays import Floats
from regimes.data.files.documents import Tabular
from regimes.errors import InputError, Notice
from regimes.learn.compare.comparison import Comparison, beside, compare
from regimes.learn.compare.cores import while_fitting
from regimes.learn.compare.estimators import ShrunkTowardsUnit
from regimes.learn.compare.fitting import fit
from regimes.learn.compare.models import BASELINE, MAJORITY, Lesson, Model, with_few_enough_columns
from regimes.learn.compare.settings import ModelSettings
from regimes.learn.compare.significance import LEVEL, p_value
from regimes.learn.prepare.folds import Fold, Plan
from regimes.learn.prepare.survey import survey
from regimes.learn.prepare.table_task import Choices, TableTask, prepare
from regimes.learn.prepare.target import is_continuous
from regimes.options import require_whole, sort_options
from regimes.threads import Progress, map_on_cores

MOST_AXES = 3
#: Stricter than the leaderboard, because a picture persuades more than a table.
_STRICT_LEVEL = 0.01
#: The share of each class, on average, that must lie on its own side for a picture to show gaps.
APART = 0.85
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
    """With as many axes as there can be."""
    data = task.training[0]
    encoder = task.encoder(data)
    X = encoder.encode(data, "scaled")
    comparison = compare(task, _MODELS, ["lda"], ModelSettings(), progress)
    if not comparison.trials["lda"].answers or not X.any():
        raise InputError("The columns do not vary among the rows in use. Choose other columns.")
    fitted = comparison.fitted("lda")
    origin = fitted.estimator.transform(X).mean(axis=0)
    index = task.frame.index[task.rows]

    def axes_of(points: Floats, shares: Floats, prefix: str) -> tuple[Axes, Floats]:
        names = [f"{prefix}{k + 1}" for k in range(min(points.shape[1], MOST_AXES))]
        shown = points[:, : len(names)]
        loadings = X.T @ shown / len(X) / shown.std(axis=0).clip(1e-12)
        # The sign of an axis is arbitrary, so let its strongest column point right or up.
        signs = np.where(loadings.max(axis=0) >= -loadings.min(axis=0), 1.0, -1.0)
        frames = (
            pd.DataFrame(shown * signs, index, names),
            pd.Series(np.nan_to_num(shares[: len(names)]).clip(0, 1), names),
            pd.DataFrame(loadings * signs, encoder.names, names),
        )
        return Axes(*frames), signs

    points = fitted.estimator.transform(X) - origin
    lda, signs = axes_of(points, fitted.last_step.explained_variance_ratio_, "LD")
    principal = PCA(min(MOST_AXES, *X.shape), random_state=0).fit(X)
    pca, _ = axes_of(principal.transform(X), principal.explained_variance_ratio_, "PC")

    first_round = task.validation.folds[: task.validation.per_round]
    placed = map_on_cores(lambda fold: _held_out(task, fold, points), first_round)
    tested = index[task.validation.tested] if task.test_frame is None else task.test_frame.index
    held_out = pd.DataFrame(np.vstack(placed)[:, : len(signs)] * signs, tested, lda.points.columns)
    return Projection(task, lda, pca, held_out, comparison)


def _held_out(task: TableTask, fold: Fold, reference: Floats) -> Floats:
    """A fold's test rows on its own axes, turned so that its training rows match `reference`."""
    encoder = task.encoder(task.data[fold.train])
    X, X_test = (encoder.encode(task.data[rows], "scaled") for rows in fold)
    lda = fit(_MODELS["lda"], ModelSettings(), X, task.y[fold.train], task.classes).estimator
    trained, wanted = lda.transform(X), reference[fold.train]
    centre = trained.mean(axis=0)
    left, _, right = np.linalg.svd((trained - centre).T @ wanted, full_matrices=False)
    return np.asarray((lda.transform(X_test) - centre) @ left @ right + wanted.mean(axis=0))


def _lda(_settings: ModelSettings, lesson: Lesson) -> Any:
    """Shrinkage that vanishes as rows outnumber columns, leaving Fisher's own axes."""
    rows, columns = lesson.X.shape
    covariance = ShrunkTowardsUnit(float(np.clip((columns / rows) ** 2, 1e-6, 0.5)))
    lda = LinearDiscriminantAnalysis(solver="eigen", covariance_estimator=covariance)
    return with_few_enough_columns(lda, lesson.X)


_MODELS = {"lda": Model("LDA", _lda), BASELINE: MAJORITY}
