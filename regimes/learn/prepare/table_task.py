"""A table made ready for learning: columns chosen, unusable rows set aside, folds drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from regimes.arrays import Floats, Integers
from regimes.data.files.documents import Tabular
from regimes.errors import InputError, Notice
from regimes.learn.prepare.cells import (
    as_frame,
    decimal_of,
    left_out_of,
    require_columns,
    with_names,
)
from regimes.learn.prepare.chronology import AUTOMATIC, ROW_ORDER, likely_gap
from regimes.learn.prepare.columns import Feature, Flaw, names_subjects
from regimes.learn.prepare.encoding import TableEncoder
from regimes.learn.prepare.folds import Plan, chronological_folds, separate_test, shuffled_folds
from regimes.learn.prepare.labels import find_labels
from regimes.learn.prepare.marks import Marks, mark_rows
from regimes.learn.prepare.survey import Survey
from regimes.learn.prepare.target import Target, without_small_classes
from regimes.learn.prepare.task import Task, usable
from regimes.learn.prepare.twins import fingerprints, rows_coincide, twins_in_test, with_subjects
from regimes.learn.wording import counted, listed


@dataclass(frozen=True)
class Choices:
    """`gap` counts different times. In a forecast, `today` is the column of the present class."""

    columns: Sequence[str] | None = None
    time: str | None = AUTOMATIC
    gap: int | None = None
    today: str | None = None


@dataclass(frozen=True, eq=False)
class TableTask(Task):
    """`data` has a column for each feature, as `Feature.values` has it."""

    frame: pd.DataFrame
    features: tuple[Feature, ...]
    test_frame: pd.DataFrame | None = None  # its usable rows, indexed by their place in it

    def encoder(self, data: Floats) -> TableEncoder:
        return TableEncoder(self.features, data)

    def read(self, frame: pd.DataFrame, whose: str = "The file") -> Floats:
        require_columns(frame, [feature.name for feature in self.features], whose)
        return np.column_stack([feature.read(frame[feature.name]) for feature in self.features])

    def marks(self, frame: pd.DataFrame, data: Floats) -> Marks:
        return mark_rows(self.features, self.training[0], frame, data)

    @property
    def header(self) -> list[str]:
        return list(self.frame.columns)

    @property
    def decimal(self) -> str | None:
        return decimal_of(self.frame)

    def locate(self, rows: Integers) -> tuple[Integers, pd.DataFrame]:
        """The numbers, from 1, and the cells of rows that are all from one of the two tables."""
        if self.test_frame is None or (rows < len(self.rows)).all():
            return self.rows[rows] + 1, self.frame.iloc[self.rows[rows]]
        cells = self.test_frame.iloc[rows - len(self.rows)]
        return cells.index.to_numpy() + 1, cells

    @property
    def numbers(self) -> list[str]:
        """The names of the columns that are not categories."""
        return [feature.name for feature in self.features if feature.levels is None]


def prepare(
    seen: Survey,
    choices: Choices | None = None,
    plan: Plan | None = None,
    test: Tabular | None = None,
) -> TableTask:
    choices, plan = choices or Choices(), plan or Plan()
    time = _time_order(seen, choices, tested=test is not None)
    features = _chosen(seen, choices.columns, time)
    data = np.column_stack([feature.values for feature in features])
    times = _times(seen, time) if time is not None and test is None else None
    target = seen.target if times is None else _with_times_only(seen.target, times)
    coincide = rows_coincide(features)
    twins = np.arange(len(data)) if coincide or times is not None else fingerprints(data)
    if target.classes:
        target = without_small_classes(target, pd.factorize(twins)[0])
    rows, y = usable(target)
    names = [feature.name for feature in features]
    notices = seen.notices(names if times is None else [*names, str(time)]) + target.notices
    notices += left_out_of(seen.frame)
    if test is None and time == seen.time:
        notices += seen.order.notices

    if times is not None:
        gap = likely_gap(names, y, times[rows]) if choices.gap is None else choices.gap
        validation = chronological_folds(y, times[rows], gap, plan)
        if time != ROW_ORDER:
            validation = replace(validation, description=f"{validation.description} of {time}")
    elif test is None:
        subjects = (f for f in seen.features.values() if names_subjects(f))
        groups, subject = with_subjects(
            twins[rows], ((f.name, f.values[rows]) for f in subjects), y
        )
        validation = shuffled_folds(y, groups, plan, subject)
    else:
        validation = separate_test(len(rows), 0)
    today = _today(target, seen.frame, choices.today, rows)
    task = TableTask(
        data[rows], y, target.name, target.classes, rows, validation, notices, None, today,
        seen.frame, features,
    )  # fmt: skip
    if test is None:
        return task
    tested = with_names(as_frame(test, task.decimal), task.header)
    return _with_test(task, target, tested, choices, coincide)


def _time_order(seen: Survey, choices: Choices, tested: bool) -> str | None:
    """Whoever sets a gap, or forecasts, wants time order."""
    time = choices.time
    if time == AUTOMATIC:
        time = seen.time if choices.gap is None and choices.today is None else seen.order.column
    if choices.gap and (time is None or tested):
        raise InputError(
            "gap applies only to folds in time order. Name the time column and give no test "
            "file, or leave gap out."
        )
    return time


def _chosen(seen: Survey, columns: Sequence[str] | None, time: str | None) -> tuple[Feature, ...]:
    if columns is None:
        names = [name for name in seen.suggested if name != time]
    else:
        names = list(dict.fromkeys(map(str, [columns] if isinstance(columns, str) else columns)))
        require_columns(seen.frame, names)
        offered = set(seen.offered)
        names = [name for name in names if name in offered]
    if not names:
        reasons = "".join(f"{notice.message} " for notice in seen.notices(()))
        raise InputError(
            f"No column is left to predict {seen.target.name} from. {reasons}"
            "Choose the columns to use, or another target."
        )
    return tuple(seen.features[name] for name in names)


def _times(seen: Survey, time: str) -> Floats:
    if time == ROW_ORDER:
        return np.arange(len(seen.frame), dtype=np.float64)
    require_columns(seen.frame, [time])
    feature = seen.features.get(time)
    if feature is None or feature.levels is not None or feature.flaw is Flaw.EMPTY:
        raise InputError(f"{time} cannot put the rows in order. Choose dates or numbers.")
    return feature.values


def _with_times_only(target: Target, times: Floats) -> Target:
    lost = np.isnan(times) & np.isfinite(target.values)
    if not lost.any():
        return target
    notice = Notice("undated", f"Set aside {counted(lost.sum())} with no time.")
    values = np.where(lost, np.nan, target.values)
    return replace(target, values=values, notices=(*target.notices, notice))


def _today(
    target: Target, frame: pd.DataFrame, name: str | None, rows: Integers
) -> Integers | None:
    """-1 stands for a class that was set aside, and so is never right."""
    if name is None or not target.classes:
        return None
    require_columns(frame, [name])
    present = find_labels(frame[name], pd.Index(target.classes))
    if not (present >= 0).any():
        raise InputError(f"{name} must hold the classes {listed(target.classes)}. Choose another.")
    return np.nan_to_num(present[rows], nan=-1).astype(np.int64)


def _with_test(
    task: TableTask, target: Target, frame: pd.DataFrame, choices: Choices, coincide: bool
) -> TableTask:
    require_columns(frame, [target.name], "The test file")
    data, tested = task.read(frame, "The test file"), target.read(frame[target.name])
    rows, y = usable(tested)
    unseen, notices = twins_in_test(fingerprints(task.data), fingerprints(data[rows]))
    today = _today(target, frame, choices.today, rows)
    doubts = task.marks(frame.iloc[rows], data[rows]).notices("test row")
    doubts += left_out_of(frame, "the test file")
    return replace(
        task,
        data=np.vstack([task.data, data[rows]]),
        y=np.concatenate([task.y, y]),
        validation=separate_test(len(task.rows), len(rows)),
        notices=task.notices + tested.notices + doubts + (() if coincide else notices),
        unseen=None if coincide else unseen,
        today=None if today is None or task.today is None else np.append(task.today, today),
        test_frame=frame.iloc[rows].set_axis(rows),
    )
