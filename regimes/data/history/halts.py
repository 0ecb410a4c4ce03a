"""Finding halts and unfinished bars. Each verdict says which rows it may know."""

import numpy as np
import pandas as pd

from regimes.arrays import Flags, Floats
from regimes.data.history.rolling import lagged
from regimes.data.history.spacing import Spacing, spacing_of


def halted_rows(frame: pd.DataFrame, spacing: Spacing, hindsight: bool) -> Flags:
    """Rows that only repeat the last price.

    An unchanged price is a halt at once if trading has stopped, and otherwise after a run too long
    for chance. With `hindsight`, the whole of such a run is marked; without, from then on.
    """
    price, volume = frame["price"].to_numpy(), frame["volume"].to_numpy()
    unchanged = price == lagged(price)
    if not unchanged.any():
        return np.asarray(unchanged)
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
        stopped[unchanged] |= frame.index[unchanged].day_of_week.to_numpy() >= 5
    return np.asarray(unchanged & (halted | (stopped & ~traded)))


def traded_spacing(frame: pd.DataFrame) -> Spacing:
    """Filled weekends and nights get no regime, so they must not count as bars of a year."""
    spacing = spacing_of(frame.index)
    halted = halted_rows(frame, spacing, hindsight=True)
    if not 0.02 < halted.mean() < 0.9:
        return spacing
    traded = spacing_of(frame.index[~halted])
    return traded if traded.unit == spacing.unit else spacing


def partial_last_volume(volume: Floats) -> bool:
    """Whether the last bar has so little volume that it is probably unfinished."""
    before = volume[-21:-1]
    before = before[np.isfinite(before)]
    if len(before) < 10:
        return False
    return bool(volume[-1] < min(0.5 * np.median(before), before.min()))
