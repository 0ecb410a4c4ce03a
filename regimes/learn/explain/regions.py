"""What each model would say everywhere on a plane, had it only two columns to learn from."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from regimes.arrays import Floats, Integers
from regimes.errors import InputError
from regimes.learn.compare.comparison import Comparison
from regimes.learn.compare.cores import map_fits
from regimes.learn.compare.fitting import fit, sample_rows
from regimes.learn.compare.models import Lesson
from regimes.learn.explain.margins import clearance, is_svm, support_vectors
from regimes.learn.prepare.encoding import TableEncoder
from regimes.learn.prepare.table_task import TableTask

MOST_ROWS = 600
_CELLS_PER_SIDE = 110


@dataclass(frozen=True, eq=False)
class Region:
    """Grids are (y, x). A model that cannot run has none, and says why."""

    name: str
    classes: Integers | None = None
    clearance: Floats | None = None  # of an SVM, whose margins lie where this is 1
    support: Integers | None = None  # rows of `Plane.points`
    failure: str = ""


@dataclass(frozen=True, eq=False)
class Plane:
    """In the table's own units. Every model learns from the same `points`, which are all drawn."""

    columns: tuple[str, str]
    x: Floats
    y: Floats
    points: Floats
    labels: Integers
    regions: dict[str, Region]


def decision_regions(
    comparison: Comparison, columns: tuple[str, str], models: Iterable[str]
) -> Plane:
    task = comparison.task
    assert isinstance(task, TableTask)
    if len(set(columns)) < 2 or not set(columns) <= set(task.numbers):
        raise InputError("Decision regions need two different columns of numbers. Choose two.")
    names = [feature.name for feature in task.features]
    positions = [names.index(name) for name in columns]
    data, y = task.training
    rows = sample_rows(y, MOST_ROWS)
    data, y = data[rows][:, positions], y[rows]
    encoder = TableEncoder([task.features[k] for k in positions], data)
    points = encoder.encode(data, "plain")
    across, up = (_ticks(values) for values in points.T)
    grid = np.column_stack([axis.ravel() for axis in np.meshgrid(across, up)])

    def region(key: str) -> Region:
        model = comparison.models[key]
        try:
            X = encoder.encode(data, model.view)
            fitted = fit(model, comparison.settings, Lesson(X, y, task.classes))
            cells = encoder.encode(grid, "scaled") if model.view == "scaled" else grid.clip(0)
            winners = fitted.answer(cells).predicted
        except InputError as error:
            return Region(model.name, failure=str(error))
        svm, shape = fitted.estimator, (len(up), len(across))
        if not is_svm(svm):
            return Region(model.name, winners.reshape(shape))
        support = fitted.rows[support_vectors(svm, X[fitted.rows], y[fitted.rows])]
        margins = clearance(svm, cells, winners).reshape(shape)
        return Region(model.name, winners.reshape(shape), margins, support)

    keys = list(models)
    regions = dict(zip(keys, map_fits(region, keys), strict=True))
    return Plane(columns, across, up, points, y, regions)


def _ticks(values: Floats) -> Floats:
    """Over all the values, but for any so wild that the rest would shrink to a line."""
    low, high = np.quantile(values, [0.02, 0.98])
    if high > low:
        values = values.clip(2 * low - high, 2 * high - low)
    room = 0.06 * np.ptp(values) or 1.0
    return np.linspace(values.min() - room, values.max() + room, _CELLS_PER_SIDE)
