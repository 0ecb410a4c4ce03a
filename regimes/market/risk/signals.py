"""What a history says of its coming volatility, as known at each close."""

from dataclasses import dataclass

import numpy as np

from regimes.arrays import Floats
from regimes.data.history.rolling import fading_mean, lagged
from regimes.market.features.bars import Returns

# Half-lives, in bars.
_DAY, _WEEK, _MONTH, _QUARTER, _YEAR, _DECADE = 1, 5, 16, 64, 250, 2500
_FALL, _SHOCK = 4, 2
_DAMPED_BEYOND = 2.0  # usual moves
_SHOCK_SIZES = (1.5, 3.5)  # usual moves: a fall counts from the first, and in full at the second
_LEAST_OF_UNDAMPED = 0.5
_USUAL_UNREST = 0.45
_STRONGEST_TILT = 4.0
_TINY = 1e-16


@dataclass(frozen=True, eq=False)
class Signals:
    """Each is (rows, signals), but for `floor`."""

    #: Variances: of closes over a month; of ranges over a day and a week; of closes in their place.
    memories: Floats
    #: The long run, the last quarter and the month's ranges against the month's closes, in logs;
    #: then the recent return, the size of the trend, and recent sharp falls, in usual moves; and
    #: how much the variance itself has moved.
    tilts: Floats
    #: A constant, the tilts, and log ratios of memories. A market learns its own weights for these.
    contrasts: Floats
    #: Damping must not make light of a crash, so no forecast is lower than this variance.
    floor: Floats


def signals_of(returns: Returns, ranges: Returns | None) -> Signals:
    """`ranges` are each bar's volatility by its high and low, with NaN where there is none."""
    squares = returns.map(np.square)
    ranges = returns.map(lambda values: values * np.nan) if ranges is None else ranges
    travelled = ranges.map(np.square).filled_from(squares)
    ranged = _fading(ranges.map(lambda values: np.isfinite(values).astype(np.float64)), _WEEK)

    # One jump, as on an earnings day, says less about the next month than its square suggests.
    limit = _DAMPED_BEYOND**2 * lagged(fading_mean(travelled.settled, _MONTH))

    def damped(variances: Floats) -> Floats:
        return np.asarray(np.fmin(variances, np.sqrt(variances * limit)))

    month = _fading(squares.map(damped), _MONTH) + _TINY
    travelled = travelled.map(damped)
    day, week = (_fading(travelled, life) + _TINY for life in (_DAY, _WEEK))
    usual = np.sqrt(month)
    moves = returns.map(lambda values: np.sign(values) * np.sqrt(damped(values**2)))
    least, most = _SHOCK_SIZES
    shocks = returns.map(lambda values: (-values / lagged(usual)).clip(least, most) - least)
    slower = ((squares, _DECADE), (squares, _QUARTER), (travelled, _MONTH))
    tilts = (
        *(np.log(_fading(values, life) / month + _TINY) for values, life in slower),
        _drift(moves, _FALL) / usual,
        np.abs(_drift(moves, _QUARTER)) / usual,
        _drift(shocks, _SHOCK),
        _unrest(month),
    )
    contrasts = np.array([np.ones(len(month)), *tilts, np.log(month / week), np.log(day / week)]).T
    contrasts.clip(-_STRONGEST_TILT, _STRONGEST_TILT, out=contrasts)
    memories = np.array([month, ranged * day, ranged * week, (1 - ranged) * week]).T
    floor = _LEAST_OF_UNDAMPED * _fading(squares, _MONTH)
    return Signals(memories, contrasts[:, 1 : 1 + len(tilts)], contrasts, floor)


def _unrest(variance: Floats) -> Floats:
    """The past year's swings in log variance, beyond the usual. Calm tends to follow large ones."""
    level = np.log(np.where(variance > 2 * _TINY, variance, np.nan))
    swings = fading_mean((level - fading_mean(level, _QUARTER)) ** 2, _YEAR, at_least=_QUARTER)
    return np.asarray(np.nan_to_num(np.sqrt(swings).clip(max=1.0) - _USUAL_UNREST))


def _fading(values: Returns, half_life: float) -> Floats:
    """The exponentially weighted mean of the settled values before each row, and its live one."""
    means = fading_mean(values.settled, half_life)
    means[np.isnan(means)] = 0.0
    if values.live is values.settled:
        return means
    before = np.append(0.0, means[:-1])
    share = (1 - 0.5 ** (1 / half_life)) / _filled(values, half_life)
    return np.where(np.isnan(values.live), before, before + share * (values.live - before))


def _filled(values: Returns, half_life: float) -> Floats:
    """The share of an endless history's weight that falls on the rows so far."""
    known = np.isfinite(values.settled)
    return np.asarray(1 - np.exp2((known - known.cumsum() - 1) / half_life))


def _drift(values: Returns, half_life: float) -> Floats:
    """A fading sum, on a scale that is alike for all half-lives."""
    return np.asarray(_fading(values, half_life) * _filled(values, half_life) * half_life**0.5)
