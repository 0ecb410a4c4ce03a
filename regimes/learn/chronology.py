"""Whether a table's rows are in time, and how far apart two must be to share nothing."""

import re
from collections.abc import Iterable

import numpy as np
from scipy.signal import fftconvolve

from regimes.arrays import Floats, Integers
from regimes.data.vocabulary import Role, fold, meaning
from regimes.learn.cells import FEW_VALUES
from regimes.learn.columns import Feature, Flaw

#: Values of the `time` option, beside None and the name of a column.
AUTOMATIC, ROW_ORDER = "<automatic>", "<row order>"
_TIME_ROLES = (Role.DATE, Role.TIME, Role.YEAR)
_LONGEST_WINDOW = 500
_FORGOTTEN = 0.1  # autocorrelation
_LARGEST_SHARE_OF_STEPS = 0.1


def likely_time(features: Iterable[Feature]) -> str | None:
    """Times that the rows are sorted by, or else dates that say when they happened."""
    dated = [
        feature
        for feature in features
        if (feature.flaw is Flaw.DATE or _counts_time(feature))
        and np.isfinite(feature.values).mean() >= 0.9
        and len(np.unique(feature.values)) > FEW_VALUES
        and not re.search(r"birth|\bdob\b|\bborn\b|geburt|出生", fold(feature.name))
    ]
    for feature in dated:
        steps = np.diff(feature.values)
        if not ((steps > 0).any() and (steps < 0).any()):
            return feature.name
    named = (f for f in dated if f.flaw is Flaw.DATE and meaning(f.name).role in _TIME_ROLES)
    return next((feature.name for feature in named), None)


def _counts_time(feature: Feature) -> bool:
    """Numbers called year, time and the like."""
    name = meaning(feature.name)
    return feature.levels is None and name.plain and name.role in _TIME_ROLES


def likely_gap(names: Iterable[str], y: Floats | Integers, times: Floats) -> int:
    """The longest window in a name such as return_20, or the target's memory if that is longer."""
    numbers = [int(number) for name in names for number in re.findall(r"\d{1,9}", name)]
    window = max((number for number in numbers if number <= _LONGEST_WINDOW), default=0)
    _, steps, sizes = np.unique(times, return_inverse=True, return_counts=True)
    signal = y if y.dtype.kind == "f" else y == np.bincount(y.astype(np.int64)).argmax()
    series = np.bincount(steps, signal) / sizes
    series -= series.mean()
    longest = int(_LARGEST_SHARE_OF_STEPS * len(series))
    covariances = fftconvolve(series, series[::-1])[len(series) - 1 :][: longest + 1]
    forgotten = np.flatnonzero(covariances <= _FORGOTTEN * covariances[0])
    memory = int(forgotten[0]) if len(forgotten) else longest
    return max(min(window, len(series) // 2), memory)
