"""Columns that give the target away."""

from enum import Enum, auto

import numpy as np
from scipy.stats import rankdata

from regimes.arrays import Flags, Floats, Integers
from regimes.learn.prepare.cells import FEW_VALUES
from regimes.learn.prepare.columns import Feature

_MOST_ROWS = 4000
_SLIPS_ALLOWED = 0.04  # of the changes of class that chance would give: about one row in a hundred
_LEAST_EVIDENCE = 9.0
_COPY, _SUSPECT = 0.9999, 0.995
_WIDEST_CUT = 3.5  # times the usual step between values nearby


class Leak(Enum):
    COPY = auto()  # the target under another name, or the number that it was cut from
    SUSPECT = auto()  # settles the target alone, as an honest measurement sometimes does


def find_leaks(features: list[Feature], target: Floats, continuous: bool) -> dict[str, Leak]:
    """`target` holds numbers or class codes, and NaN where a row has none."""
    # Shuffled, because in a table sorted by its target neighbours agree whatever they hold.
    rows = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(target)))[:_MOST_ROWS]
    judge = _against_numbers if continuous else _against_classes
    verdicts = {f.name: judge(f.values[rows], f.levels is not None, target[rows]) for f in features}
    if not continuous:
        verdicts |= dict.fromkeys(_spelled_out(features, rows, target[rows]), Leak.COPY)
    return {name: leak for name, leak in verdicts.items() if leak}


def _spelled_out(features: list[Feature], rows: Integers, target: Floats) -> list[str]:
    """A dummy or a probability for each class, or for all but one: the target, taken together."""
    classes, stands_for = target.astype(np.int64), {}
    sizes = np.bincount(classes)
    for feature in features:
        values = feature.values[rows]
        if not ((values >= 0) & (values <= 1)).all() or (values > 0.5).sum() < _LEAST_EVIDENCE:
            continue
        above = np.bincount(classes[values > 0.5], minlength=len(sizes))
        best = above.argmax()
        if sizes[best] + above.sum() - 2 * above[best] <= _SLIPS_ALLOWED * sizes[best]:
            stands_for[feature.name] = best
    covered = len(set(stands_for.values()))
    return list(stands_for) if covered >= max(len(np.unique(classes)) - 1, 2) else []


def _against_classes(values: Floats, categorical: bool, target: Floats) -> Leak | None:
    """Sort by the column, and count how often the class changes from one row to the next."""
    values = np.nan_to_num(values, nan=np.inf)  # a gap can give the class away too
    order = np.argsort(values, kind="stable")
    values, classes = values[order], target[order].astype(np.int64)
    shares = np.bincount(classes) / len(classes)
    n_classes, chance = np.count_nonzero(shares), 1 - shares @ shares
    changes, tied = classes[1:] != classes[:-1], values[1:] == values[:-1]

    if categorical or np.sum(~tied) < max(FEW_VALUES, n_classes):
        expected = chance * tied.sum()
        settled = np.sum(changes & tied) <= _SLIPS_ALLOWED * expected
        if not settled or expected < _LEAST_EVIDENCE:
            return None
        # A measurement in coarse steps has more values than a code for the classes would.
        if categorical or np.sum(~tied) <= n_classes or changes.sum() >= n_classes:
            return Leak.COPY
    expected = chance * len(changes)
    if expected < _LEAST_EVIDENCE or changes.sum() - (n_classes - 1) > _SLIPS_ALLOWED * expected:
        return None
    if np.isinf(values[-1]):
        known = np.isfinite(values)
        if len(np.unique(classes[known])) < n_classes:
            return Leak.COPY
        values, classes, changes = values[known], classes[known], changes[: known.sum() - 1]
    blurred_code = _share_explained(classes.astype(np.float64), values) >= _SUSPECT
    return Leak.COPY if blurred_code or _was_cut(values, changes) else Leak.SUSPECT


def _was_cut(values: Floats, changes: Flags) -> bool:
    """Whether classes meet with no overlap and no room between them, as bins of a number do."""
    steps = np.diff(values)
    for border in np.flatnonzero(changes):
        below, above = np.unique(values[: border + 1])[-6:], np.unique(values[border + 1 :])[:6]
        usual = np.diff(below).tolist() + np.diff(above).tolist()
        if not 0 < steps[border] <= _WIDEST_CUT * np.mean(usual or [0]):
            return False
    return True


def _against_numbers(values: Floats, categorical: bool, target: Floats) -> Leak | None:
    known = np.isfinite(values)
    values, target = values[known], target[known]
    if len(values) < FEW_VALUES or np.ptp(values) == 0 or np.ptp(target) == 0:
        return None
    if categorical:
        strength = _share_explained(values, target)
    else:
        strength = abs(np.corrcoef(rankdata(values), rankdata(target))[0, 1])
    return Leak.COPY if strength >= _COPY else Leak.SUSPECT if strength >= _SUSPECT else None


def _share_explained(groups: Floats, values: Floats) -> float:
    """How much of the values' variance lies between groups, allowing for their number."""
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(values) - len(sizes) < _LEAST_EVIDENCE:
        return 0.0
    within = np.sum((values - (np.bincount(codes, values) / sizes)[codes]) ** 2)
    return float(1 - within / (len(values) - len(sizes)) / values.var(ddof=1))
