"""Values so far out that a fit may spend a whole state on them."""

import numpy as np

from regimes.arrays import Flags, Floats, Integers

_GAP = 2.0  # outliers lie this many times as far from the median as any other value
_DEVIATIONS = 5.0  # and this many of the other values' standard deviations
_MOST = 30  # in a feature, and no more than one value in 20
_LASTING_ROWS = 5  # so many far values in a row are an episode, which deserves its state
_MEDIAN_ROWS = 500
_DOMINANT = 0.8  # of a state's sum of squares; a real crash has violent days around it
_SAME_STATE = 0.8  # of the rows that either path puts in it


def find_outliers(columns: Floats) -> Flags:
    """(features, rows), true at the few isolated values that dwarf the rest of their feature."""
    found = np.zeros(columns.shape, bool)
    for feature, values in enumerate(columns):
        found[feature, _far_rows(values)] = True
    return found


def dominate_a_state(outliers: Flags, columns: Floats, path: Integers) -> bool:
    """Whether some state owes nearly all its distance from a feature's median to outliers."""
    squares = np.nan_to_num((columns - np.nanmedian(columns, axis=1, keepdims=True)) ** 2)
    return any(
        (
            np.bincount(path, np.where(far, feature, 0.0)) > _DOMINANT * np.bincount(path, feature)
        ).any()
        for feature, far in zip(squares, outliers, strict=True)
    )


def same_states(path: Integers, other: Integers) -> bool:
    """Whether two paths have the same states, under any numbers."""
    n = max(path.max(), other.max()) + 1
    both = np.bincount(path * n + other, minlength=n * n).reshape(n, n)
    either = both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both
    matches = np.count_nonzero(both > _SAME_STATE * either)
    return bool(matches == len(np.unique(path)) == len(np.unique(other)))


def _far_rows(values: Floats) -> Integers:
    rows = np.flatnonzero(~np.isnan(values))
    few = min(len(rows) // 20, _MOST)
    if few == 0:
        return rows[:0]
    known = values[rows]
    sample = np.sort(known[:: 1 + len(known) // _MEDIAN_ROWS])
    distances = np.abs(known - sample[len(sample) // 2])
    ranked = np.partition(distances, -few - 1)
    farthest, deviation = np.sort(ranked[-few - 1 :]), np.sqrt(np.square(ranked[:-few]).mean())
    nearer, farther = farthest[:-1], farthest[1:]
    beyond_a_gap = farther[(farther >= _GAP * nearer) & (farther > _DEVIATIONS * deviation)]
    # Where all the other values are equal, the far ones are all that the feature has to say.
    if len(beyond_a_gap) == 0 or deviation == 0.0:
        return rows[:0]
    far = distances >= beyond_a_gap[0]
    runs = np.split(rows[far], np.flatnonzero(np.diff(rows[far]) > 1) + 1)
    return np.array([row for run in runs if len(run) < _LASTING_ROWS for row in run], np.int64)
