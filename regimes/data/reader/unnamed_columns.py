"""Which columns make a bar, told by their values where names say nothing."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from regimes.arrays import Floats

_ROWS = 2000
_BAR = ("open", "high", "low", "close")


def recognise_bars(columns: Sequence[Floats], *, named: bool) -> dict[int, str]:
    """Names for the positions that make a bar, among columns whose rows are oldest first.

    Columns that are `named` already may be series side by side, so they need more proof.
    """
    recent = [column[-_ROWS:] for column in columns]
    logs = [np.log(np.where((each > 0) & (each < np.inf), each, np.nan)) for each in recent]
    if len(logs) == 2 and not named and _jitter(logs[1]) > max(3 * _jitter(logs[0]), 0.08):
        return {0: "close", 1: "volume"}
    for start in range(len(logs) - 3):
        if order := _order_of(logs[start : start + 4], named):
            bar = {start + place: name for place, name in zip(order, _BAR, strict=True)}
            return bar | _followers(logs, start + order[-1], start)
    return {}


def _order_of(four: Sequence[Floats], named: bool) -> tuple[int, ...] | None:
    """Where open, high, low and close are, if that is what these are."""
    bars = np.array(four)
    bars = bars[:, np.isfinite(bars).all(axis=0)]
    # A bar is about two steps from high to low. Separate series drift much further apart.
    if bars.shape[1] < 2 or np.ptp(bars, axis=0).mean() > 8 * np.abs(np.diff(bars)).mean():
        return None
    top, bottom = ((bars == edge).mean(axis=1) for edge in (bars.max(axis=0), bars.min(axis=0)))
    for first, high, low, last in permutations(range(4)):
        if first < last and min(top[high], bottom[low]) >= 0.95:
            # A bar opens near the close before it, while two closes are a whole bar apart.
            forward = np.abs(bars[first, 1:] - bars[last, :-1]).mean()
            backward = np.abs(bars[last, 1:] - bars[first, :-1]).mean()
            if named and 1.25 * min(forward, backward) >= max(forward, backward):
                return None
            swapped = 1.25 * backward < forward and bars.shape[1] >= 20
            return (last, high, low, first) if swapped else (first, high, low, last)
    return None


def _followers(logs: Sequence[Floats], close: int, start: int) -> dict[int, str]:
    """An adjusted close moves with the close. A volume is jumpy but, unlike a change, positive."""
    found = {}
    for position in [*range(start + 4, len(logs)), *range(start)]:
        apart = _jitter(logs[position] - logs[close])
        if apart < 0.02 * _jitter(logs[close]) and np.any(logs[position] < logs[close]):
            found = {position: "adj close"}
        elif (
            apart > max(2 * _jitter(logs[close]), 0.05) and np.isfinite(logs[position]).mean() > 0.6
        ):
            return found | {position: "volume"}
    return found


def _jitter(logs: Floats) -> float:
    """The typical size of a step. NaN, which fails every comparison, if there is none."""
    steps = np.abs(np.diff(logs))
    steps = steps[np.isfinite(steps)]
    return float(np.median(steps)) if len(steps) else np.nan
