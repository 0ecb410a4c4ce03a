"""Models tried on every fold of a task."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from threading import current_thread
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from regimes.arrays import Floats
from regimes.errors import InputError
from regimes.learn.compare.cores import map_fits
from regimes.learn.compare.fitting import Answers, Fitted, fit
from regimes.learn.compare.metrics import measure
from regimes.learn.compare.models import Lesson, Model
from regimes.learn.compare.settings import ModelSettings
from regimes.learn.prepare.task import Task
from regimes.threads import Progress, map_on_cores

#: Shown each fit before it is dropped: its fold's number, and the encoded training and test rows.
Witness = Callable[[int, Fitted, Any, Any], None]


@dataclass(frozen=True, eq=False)
class Trial:
    """One model's record. If it could not run, it has no answers, and `note` says why."""

    name: str
    folds: dict[str, Floats]  # each metric, fold by fold
    answers: Answers | None  # for the rows of `Validation.tested`
    seconds: float
    note: str = ""


class _Attempt(NamedTuple):
    metrics: dict[str, float]
    answers: Answers | None
    seconds: float
    remarks: tuple[str, ...]


class _Tally:
    """Progress model by model, since one fold of a wide table takes seconds."""

    def __init__(self, progress: Progress | None, folds: int) -> None:
        self._progress, self._asker, self._shares = progress, current_thread(), [0.0] * folds

    def record(self, fold: int, share: float) -> None:
        self._shares[fold] = share
        self.report()

    def report(self) -> None:
        if self._progress and current_thread() is self._asker:
            self._progress(sum(self._shares) / len(self._shares))


def try_models(
    task: Task,
    models: Mapping[str, Model],
    settings: ModelSettings,
    progress: Progress | None = None,
    witness: Witness | None = None,
) -> dict[str, Trial]:
    """Each fold is encoded once for all models. Cores share out the folds, or one fold's models."""
    folds, failures = task.validation.folds, dict[str, str]()
    tally = _Tally(progress, len(folds))

    def run_fold(number: int) -> list[_Attempt | None]:
        train, test = (task.data[rows] for rows in folds[number])
        y, actual = (task.y[rows] for rows in folds[number])
        encoder = task.encoder(train)

        @lru_cache(maxsize=1)  # a text's views are large, and each serves one model
        def encoded(view: str) -> tuple[Lesson, Any]:
            return Lesson(encoder.encode(train, view), y, task.classes), encoder.encode(test, view)

        def attempt(key: str) -> _Attempt | None:
            if key in failures:
                return None
            try:
                lesson, X_test = encoded(models[key].view)
                started = perf_counter()
                fitted = fit(models[key], settings, lesson)
                answers = fitted.answer(X_test)
            except InputError as error:
                failures[key] = str(error)
                return None
            seconds = perf_counter() - started
            if witness:
                witness(number, fitted, lesson.X, X_test)
            kept = answers if number < task.validation.per_round else None
            metrics = measure(actual, answers, len(task.classes))
            return _Attempt(metrics, kept, seconds, fitted.remarks)

        return map_on_cores(attempt, models, partial(tally.record, number))

    if not models:
        return {}
    results = map_fits(run_fold, range(len(folds)), lambda _share: tally.report())
    return {
        key: Trial(model.name, {}, None, np.nan, failures[key])
        if key in failures
        else _joined(model.name, [attempt for fold in results if (attempt := fold[position])])
        for position, (key, model) in enumerate(models.items())
    }


def same_as_today(task: Task) -> Trial:
    """The forecast that nothing changes."""
    assert task.today is not None
    attempts = []
    for number, (_, rows) in enumerate(task.validation.folds):
        today = task.today[rows]
        answers = Answers(today, (today[:, None] == np.arange(len(task.classes))).astype(float))
        metrics = measure(task.y[rows], answers, len(task.classes))
        kept = answers if number < task.validation.per_round else None
        attempts.append(_Attempt(metrics, kept, 0.0, ()))
    return _joined("Baseline: same as today", attempts)


def _joined(name: str, attempts: list[_Attempt]) -> Trial:
    parts = [attempt.answers for attempt in attempts if attempt.answers]
    scores = [part.scores for part in parts if part.scores is not None]
    answers = Answers(
        np.concatenate([part.predicted for part in parts]),
        np.concatenate(scores) if scores else None,
        parts[0].probabilistic,
    )
    folds = {key: np.array([a.metrics[key] for a in attempts]) for key in attempts[0].metrics}
    remarks = dict.fromkeys(remark for attempt in attempts for remark in attempt.remarks)
    return Trial(name, folds, answers, sum(a.seconds for a in attempts), " ".join(remarks))
