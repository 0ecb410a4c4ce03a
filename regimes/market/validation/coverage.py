"""The standard tests of a value at risk. `breached` has a flag per bar, in order."""

import math
from dataclasses import dataclass

import numpy as np

from regimes.arrays import Flags, Floats, Integers

BASEL_BARS = 250
_ZONES = (("green", 0.95), ("yellow", 0.9999), ("red", math.inf))
_LAGS = 4


def coverage_p(breached: Flags, chance: float) -> float:
    """Kupiec's test that breaches come as often as stated."""
    counts = np.bincount(breached, minlength=2)
    return _likelihood_ratio_p(counts, len(breached) * np.array([1 - chance, chance]))


def independence_p(breached: Flags) -> float:
    """Christoffersen's test that a breach is no likelier on the bar after one."""
    pairs = np.bincount(2 * breached[:-1] + breached[1:], minlength=4).reshape(2, 2)
    expected = np.outer(pairs.sum(axis=1), pairs.sum(axis=0)) / max(pairs.sum(), 1)
    return _likelihood_ratio_p(pairs, expected)


def dynamic_quantile_p(breached: Flags, limits: Floats, chance: float) -> float:
    """Engle and Manganelli's test that neither the limit nor recent breaches foretell one."""
    hits = breached - chance
    if len(hits) <= 2 * _LAGS + 2:
        return math.nan
    earlier = [hits[_LAGS - lag : -lag] for lag in range(1, _LAGS + 1)]
    known = np.column_stack([np.ones(len(hits) - _LAGS), limits[_LAGS:], *earlier])
    fitted = known @ np.linalg.lstsq(known, hits[_LAGS:])[0]
    return _chi_square_p(np.square(fitted).sum() / (chance * (1 - chance)), known.shape[1])


@dataclass(frozen=True)
class TrafficLight:
    """`cumulative` is the chance of that many breaches or fewer, if the limit is right."""

    zone: str
    breaches: int
    cumulative: float


def traffic_light(breached: Flags) -> TrafficLight | None:
    """The Basel zone of a 99% limit's last 250 bars; None if there are fewer."""
    from scipy.special import bdtr  # scipy is slow to import, and a plain fit needs none

    if len(breached) < BASEL_BARS:
        return None
    count = int(breached[-BASEL_BARS:].sum())
    cumulative = float(bdtr(count, BASEL_BARS, 0.01))
    return TrafficLight(next(zone for zone, top in _ZONES if cumulative < top), count, cumulative)


def _likelihood_ratio_p(counts: Integers, expected: Floats) -> float:
    seen = counts > 0
    if not seen.any():
        return math.nan
    return _chi_square_p(2 * float(counts[seen] @ np.log(counts[seen] / expected[seen])), 1)


def _chi_square_p(statistic: float, degrees: int) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(degrees, max(statistic, 0.0)))
