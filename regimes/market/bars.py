"""A history's traded bars, cleaned so that damage cannot pose as a regime."""

from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from regimes.arrays import Flags, Floats
from regimes.data.damage import Moves, halted_rows, judge_moves, partial_last_volume
from regimes.data.rolling import lagged
from regimes.data.spacing import Spacing

_KEPT_JUMP_IN_ORDINARY_MOVES = 6.0


@dataclass(frozen=True, eq=False)
class Bars:
    """One value per row that is no halt. Returns are log returns, NaN where they are not trusted.

    Whether a price was a bad tick shows only on the next row, so each return comes twice.
    """

    dates: pd.DatetimeIndex
    live: Floats  # as known at the row's close
    settled: Floats  # as known one row later
    price: Floats  # as known at the close: suspect prices carried, splits adjusted forward
    volume: Floats
    split_like: Flags  # as known at the close
    possible_splits: Flags  # those that did not turn out to be bad ticks

    def last(self, rows: int) -> "Bars":
        """The latest rows."""
        return Bars(*(getattr(self, field.name)[-rows:] for field in fields(self)))


def clean_bars(frame: pd.DataFrame, spacing: Spacing, splits: str | None, hindsight: bool) -> Bars:
    """Without `hindsight`, all but `settled` and `possible_splits` use no later row."""
    traded = ~halted_rows(frame, spacing, hindsight)
    price, volume = frame["price"].to_numpy()[traded], frame["volume"].to_numpy()[traded]
    moves = judge_moves(price)
    bad = moves.bad_in_hindsight if hindsight else moves.bad_ticks
    if hindsight and partial_last_volume(volume):
        volume[-1] = np.nan

    for_features, for_money = _repaired(moves, splits)
    doubted = bad if hindsight else moves.misplaced_point & (splits == "keep")
    # The price follows the repaired returns. Where nothing was repaired, it is the file's own.
    raw = np.diff(np.log(price), prepend=np.log(price[0]))
    settled_repair = np.nan_to_num(np.where(bad, 0.0, for_money)) - raw
    live_repair = np.nan_to_num(np.where(doubted, 0.0, for_money)) - raw
    settled_repair[:2] = live_repair[:2] = 0.0 if bad[0] else settled_repair[:2]
    repair = np.nan_to_num(lagged(settled_repair.cumsum())) + live_repair
    return Bars(
        dates=frame.index[traded],
        live=np.where(doubted, np.nan, for_features),
        settled=np.where(bad, np.nan, for_features),
        price=price * np.exp(repair.round(12)),
        volume=volume,
        split_like=(moves.split != 0) & ~(bad & hindsight),
        possible_splits=(moves.split != 0) & ~moves.bad_in_hindsight,
    )


def _repaired(moves: Moves, splits: str | None) -> tuple[Floats, Floats]:
    """Returns for the features, where no jump may take over a state, and for counting money."""
    split_like = moves.split != 0
    if splits == "keep":
        limit = np.where(split_like, _KEPT_JUMP_IN_ORDINARY_MOVES * moves.ordinary, np.inf)
        limit = np.minimum(limit, moves.limit)
        return moves.returns.clip(-limit, limit), moves.returns
    rest = moves.returns - moves.split if splits == "adjust" else np.nan
    returns = np.where(split_like, rest, moves.returns)
    return returns.clip(-moves.limit, moves.limit), returns
