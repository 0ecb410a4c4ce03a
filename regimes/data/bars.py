"""Which columns hold the close and the volume, told by their values where names say nothing."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from regimes.arrays import Floats

_ROWS = 2000


def recognise_bars(columns: Sequence[Floats]) -> tuple[int, int | None] | None:
    """Positions of the price and the volume among columns whose rows are oldest first."""
    recent = [column[-_ROWS:] for column in columns]
    logs = [np.log(np.where((each > 0) & (each < np.inf), each, np.nan)) for each in recent]
    if len(logs) == 2:
        return (0, 1) if _jitter(logs[1]) > max(3 * _jitter(logs[0]), 0.08) else None
    for start in range(len(logs) - 3):
        close = _close_of(logs[start : start + 4])
        if close is not None:
            return _with_followers(logs, start + close, start + 4)
    return None


def _close_of(four: Sequence[Floats]) -> int | None:
    """Where the close is, if these are open, high, low and close in some order."""
    bars = np.array(four)
    bars = bars[:, np.isfinite(bars).all(axis=0)]
    if bars.shape[1] < 2 or np.median(np.ptp(bars, axis=0)) > 1:
        return None
    top, bottom = ((bars == edge).mean(axis=1) for edge in (bars.max(axis=0), bars.min(axis=0)))
    for first, high, low, last in permutations(range(4)):
        if first < last and min(top[high], bottom[low]) >= 0.95:
            # A bar opens near the close before it, while two closes are a whole bar apart.
            forward = np.abs(bars[first, 1:] - bars[last, :-1]).mean()
            backward = np.abs(bars[last, 1:] - bars[first, :-1]).mean()
            return first if 1.25 * backward < forward and bars.shape[1] >= 20 else last
    return None


def _with_followers(logs: Sequence[Floats], close: int, after: int) -> tuple[int, int | None]:
    """The price and the volume, given that an adjusted close or a mean price may follow a bar."""
    price = close
    for position in [*range(after, len(logs)), *range(after - 4)]:
        apart = _jitter(logs[position] - logs[close])
        if apart < 0.02 * _jitter(logs[close]):
            price = position
        elif apart > max(2 * _jitter(logs[close]), 0.05) and _mostly_positive(logs[position]):
            return price, position
    return price, None


def _mostly_positive(logs: Floats) -> bool:
    """A change in price is as jumpy as a volume, but negative half of the time."""
    return bool(np.isfinite(logs).mean() > 0.6)


def _jitter(logs: Floats) -> float:
    """The typical size of a step. NaN, which fails every comparison, if there is none."""
    steps = np.abs(np.diff(logs))
    steps = steps[np.isfinite(steps)]
    return float(np.median(steps)) if len(steps) else np.nan
