"""How far the price travelled in each bar, by its open, high and low, where those are sound."""

import math

import numpy as np

from regimes.arrays import Flags, Floats
from regimes.data.history.evidence import Evidence
from regimes.data.history.rolling import lagged, ordinary_size
from regimes.market.features.bars import Returns

_ROUNDING = 0.05  # of the range: how far outside it a rounded open or close may lie
_WIDEST_IN_MOVES = 15.0


def range_sizes(evidence: Evidence, price: Floats, returns: Returns) -> Returns | None:
    """Each bar's volatility by Garman and Klass, with the gap from the close before.

    NaN where the high and low are missing, stale or impossible; None if there are no such columns.
    """
    if evidence.high is None or evidence.low is None:
        return None
    close = price if evidence.close is None else evidence.close
    given = (np.nan if evidence.open is None else evidence.open, evidence.high, evidence.low)
    with np.errstate(invalid="ignore", divide="ignore"):
        # From the bar's own close, so that dividends and splits drop out.
        opening, high, low = (np.nan_to_num(np.log(x / close), False, *[np.nan] * 3) for x in given)
    span = high - low
    slack = _ROUNDING * span
    # Some sources repeat the close where they have no open.
    opened = (opening <= high + slack) & (opening >= low - slack) & (opening != 0)
    sound = (
        (span > 0)
        & (high >= -slack)
        & (low <= slack)
        & (span > np.abs(np.nan_to_num(opening)) + 1e-9)  # not merely the open and the close
        & ~_stale(evidence.high, evidence.low)
    )
    ordinary = ordinary_size(returns.settled, 60, at_least=5)

    def size(moves: Floats) -> Floats:
        with_open = (opening + moves) ** 2 + span**2 / 2 - (2 * math.log(2) - 1) * opening**2
        # Parkinson's measure, on a range that is stretched to the close before.
        without = (np.maximum(high, -moves) - np.minimum(low, -moves)) ** 2 / (4 * math.log(2))
        credible = span < _WIDEST_IN_MOVES * np.fmax(ordinary, np.abs(moves))
        return np.sqrt(np.where(sound & credible, np.where(opened, with_open, without), np.nan))

    return returns.map(size)


def _stale(high: Floats, low: Floats) -> Flags:
    """Both as on the row before, or either as on the two before, as a 52-week high would be."""
    same_high, same_low = high == lagged(high), low == lagged(low)
    lasting = (same_high & (high == lagged(high, 2))) | (same_low & (low == lagged(low, 2)))
    return np.asarray((same_high & same_low) | lasting)
