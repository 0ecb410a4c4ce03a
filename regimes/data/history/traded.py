"""A history's traded rows, with the moves that a holder really had."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regimes.arrays import Flags, Floats
from regimes.data.history.answers import Answers
from regimes.data.history.evidence import Evidence
from regimes.data.history.halts import halted_rows, partial_last_volume
from regimes.data.history.jumps import Moves, judge_moves
from regimes.data.history.spacing import Spacing
from regimes.data.history.witnesses import Witnesses


@dataclass(frozen=True, eq=False)
class Traded:
    """`rows` says which of the history's rows are no halt. The rest has a value for each."""

    rows: Flags
    dates: pd.DatetimeIndex
    price: Floats  # the source's own
    volume: Floats  # NaN on an unfinished bar
    moves: Moves

    @property
    def later_splits(self) -> Floats:
        """How many of today's shares one share of each row has become."""
        return np.append(self.moves.ratios[:0:-1].cumprod()[::-1], 1.0)

    @property
    def adjusted_price(self) -> Floats:
        """In today's shares, so the last is the source's own. A bad tick takes the price before."""
        price = self.price / self.later_splits
        if not self.moves.bad_ticks:
            return price
        price[self.moves.bad_ticks] = np.nan
        return np.array(pd.Series(price).ffill().bfill())


def traded_rows(
    frame: pd.DataFrame, spacing: Spacing, evidence: Evidence, answers: Answers, hindsight: bool
) -> Traded:
    """Without `hindsight`, only the settled moves use a later row, and only the next."""
    rows = ~halted_rows(frame, spacing, hindsight)
    kept = slice(None) if rows.all() else rows
    dates, price = frame.index[kept], frame["price"].to_numpy()[kept]
    volume = frame["volume"].to_numpy()[rows]
    # A guess from low volume would treat a backtest's last row unlike the same row a day later.
    guessed = evidence.unfinished is None and hindsight and partial_last_volume(volume)
    if guessed or (evidence.unfinished and rows[-1]):
        volume[-1] = np.nan
    witnesses = Witnesses(dates, price, volume, evidence.take(kept), hindsight)
    return Traded(rows, dates, price, volume, judge_moves(witnesses, answers))
