"""What every feature knows of itself."""

import math
from abc import ABC, abstractmethod
from typing import ClassVar

from regimes.arrays import Floats
from regimes.market.features.bars import Bars

_LONGEST_ECHO = 20  # bars; counted for less than this, a slow feature is far too timid


class Feature(ABC):
    """Arrays have a value for each bar, NaN where it is unknown."""

    follows_price: ClassVar[bool] = False  # whether other returns would give other values

    @property
    @abstractmethod
    def name(self) -> str:
        """Its column in tables."""

    @property
    @abstractmethod
    def reach(self) -> int:
        """How many bars one value depends on."""

    @property
    def warm_up(self) -> int:
        """How many bars pass before its first value."""
        return self.reach

    @property
    def fresh_share(self) -> float:
        """How much of a row's value is evidence that the row before did not give."""
        return 1.0 / min(self.reach, _LONGEST_ECHO)

    @property
    def tells_risk(self) -> bool:
        """Whether its values may be expected to differ between calm and turbulent times."""
        return True

    @abstractmethod
    def label(self, unit: str) -> str:
        """In plain words, for bars of this unit, such as "day"."""

    @abstractmethod
    def spell(self, value: float) -> str:
        """One of its values, as people read it."""

    @abstractmethod
    def fitted(self, bars: Bars) -> Floats:
        """What the model sees."""

    def real(self, bars: Bars) -> Floats:
        """What happened, with nothing capped."""
        return self.fitted(bars)

    def tabled(self, bars: Bars) -> Floats:
        """What tables hold."""
        return self.real(bars)

    @abstractmethod
    def after(self, bars: Bars, returns: Floats) -> Floats:
        """What the model would see on the next bar, for each log return that it might have."""


def spell_growth(log_growth: float) -> str:
    """A log ratio as the percentage change that it stands for."""
    growth = math.expm1(log_growth)
    return f"{growth:+z,.{2 if abs(growth) < 0.01 else 1}%}"
