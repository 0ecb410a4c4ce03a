"""Split ratios, as new shares for each old one: which fit a jump, and how to say them."""

import math
from fractions import Fraction

import numpy as np

_USUAL_SMALL = np.log([5 / 4, 4 / 3, 3 / 2, 2])
_ANY_RATIO_FROM = math.log(2.2)
_DENOMINATORS = (1, 2, 3, 4, 5, 10)
_ROUND_STEPS = (5, 10, 25, 50, 100, 1000, 10_000, 100_000, 1_000_000)
_SMALLEST_DAY = 0.01  # a split falls between two days, however short the bars are


def fits_a_split(move: float, ordinary: float) -> bool:
    """Whether a log return is a usual split plus an ordinary move. Reverse ones start at 2."""
    ratios = _USUAL_SMALL if move < 0 else _USUAL_SMALL[-1:]
    tolerance = np.clip(3 * ordinary, 0.12 * abs(move), 0.22 * abs(move))
    return abs(move) > _ANY_RATIO_FROM or bool(np.abs(abs(move) - ratios).min() < tolerance)


def likeliest_ratio(move: float, ordinary: float) -> float:
    """The simplest ratio that leaves an ordinary move, such as 1/75 for a rise to 74.2 times."""
    size, ordinary = math.exp(min(abs(move), 30)), max(ordinary, _SMALLEST_DAY)
    # Each candidate, with how many others are as plain as it is.
    plainness: dict[float, float] = {}
    for step in (*(Fraction(1, q) for q in _DENOMINATORS), *map(Fraction, _ROUND_STEPS)):
        for steps in (math.floor(size / step), math.ceil(size / step)):
            if (ratio := steps * step) > 1:
                rivals = min(steps, ratio.numerator) * ratio.denominator
                plainness[float(ratio)] = min(rivals, plainness.get(float(ratio), math.inf))

    def surprise(ratio: float) -> float:
        left = (abs(move) - math.log(ratio)) / ordinary
        return 1.5 * math.log(plainness[ratio]) + 2.5 * math.log1p(left**2 / 4)  # Student-t, 4

    best = min(plainness, key=surprise, default=1.0)
    return best if move < 0 else 1 / best


def split_name(ratio: float) -> str:
    """Such as "3-for-2 split" or "1-for-75 reverse split"."""
    size = max(ratio, 1 / ratio)
    fraction = Fraction(size).limit_denominator(10)
    exact = abs(fraction / size - 1) < 1e-3
    more, fewer = (fraction.numerator, fraction.denominator) if exact else (f"{size:.4g}", 1)
    return f"{more}-for-{fewer} split" if ratio >= 1 else f"{fewer}-for-{more} reverse split"
