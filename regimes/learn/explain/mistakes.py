"""Where one model goes wrong, on the held-out rows of the first round of folds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_curve

from regimes.arrays import Floats
from regimes.errors import InputError
from regimes.learn.compare.comparison import Comparison
from regimes.learn.compare.metrics import auc, confusion, precision_recall_f1

_MOST_CURVES, _POINTS_PER_CURVE = 10, 200
_ROWS_PER_BIN, _MOST_BINS = 15, 10


@dataclass(frozen=True, eq=False)
class Curve:
    label: int  # the class, against all the others
    x: Floats
    y: Floats
    area: float = np.nan


@dataclass(frozen=True, eq=False)
class Mistakes:
    """Curves are for the ten largest classes, or for the second of two."""

    confusion: pd.DataFrame  # actual classes down, predicted across
    per_class: pd.DataFrame  # precision, recall, f1 and rows
    roc: tuple[Curve, ...]
    calibration: tuple[Curve, ...]  # none for a model without probabilities


def mistakes(comparison: Comparison, model: str) -> Mistakes:
    task, trial = comparison.task, comparison.trials[model]
    if not trial.answers:
        raise InputError(f"{trial.name} could not run. {trial.note}")
    actual, classes = task.y[task.validation.tested], list(task.classes)
    counts = confusion(actual, trial.answers.predicted, len(classes))
    per_class = dict(zip(("precision", "recall", "f1"), precision_recall_f1(counts), strict=True))
    sizes = counts.sum(axis=1)

    scores, roc, calibration = trial.answers.scores, [], []
    largest = [1] if len(classes) == 2 else np.sort(np.argsort(-sizes)[:_MOST_CURVES]).tolist()
    for label in largest:
        if scores is None or not 0 < sizes[label] < len(actual):
            continue
        own, score = actual == label, scores[:, label]
        false, true, _ = roc_curve(own, score)
        kept = np.unique(np.linspace(0, len(true) - 1, _POINTS_PER_CURVE).astype(np.int64))
        roc.append(Curve(label, false[kept], true[kept], auc(own, score)))
        if trial.answers.probabilistic:
            bins = int(np.clip(sizes[label] // _ROWS_PER_BIN, 3, _MOST_BINS))
            happened, said = calibration_curve(
                own, score.clip(0, 1), n_bins=bins, strategy="uniform"
            )
            calibration.append(Curve(label, said, happened))
    return Mistakes(
        pd.DataFrame(counts[:, :-1], classes, classes),
        pd.DataFrame(per_class | {"rows": sizes}, classes),
        tuple(roc),
        tuple(calibration),
    )
