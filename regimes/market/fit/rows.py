"""The rows that a model is fitted to, or applied to."""

from dataclasses import dataclass

import numpy as np

from regimes.arrays import Flags, Floats, Integers
from regimes.market.features.bars import Bars
from regimes.market.features.feature import Feature
from regimes.market.features.outside import Outside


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

    def columns_of(self, used: Flags) -> Floats:
        """Only to be read: they are no copy if every feature is used."""
        return self.columns if used.all() else self.columns[used]

    @property
    def n_own(self) -> int:
        """How many features come from the history itself. Outside series follow them."""
        return sum(not isinstance(feature, Outside) for feature in self.features)

    def own(self) -> "Rows":
        """Without the outside series."""
        return Rows(
            self.features[: self.n_own], self.columns[: self.n_own], self.returns, self.news
        )


def news_of(bars: Bars) -> Floats:
    """For each bar."""
    capped = np.abs(bars.capped.live) >= bars.cap
    return np.where(capped | (bars.real.live < bars.crash), -np.inf, bars.evened.live)


def news_after(bars: Bars, returns: Floats) -> Floats:
    """For each return that the next bar might have."""
    capped = np.abs(returns) >= bars.cap[-1]
    return np.where(capped | (returns < bars.crash[-1]), -np.inf, returns)
