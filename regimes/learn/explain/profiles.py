"""What each class looks like in the table's own units, and whether the models' assumptions hold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import chi2

from regimes.arrays import Floats, Integers
from regimes.covariances import correlations_of
from regimes.learn.compare.estimators import ShrunkTowardsUnit
from regimes.learn.compare.settings import ModelSettings
from regimes.learn.prepare.table_task import TableTask
from regimes.learn.wording import p_text

MOST_COLUMNS = 40
_LEVEL = 0.01
# On a large table every test rejects, so a departure must also be large enough to matter.
_STRONG_CORRELATION, _UNEQUAL_VARIANCE = 0.3, 2.0
_JUST_INVERTIBLE = 1e-4


@dataclass(frozen=True)
class Assumption:
    holds: bool
    evidence: str


@dataclass(frozen=True, eq=False)
class Profiles:
    """Frames have a row per class. Variances divide by the class's rows, as naive Bayes does.

    Correlations and assumptions cover the forty columns whose class means differ most.
    """

    rows: pd.Series
    priors: pd.Series
    means: pd.DataFrame
    variances: pd.DataFrame
    separation: pd.Series  # the share of each column's variance that lies between classes
    correlations: dict[str, pd.DataFrame]
    independence: Assumption
    equal_covariances: Assumption


def profile(task: TableTask, settings: ModelSettings | None = None) -> Profiles:
    data, y = task.training
    encoder, classes = task.encoder(data), list(task.classes)
    plain, names = encoder.encode(data, "plain"), np.array(encoder.names)
    members = [plain[y == code] for code in range(len(classes))]
    sizes = np.bincount(y)
    weights = np.array((settings or ModelSettings()).class_weights(task.classes) or sizes)
    means = np.array([rows.mean(axis=0) for rows in members])

    # The levels of one category exclude each other, so they are judged only if there is no more.
    judged = encoder.n_numbers or len(names)
    separation = sizes @ ((means - encoder.centre) / encoder.scale) ** 2 / len(y)
    shown = np.sort(np.argsort(-separation[:judged], kind="stable")[:MOST_COLUMNS])
    estimator = ShrunkTowardsUnit(_JUST_INVERTIBLE)
    covariances = np.array(
        [estimator.fit(rows[:, shown] / encoder.scale[shown]).covariance_ for rows in members]
    )
    labels = names[shown].tolist()
    return Profiles(
        pd.Series(sizes, classes),
        pd.Series(weights / weights.sum(), classes),
        pd.DataFrame(means, classes, names),
        pd.DataFrame([rows.var(axis=0) for rows in members], classes, names),
        pd.Series(separation, names),
        {
            name: pd.DataFrame(rows[:, shown], columns=labels).corr()
            for name, rows in zip(classes, members, strict=True)
        },
        _independence(covariances, sizes, labels, classes),
        _equal_covariances(covariances, sizes, labels, classes),
    )


def _independence(
    covariances: Floats, sizes: Integers, names: list[str], classes: list[str]
) -> Assumption:
    """Under independence, (n - 1) r² summed over classes and pairs is near chi-squared."""
    if len(names) < 2:
        return Assumption(True, "There is only one column to judge.")
    first, second = np.triu_indices(len(names), 1)
    pairs = correlations_of(covariances)[:, first, second]
    weighted = (sizes - 1)[:, None] * pairs**2
    p = chi2.sf(weighted.sum(), pairs.size)
    pair = weighted.sum(axis=0).argmax()
    where = weighted[:, pair].argmax()
    evidence = (
        f"The strongest link is between {names[first[pair]]} and {names[second[pair]]}, "
        f"with a correlation of {pairs[where, pair]:.2f} within {classes[where]}"
    )
    strong = abs(pairs[where, pair]) >= _STRONG_CORRELATION
    return Assumption(not (strong and p < _LEVEL), f"{evidence} (all pairs: {p_text(p)}).")


def _equal_covariances(
    covariances: Floats, sizes: Integers, names: list[str], classes: list[str]
) -> Assumption:
    """Box's M, on the classes that have more rows than there are columns."""
    width = len(names)
    enough = sizes > width + 1
    if enough.sum() < 2:
        evidence = "The classes have too few rows to tell, and a shared covariance is then safer."
        return Assumption(True, evidence)
    freedom, kept = sizes[enough] - 1, np.array(classes)[enough]
    each = covariances[enough] * (sizes[enough] / freedom)[:, None, None]
    pooled = np.average(each, axis=0, weights=freedom)
    statistic = freedom @ (np.linalg.slogdet(pooled)[1] - np.linalg.slogdet(each)[1])
    bias = (np.sum(1 / freedom) - 1 / freedom.sum()) * (2 * width**2 + 3 * width - 1)
    statistic *= 1 - bias / (6 * (width + 1) * (len(each) - 1))
    p = chi2.sf(statistic, (len(each) - 1) * width * (width + 1) / 2)

    variances = np.einsum("kii->ki", each)
    ratios = variances.max(axis=0) / variances.min(axis=0)
    column, turn = ratios.argmax(), np.ptp(correlations_of(each), axis=0).max()
    wide, narrow = kept[variances[:, column].argmax()], kept[variances[:, column].argmin()]
    times = "over 100" if ratios[column] > 100 else f"{ratios[column]:.1f}"
    evidence = (
        f"The variance of {names[column]} is {times} times as large in {wide} as in {narrow}, "
        f"and correlations differ by up to {turn:.2f} (Box's M: {p_text(p)})."
    )
    large = ratios[column] >= _UNEQUAL_VARIANCE or turn >= _STRONG_CORRELATION
    return Assumption(not (large and p < _LEVEL), evidence)
