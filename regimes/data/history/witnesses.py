"""What the bar's range, its volume, its neighbours and the source's columns say about a move."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regimes.arrays import Flags, Floats, Integers
from regimes.data.history.evidence import Evidence
from regimes.data.history.rolling import lagged, ordinary_size, trailing_mean

_UNKNOWN_SIZE = 0.02
_MEMORY, _NEARBY = 20, 3  # bars
_SURGE = 3.0
_SMALLEST_STATED_SPLIT = 0.08  # in logs; smaller differences are dividends


@dataclass(frozen=True, eq=False)
class Witnesses:
    """One value per traded row. Without `hindsight`, nothing said of a row uses a later one."""

    dates: pd.DatetimeIndex
    price: Floats
    volume: Floats
    evidence: Evidence
    hindsight: bool

    @cached_property
    def moves(self) -> Floats:
        """Log returns."""
        level = np.log(self.price)
        return level - lagged(level)

    @cached_property
    def ordinary(self) -> Floats:
        """The size of an ordinary move, from earlier rows."""
        size = ordinary_size(self.moves.clip(-1, 1), 60, at_least=10)
        return np.nan_to_num(size, nan=_UNKNOWN_SIZE).clip(1e-5)

    def bars_spanned(self, row: int) -> float:
        """How many usual steps this row comes after the last: more than 1 across a hole."""
        steps = np.diff(self._days[max(row - _MEMORY, 0) : row + 1])
        return float(max(steps[-1], 1) / max(np.median(steps), 1))

    def surge(self, row: int, more_shares: float = 1.0) -> bool | None:
        """Whether volume leapt more than a split into `more_shares` explains; None if unknown."""
        before = _median(self.volume[max(row - _MEMORY, 0) : row], at_least=3)
        if math.isnan(before) or math.isnan(self.volume[row]):
            return None
        after = _median(self._later(self.volume, row, _MEMORY), at_least=5)
        if math.isnan(after):
            after = before if self.knows_its_splits else math.inf
        usual = max(before, min(after, before * more_shares))
        return bool(self.volume[row] >= _SURGE * usual)

    def traded_through(self, row: int) -> bool | None:
        """Whether the bar's own range holds much of its move, as a split's never does."""
        low, high = self._range(row)
        if not low < high:
            return None
        return bool(math.log(high / low) > max(abs(self.moves[row]) / 3, 4 * self.ordinary[row]))

    def outside_its_bar(self, row: int) -> bool:
        """Whether the close is well beyond the bar's own high or low, or left its raw close."""
        low, high = self._range(row)
        close = self.price if self.evidence.close is None else self.evidence.close
        margin = math.exp(abs(self.moves[row]) / 2)
        unmoved = 1 / margin < close[row] / close[row - 1] < margin if close[row - 1] > 0 else False
        return bool(close[row] > high * margin or close[row] < low / margin or unmoved)

    def amid_large_moves(self, row: int) -> bool:
        """A crash comes with tremors and rebounds. A split comes from nowhere."""
        before = self.moves[max(row - _NEARBY, 1) : row]
        sizes = np.abs(np.append(before, self._later(self.moves, row, _NEARBY)))
        return bool(np.any(sizes > max(abs(self.moves[row]) / 5, 3 * self.ordinary[row])))

    def trades_all_week(self, row: int) -> bool:
        """Shares do not, and only shares split."""
        days = self._days[: row + 1]
        return len(np.unique(days[days.searchsorted(days[-1] - 13) :])) == 14

    @property
    def knows_its_splits(self) -> bool:
        """Whether the source has adjusted for splits, or lists them."""
        return self.evidence.adjusted or self.evidence.splits is not None

    def listed_split(self, row: int) -> float | None:
        """The ratio that the source gives for this row, if the price has not yet allowed for it."""
        ratio = math.nan if self.evidence.splits is None else float(self.evidence.splits[row])
        shows = ratio > 0 and abs(self.moves[row] + math.log(ratio)) < abs(self.moves[row]) / 2
        clear = shows and abs(math.log(ratio)) > 4 * self.ordinary[row]
        return ratio if clear and not self.traded_through(row) else None

    @cached_property
    def stated_moves(self) -> Floats:
        """The source's own log returns, wherever they have lately matched the price's; else NaN."""
        stated = np.full(len(self.price), np.nan)
        with np.errstate(invalid="ignore", divide="ignore"):
            readings = []
            if (given := self.evidence.returns) is not None:
                readings += [given / 100, given, np.log1p(given / 100), np.log1p(given)]
            if (adjusted := self.evidence.adjusted_close) is not None:
                readings.append(np.log(adjusted / lagged(adjusted)))
        least = np.full(len(stated), np.inf)
        for reading in readings:
            misses = np.abs(reading - self.moves).clip(max=self.ordinary)
            miss = lagged(trailing_mean(misses, _MEMORY, at_least=5)).round(9)
            better = (miss <= least) & (miss < 0.15 * self.ordinary) & np.isfinite(reading)
            stated[better], least[better] = reading[better], miss[better]
        return stated

    def stated_split(self, row: int) -> float | None:
        """The ratio between the source's own return and the price's, if the former is smaller."""
        stated, move = self.stated_moves[row], self.moves[row]
        differs = abs(stated - move) > _SMALLEST_STATED_SPLIT and abs(stated) < abs(move)
        return math.exp(stated - move) if differs else None

    def rows_that_may_hide_a_split(self) -> Flags:
        """Where a column of the source disagrees with the price, or lists a split."""
        listed = 0.0 if self.evidence.splits is None else self.evidence.splits
        differs = np.abs(self.stated_moves - self.moves) > _SMALLEST_STATED_SPLIT
        return np.asarray(differs | ((listed > 0) & (listed != 1)))

    def follows_at_once(self, row: int) -> bool:
        """Whether no row can be missing before this one, so a stated return spans its move."""
        last, this = self._days[row - 1 : row + 1].astype("datetime64[D]")
        return self.bars_spanned(row) < 1.5 or bool(np.busday_count(last, this) <= 1)

    @cached_property
    def _days(self) -> Integers:
        return np.asarray(self.dates.to_numpy().astype("datetime64[D]").view(np.int64))

    def _range(self, row: int) -> tuple[float, float]:
        low, high = self.evidence.low, self.evidence.high
        if low is None or high is None or not low[row] > 0:
            return math.nan, math.nan
        return float(low[row]), float(high[row])

    def _later(self, values: Floats, row: int, bars: int) -> Floats:
        return values[row + 1 : row + 1 + (bars if self.hindsight else 0)]


def _median(values: Floats, at_least: int) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) >= at_least else math.nan
