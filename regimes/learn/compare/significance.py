"""Whether one model is really ahead of another."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from regimes.arrays import Floats
from regimes.learn.compare.models import BASELINE, SAME_AS_TODAY
from regimes.learn.compare.trials import Trial
from regimes.learn.prepare.folds import Validation
from regimes.learn.prepare.task import Task
from regimes.learn.wording import listed

LEVEL = 0.05
BASELINES = (BASELINE, SAME_AS_TODAY)


@dataclass(frozen=True)
class Verdict:
    """`p_values` are those of the leader against each other model that ran."""

    ranking: tuple[str, ...]
    leader: str  # the best that is not a baseline
    p_values: dict[str, float]
    beats_baseline: bool  # or both, if there are two
    message: str


def p_value(differences: Floats, validation: Validation | None = None) -> float:
    """Two-sided, by a paired t-test over rows or, given their validation, over folds.

    Folds share training rows, so their variance gets Nadeau and Bengio's correction.
    """
    differences = differences[np.isfinite(differences)]
    n = len(differences)
    if n < 2 or not differences.any():
        return 1.0
    folds = validation.folds if validation else ()
    overlap = sum(len(f.test) for f in folds) / max(sum(len(f.train) for f in folds), 1)
    error = np.sqrt(differences.var(ddof=1) * (1 / n + overlap))
    return float(2 * stdtr(n - 1, -abs(differences.mean()) / error)) if error else 0.0


def judge(task: Task, trials: dict[str, Trial], metric: str) -> Verdict:
    """`metric` is "accuracy", "balanced_accuracy" or "rmse"."""
    gains = {key: _gains(task, trial, metric) for key, trial in trials.items() if trial.answers}
    ranking = tuple(sorted(gains, key=lambda key: -round(gains[key].mean(), 12)))
    leader = next((key for key in ranking if key not in BASELINES), BASELINE)
    by_fold = task.validation if len(task.validation.folds) > 1 else None
    p_values = {k: p_value(gains[leader] - gains[k], by_fold) for k in ranking if k != leader}
    beaten = {key for key in ranking[ranking.index(leader) + 1 :] if p_values[key] < LEVEL}
    unbeaten = [key for key in ranking if key in BASELINES and key not in beaten]

    name, rivals = trials[leader].name, [key for key in p_values if key not in BASELINES]
    close = [trials[key].name for key in rivals if key not in beaten]
    if leader == BASELINE:
        message = "No model ran. Choose some, or see their rows for the reason."
    elif unbeaten:
        names = (f"“{trials[key].name.removeprefix('Baseline: ')}”" for key in unbeaten)
        message = f"No model is clearly better than the baseline of {' or '.join(names)}."
    elif close:
        message = (
            f"{name} leads and beats the baseline, but its lead over {listed(close, 4)} "
            "could be chance."
        )
    else:
        others = "every other model" if rivals else "the baseline"
        message = f"{name} is really ahead of {others}."
    return Verdict(ranking, leader, p_values, not unbeaten, message)


def _gains(task: Task, trial: Trial, metric: str) -> Floats:
    """Higher is better: for each fold or, with one fold, for each of its rows."""
    assert trial.answers is not None
    if len(task.validation.folds) > 1:
        return -trial.folds[metric] if metric == "rmse" else trial.folds[metric]
    actual, predicted = task.y[task.validation.tested], trial.answers.predicted
    if metric == "rmse":
        return np.asarray(-((predicted - actual) ** 2))
    weights = 1 / np.bincount(actual)[actual] if metric == "balanced_accuracy" else 1.0
    return np.asarray((predicted == actual) * weights)
