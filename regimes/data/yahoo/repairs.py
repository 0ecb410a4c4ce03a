"""What all repairs share.

yfinance's own `repair` is not used: it looks for a split's ratio in any earlier move, makes further
requests, and does not say what it changed. Ours act only where the reply contradicts itself.
"""

import numpy as np
import pandas as pd

from regimes.arrays import Flags, Floats, Integers
from regimes.errors import Notice

UNMISTAKABLE = 6  # usual moves

_NEARBY_BARS = 20
_MOST_ORDINARY_VOLUME = 5  # times the usual
_DATES_NAMED = 3
_DEVIATIONS_PER_MEDIAN_MOVE = 1.48
_SMALLEST_USUAL_MOVE = 0.002


def positive(column: pd.Series) -> Floats:
    """NaN for the zeros with which Yahoo fills what it lacks."""
    values = column.to_numpy()
    return np.where(np.isfinite(values) & (values > 0), values, np.nan)


def previous(values: Floats) -> Floats:
    """For each row, the latest value before it."""
    earlier: Floats = pd.Series(values).ffill().shift().to_numpy()
    return earlier


def usual_moves(price: Floats, rows: Integers) -> Floats:
    """The standard deviation of a day's return around each of the rows, unswayed by jumps."""
    moves = np.abs(np.log(price / previous(price)))
    padded = np.pad(moves, _NEARBY_BARS, constant_values=np.nan)
    around = padded[rows[:, None] + np.delete(np.arange(2 * _NEARBY_BARS + 1), _NEARBY_BARS)]
    typical = pd.DataFrame(around).median(axis=1).to_numpy()
    usual: Floats = np.fmax(_DEVIATIONS_PER_MEDIAN_MOVE * typical, _SMALLEST_USUAL_MOVE)
    return usual


def heavy_trading(bars: pd.DataFrame) -> Flags:
    """Days of far more volume than the weeks before, which marks a real event."""
    volume = pd.Series(positive(bars["volume"]))
    usual = volume.rolling(_NEARBY_BARS, min_periods=1).median().shift()
    heavy: Flags = (volume > _MOST_ORDINARY_VOLUME * usual).to_numpy()
    return heavy


def product_of_later(factors: Floats) -> Floats:
    """What each row is multiplied by, when each factor applies to all rows before its own."""
    return np.append(np.cumprod(factors[:0:-1])[::-1], 1.0)


def repaired(fault: str, days: pd.DatetimeIndex) -> list[Notice]:
    """The notice about a fault, if it was found on any day."""
    dates = tuple(f"{day:%Y-%m-%d}" for day in days)
    if not dates:
        return []
    named = ", ".join(dates[-_DATES_NAMED:])
    if len(dates) > _DATES_NAMED:
        named = f"{len(dates):,} dates, most recently {named}"
    return [Notice("repaired", f"Repaired Yahoo's prices: {fault} on {named}.", dates)]
