"""The column to predict: which it may be, and its classes or numbers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regimes.arrays import Floats, Integers
from regimes.data.parsing.vocabulary import fold
from regimes.errors import InputError, Notice
from regimes.learn.prepare.cells import FEW_VALUES, as_numbers, numbers_in
from regimes.learn.prepare.labels import as_labels, find_labels, labels_of
from regimes.learn.wording import counted, listed

MOST_CLASSES = 100
#: One row of each class in each of five folds, or else the least that leaves two to train on.
_COMFORTABLE_CLASS, _SMALLEST_CLASS = 5, 3
_AFFORDABLE_LOSS = 0.1
_FEWEST_NUMBERS = 10
_USUAL_NAMES = (
    "target", "label", "class", "y", "outcome", "regime", "species", "diagnosis", "sentiment",
    "result", "survived", "churn", "category", "标签", "类别",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Target:
    """`values` are numbers or positions in `classes`, and NaN for a row that cannot be used."""

    name: str
    values: Floats
    classes: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()

    def read(self, column: pd.Series) -> "Target":
        """The same target in a test table."""
        if not self.classes:
            values = as_numbers(column)
            notices = _unlabelled(np.isnan(values).sum(), self.name, "test row")
        else:
            codes = find_labels(column, pd.Index(self.classes))
            values = np.where(codes < 0, np.nan, codes)
            notices = _unlabelled(np.isnan(codes).sum(), self.name, "test row")
            if len(new := as_labels(column[codes < 0])):
                message = (
                    f"Set aside {counted(len(new), 'test row')} of classes that no model was "
                    f"trained on: {listed(new.unique())}."
                )
                notices += (Notice("unknown_class", message),)
        if np.isnan(values).all():
            known = f" Its classes are {listed(self.classes)}." if self.classes else ""
            raise InputError(
                f"No row of the test file has a value of {self.name} like the training table's."
                f"{known} To label rows that have none, score the file instead."
            )
        return Target(self.name, values, self.classes, notices)


def likely_target(frame: pd.DataFrame) -> str:
    """A column with a usual name, or else labels at either end, or else the last column."""
    names = list(frame.columns)
    folded = {fold(name): name for name in names}
    usual = [folded[name] for name in _USUAL_NAMES if name in folded]
    for name in [*usual, names[-1], names[0]]:
        distinct = frame[name].nunique()
        labels = frame[name].dtype.kind in "Ob" and distinct <= min(MOST_CLASSES, len(frame) / 2)
        if distinct > 1 and (labels or name in usual):
            return str(name)
    return str(names[-1])


def is_continuous(column: pd.Series) -> bool:
    """Whole numbers with at most twenty values are classes. So are any two values."""
    values = numbers_in(column)
    if values is None:
        return False
    distinct = np.unique(values[np.isfinite(values)])
    return len(distinct) > FEW_VALUES or (len(distinct) > 2 and bool((distinct % 1).any()))


def numbers_of(column: pd.Series) -> Target:
    name, values = str(column.name), numbers_in(column)
    if values is None:
        raise InputError(f"{name} holds labels, not numbers. Compare classifiers instead.")
    known = values[np.isfinite(values)]
    if len(known) < _FEWEST_NUMBERS:
        raise InputError(
            f"{name} has a number in {counted(len(known))}, and at least {_FEWEST_NUMBERS} are "
            "needed. Add rows, or choose another target."
        )
    if known.min() == known.max():
        raise InputError(f"{name} never changes, so there is nothing to predict. Choose another.")
    return Target(name, values, (), _unlabelled(len(values) - len(known), name))


def classes_of(column: pd.Series) -> Target:
    name, (codes, levels, respelled) = str(column.name), labels_of(column)
    classes = tuple(levels)
    if len(classes) < 2:
        found = f"only one class, {listed(classes)}" if classes else "no labels"
        raise InputError(
            f"{name} has {found}, and at least two classes are needed. "
            "Choose another column, or add rows of another class."
        )
    notices = _unlabelled(np.isnan(codes).sum(), name)
    if respelled:
        readings = listed(f"“{rare}” as “{usual}”" for rare, usual in respelled)
        notices += (Notice("respelled", f"Labels read as one class: {readings}."),)
    return Target(name, codes, classes, notices)


def without_small_classes(target: Target, twins: Integers, fewest: int | None = None) -> Target:
    """Set aside classes with too few different rows. Rows with one value of `twins` are copies."""
    labelled = np.isfinite(target.values)
    codes, n_classes = target.values[labelled].astype(np.int64), len(target.classes)
    rows = np.bincount(codes, minlength=n_classes)
    pairs = pd.unique(twins[labelled] * n_classes + codes)
    distinct = np.bincount(pairs % n_classes, minlength=n_classes)
    if fewest is None:
        small = distinct < _COMFORTABLE_CLASS
        cheap = rows[small].sum() <= _AFFORDABLE_LOSS * rows.sum() and np.sum(~small) > 1
        fewest = _COMFORTABLE_CLASS if cheap else _SMALLEST_CLASS
    kept = distinct >= fewest
    if n_classes > FEW_VALUES and (kept.sum() > MOST_CLASSES or 2 * rows[kept].sum() < rows.sum()):
        raise InputError(
            f"{target.name} has {n_classes:,} different values in {counted(len(codes))}, too many "
            "to be classes. Choose a column of labels or, if it is a quantity, treat it as one "
            "and compare regressors."
        )
    sizes = [f"{target.classes[k]} ({counted(rows[k])})" for k in np.flatnonzero(~kept)]
    if kept.sum() < 2:
        raise InputError(
            f"{target.name} needs two classes with at least {counted(fewest, 'different row')} "
            f"each. Too small: {listed(sizes)}. Add rows, choose another column, or "
            "treat it as a quantity if it is one."
        )
    if kept.all():
        return target
    values = np.full(len(labelled), np.nan)
    values[labelled] = np.where(kept, np.cumsum(kept) - 1, np.nan)[codes]
    message = (
        f"Set aside {counted(rows[~kept].sum())} of classes with fewer than {fewest} different "
        f"rows: {listed(sizes)}."
    )
    classes = tuple(name for name, keep in zip(target.classes, kept, strict=True) if keep)
    return Target(target.name, values, classes, (*target.notices, Notice("small_class", message)))


def _unlabelled(count: int, name: str, noun: str = "row") -> tuple[Notice, ...]:
    message = f"Set aside {counted(int(count), noun)} with no value of {name}."
    return (Notice("unlabelled", message),) if count else ()
