"""The terms behind a text classifier's answers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.naive_bayes import BernoulliNB
from sklearn.svm import LinearSVC

from regimes.arrays import Floats, Integers
from regimes.errors import InputError
from regimes.learn.compare.comparison import Comparison
from regimes.learn.text.text_task import TextEncoder, TextTask


@dataclass(frozen=True, eq=False)
class Reading:
    """One model's answer. `terms` push towards it (above zero), or towards the runner-up."""

    label: str
    runner_up: str
    probability: float | None
    terms: pd.Series


def telling_terms(comparison: Comparison, model: str, count: int = 12) -> dict[str, pd.Series]:
    """For each class, the terms that speak most for it against its closest rival, with weights.

    A naive Bayes weight is largest for rare terms, so terms are ranked by their weight times the
    logarithm of the number of the class's texts that hold them.
    """
    weights = _weights(comparison, model)
    data, y = comparison.task.training
    present = comparison.encoder.encode(data, "presence")
    second, first = np.partition(weights, -2, axis=0)[-2:]
    telling = {}
    for code, name in enumerate(comparison.task.classes):
        lead = np.where(weights[code] == first, first - second, 0.0)
        strength = lead * np.log1p(present.T @ (y == code))
        best = np.argsort(-strength, kind="stable")[: min(count, np.count_nonzero(strength))]
        telling[name] = pd.Series(lead[best], _spelled(comparison, best))
    return telling


def read_sentence(comparison: Comparison, sentence: str, count: int = 8) -> dict[str, Reading]:
    """Each model's answer, with the sentence's strongest terms."""
    if not sentence.strip():
        raise InputError("The text is empty. Type a sentence to classify.")
    data, classes = comparison.task.read(pd.DataFrame({"": [sentence]})), comparison.task.classes
    if not comparison.encoder.encode(data, "counts").nnz:
        raise InputError(
            "None of this text's terms occurs in the training texts, so the models could only "
            "guess. Try a sentence more like them."
        )
    readings = {}
    for model in comparison.usable:
        X = comparison.encoder.encode(data, comparison.models[model].view)
        _, scores, probabilistic = comparison.fitted(model).answer(X)
        assert scores is not None
        best, second = np.argsort(-scores[0], kind="stable")[:2]
        weights = _weights(comparison, model, X.indices)
        pushes = X.data * (weights[best] - weights[second])
        strongest = np.argsort(-np.abs(pushes), kind="stable")[:count]
        terms = pd.Series(pushes[strongest], _spelled(comparison, X.indices[strongest]))
        probability = float(scores[0, best]) if probabilistic else None
        readings[model] = Reading(classes[best], classes[second], probability, terms)
    return readings


def _weights(comparison: Comparison, model: str, columns: Integers | None = None) -> Floats:
    """(classes, terms): what one unit of a term adds to each class's score."""
    estimator, chosen = (
        comparison.fitted(model).estimator,
        slice(None) if columns is None else columns,
    )
    if isinstance(estimator, LinearSVC):
        weights = estimator.coef_[:, chosen]
        return np.asarray(np.vstack([-weights, weights]) / 2 if len(weights) == 1 else weights)
    logs = estimator.feature_log_prob_[:, chosen]
    return np.asarray(
        logs - np.log(-np.expm1(logs)) if isinstance(estimator, BernoulliNB) else logs
    )


def _spelled(comparison: Comparison, columns: Integers) -> list[str]:
    task, encoder = comparison.task, comparison.encoder
    assert isinstance(task, TextTask)
    assert isinstance(encoder, TextEncoder)
    return task.tokeniser.spell(task.terms[encoder.columns[columns]])
