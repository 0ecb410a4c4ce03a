"""Scores of one fold. They equal scikit-learn's, whose checks would cost more than the fits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from regimes.arrays import Flags, Floats, Integers
from regimes.learn.compare.fitting import Answers

CLASS_METRICS = ("accuracy", "balanced_accuracy", "f1", "weighted_f1", "auc", "log_loss")
NUMBER_METRICS = ("r2", "rmse", "mae")


def measure(actual: NDArray[Any], answers: Answers, n_classes: int) -> dict[str, float]:
    if not n_classes:
        errors = answers.predicted - actual
        squared, variance = float(np.mean(errors**2)), float(actual.var())
        r2 = 1 - squared / variance if variance else np.nan
        return {"r2": r2, "rmse": squared**0.5, "mae": float(np.abs(errors).mean())}

    counts = confusion(actual, answers.predicted, n_classes)
    _, recall, f1 = precision_recall_f1(counts)
    sizes = counts.sum(axis=1)
    log_loss = np.nan
    if answers.probabilistic and answers.scores is not None:
        right = answers.scores[np.arange(len(actual)), actual]
        log_loss = -np.log(right.clip(np.finfo(np.float64).eps)).mean()
    return {
        "accuracy": float(np.trace(counts) / len(actual)),
        "balanced_accuracy": float(recall[sizes > 0].mean()),
        "f1": float(f1[sizes + counts.sum(axis=0)[:n_classes] > 0].mean()),
        "weighted_f1": float(f1 @ sizes / len(actual)),
        "auc": np.nan if answers.scores is None else _mean_auc(actual, answers.scores),
        "log_loss": log_loss,
    }


def confusion(actual: Integers, predicted: Integers, n_classes: int) -> Integers:
    """(actual, predicted) counts. One column more counts answers of -1, which is no class."""
    cells = actual * (n_classes + 1) + predicted % (n_classes + 1)
    return np.bincount(cells, minlength=n_classes * (n_classes + 1)).reshape(n_classes, -1)


def precision_recall_f1(counts: Integers) -> tuple[Floats, Floats, Floats]:
    """For each class, and zero where there is nothing to divide by."""
    right, actual, called = np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)[: len(counts)]
    return right / called.clip(1), right / actual.clip(1), 2 * right / (actual + called).clip(1)


def auc(positive: Flags, scores: Floats) -> float:
    """The chance that a row of the class scores above one of another, with ties as half."""
    others, own = np.sort(scores[~positive]), np.sort(scores[positive])
    below = np.searchsorted(others, own, "left").sum() + np.searchsorted(others, own, "right").sum()
    return float(below / (2 * len(own) * len(others)))


def _mean_auc(actual: Integers, scores: Floats) -> float:
    present = np.flatnonzero(np.bincount(actual))
    if len(present) < 2:
        return np.nan
    judged = [1] if scores.shape[1] == 2 else present
    return float(np.mean([auc(actual == code, scores[:, code]) for code in judged]))
