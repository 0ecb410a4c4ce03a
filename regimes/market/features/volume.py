"""Features of the volume."""

import math
from dataclasses import dataclass

import numpy as np

from regimes.arrays import Flags, Floats
from regimes.data.history.rolling import lagged, ordinary_size, trailing_sum
from regimes.market.features.bars import Bars
from regimes.market.features.feature import Feature, spell_growth


@dataclass(frozen=True)
class VolumeGrowth(Feature):
    """The log ratio of a bar's volume to that a window earlier. `tame` limits its outliers."""

    window: int
    tame: bool
    tame_at: float = 2.0  # deviations
    memory: int = 750  # bars
    change_of_unit: float = 20.0  # a ratio of volumes that is no growth

    @property
    def name(self) -> str:
        return f"volume_growth_{self.window}"

    @property
    def reach(self) -> int:
        return self.window

    @property
    def tells_risk(self) -> bool:
        return False

    def label(self, unit: str) -> str:
        return f"{self.window}-{unit} volume growth"

    def spell(self, value: float) -> str:
        return spell_growth(value)

    def fitted(self, bars: Bars) -> Floats:
        return self._growth(bars.volume / bars.lengths, bars.split, self.tame)

    def real(self, bars: Bars) -> Floats:
        return self._growth(bars.volume, bars.split, tame=False)

    def tabled(self, bars: Bars) -> Floats:
        return self.fitted(bars)

    def after(self, bars: Bars, returns: Floats) -> Floats:
        """At ordinary volume."""
        volume = bars.volume / bars.lengths
        recent = volume[-20:][np.isfinite(volume[-20:])]
        volume = np.append(volume, np.median(recent) if len(recent) else np.nan)
        growth = self._growth(volume, np.append(bars.split, False), self.tame)
        return np.full(len(returns), growth[-1])

    def _growth(self, volume: Floats, split: Flags, tame: bool) -> Floats:
        log_volume = np.log(volume)
        growth = log_volume - lagged(log_volume, self.window)
        if split.any():  # vendors differ on whether a split rescales volume
            growth[trailing_sum(split.astype(np.float64), self.window) > 0] = np.nan
        ordinary = ordinary_size(growth, self.memory)
        growth[np.abs(growth) > np.fmax(math.log(self.change_of_unit), 6 * ordinary)] = np.nan
        if tame:
            limit = np.where(ordinary > 0, self.tame_at * ordinary, np.inf)
            return growth.clip(-limit, limit)
        return growth
