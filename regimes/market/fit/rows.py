"""The rows that a model is fitted to, or applied to."""

import math
from dataclasses import dataclass

import numpy as np

from regimes.arrays import Flags, Floats, Integers
from regimes.market.features.bars import Bars
from regimes.market.features.feature import Feature

_CRASH = math.log(0.82)


@dataclass(frozen=True, eq=False)
class Rows:
    """Slice it as `rows[first:stop]`, or with an array of rows."""

    features: tuple[Feature, ...]
    columns: Floats  # (features, rows)
    returns: Floats  # one-bar, as settled a row later; NaN on a bad tick
    news: Floats  # the same as known at the close, but minus infinity for a crash

    def __len__(self) -> int:
        return len(self.returns)

    def __getitem__(self, rows: slice | Integers) -> "Rows":
        return Rows(self.features, self.columns[:, rows], self.returns[rows], self.news[rows])


def news_of(bars: Bars) -> Floats:
    """For each bar."""
    return _news(bars.evened.live, bars.real.live, np.abs(bars.capped.live) >= bars.cap)


def news_after(bars: Bars, returns: Floats) -> Floats:
    """For each return that the next bar might have."""
    return _news(returns, returns, np.abs(returns) >= bars.cap[-1])


def _news(evened: Floats, real: Floats, capped: Flags) -> Floats:
    return np.where(capped | (real < _CRASH), -np.inf, evened)
