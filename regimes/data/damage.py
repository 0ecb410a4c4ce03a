"""Finding halts, bad ticks and split-like jumps. Each verdict says which rows it may know."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from regimes.arrays import Flags, Floats
from regimes.data.rolling import lagged, ordinary_size, trailing_mean
from regimes.data.spacing import Spacing, spacing_of

_SPLIT_RATIOS = np.array([
    1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 100, 200, 500,
    1e3, 1e4, 1e5, 1e6,
])  # fmt: skip
_SMALLEST_JUMP = math.log(1.4)  # under a 3-for-2 split, and over 19 October 1987
_ALWAYS_A_JUMP = math.log(2.8)
_UNKNOWN_SIZE = 0.02


def halted_rows(frame: pd.DataFrame, spacing: Spacing, hindsight: bool) -> Flags:
    """Rows that only repeat the last price.

    An unchanged price is a halt at once if trading has stopped, and otherwise after a run too long
    for chance. With `hindsight`, the whole of such a run is marked; without, from then on.
    """
    price, volume = frame["price"].to_numpy(), frame["volume"].to_numpy()
    unchanged = price == lagged(price)
    rows = np.arange(len(price))
    last_move = np.maximum.accumulate(np.where(unchanged, 0, rows))
    traded = (volume > 0) & (volume != lagged(volume))
    # Cheap shares and short bars often close unchanged while they trade.
    patience = np.where(traded, 60 if spacing.intraday else 10, 15 if spacing.intraday else 4)
    halted = rows - last_move >= patience
    if hindsight:
        halted = np.bincount(last_move, halted, len(rows))[last_move] > 0
    stopped = volume[last_move] > 0
    if spacing.unit == "day":
        stopped |= frame.index.day_of_week.to_numpy() >= 5
    return np.asarray(unchanged & (halted | (stopped & ~traded)))


def traded_spacing(frame: pd.DataFrame) -> Spacing:
    """Filled weekends and nights get no regime, so they must not count as bars of a year."""
    spacing = spacing_of(frame.index)
    halted = halted_rows(frame, spacing, hindsight=True)
    if not 0.02 < halted.mean() < 0.9:
        return spacing
    traded = spacing_of(frame.index[~halted])
    return traded if traded.unit == spacing.unit else spacing


@dataclass(frozen=True, eq=False)
class Moves:
    """One value per traded row. All are known at its close, except `bad_ticks`, a row later."""

    returns: Floats  # log returns from the last price not known to be a bad tick
    ordinary: Floats  # the size of an ordinary return
    limit: Floats  # beyond this, a return is a jump
    split: Floats  # the log of the split that would explain a jump, signed like it; else zero
    bad_ticks: Flags

    @property
    def misplaced_point(self) -> Flags:
        """Jumps by a power of ten, which are more often typing errors than splits."""
        powers = np.abs(self.split) / math.log(10)
        return np.asarray((self.split != 0) & (np.abs(powers - np.rint(powers)) < 1e-9))

    @property
    def bad_in_hindsight(self) -> Flags:
        """`bad_ticks`, and a last price that no later one can confirm or refute."""
        bad = self.bad_ticks.copy()
        bad[-1] |= self.misplaced_point[-1]
        return bad


def judge_moves(price: Floats) -> Moves:
    """Judge each return against the ordinary ones before it."""
    log_price = np.log(price)
    returns = log_price - lagged(log_price)
    bounded = returns.clip(-_SMALLEST_JUMP, _SMALLEST_JUMP)
    ordinary = np.nan_to_num(ordinary_size(bounded, 60, at_least=10), nan=_UNKNOWN_SIZE).clip(1e-5)
    limit = (8 * ordinary).clip(_SMALLEST_JUMP, _ALWAYS_A_JUMP)

    # A crash and its rebound come amid other large moves. A bad tick comes from nowhere.
    recent = np.fmax(ordinary, lagged(trailing_mean(np.abs(bounded), 5)))
    sudden = np.minimum(limit, np.maximum(12 * recent, np.minimum(40 * ordinary, 0.15)))
    undone = np.abs(returns[:-1] + returns[1:]) < 0.25 * np.abs(returns[:-1])
    bad = np.zeros(len(price), bool)
    for row in np.flatnonzero(undone & (np.abs(returns) > sudden)[:-1]):
        if not bad[row - 1]:
            bad[row] = True
            returns[row + 1] += returns[row]
    if len(price) > 2 and not bad[1] and abs(returns[1]) > _ALWAYS_A_JUMP:
        bad[0], returns[1] = True, np.nan

    jumps = np.flatnonzero(np.abs(returns) > limit)
    split = np.zeros(len(price))
    split[jumps] = _nearest_split(returns[jumps])
    return Moves(returns, ordinary, limit, split, bad)


def _nearest_split(jumps: Floats) -> Floats:
    errors = np.abs(np.abs(jumps)[:, None] - np.log(_SPLIT_RATIOS))
    ratio = _SPLIT_RATIOS[errors.argmin(axis=1)]
    # The smaller the ratio, the likelier a real move, so the closer the match must be.
    tolerance = np.select([ratio > 2, ratio == 2, jumps < 0], [np.inf, 0.11, 0.035], 0.0)
    return np.where(errors.min(axis=1) < tolerance, np.sign(jumps) * np.log(ratio), 0.0)


def partial_last_volume(volume: Floats) -> bool:
    """Whether the last bar has so little volume that it is probably unfinished."""
    before = volume[-21:-1]
    before = before[np.isfinite(before)]
    if len(before) < 10:
        return False
    return bool(volume[-1] < min(0.5 * np.median(before), before.min()))
