"""An outside series as a feature."""

import math
import re
from dataclasses import dataclass

import numpy as np

from regimes.arrays import Floats
from regimes.data.history.outside import Extra
from regimes.market.features.bars import Bars
from regimes.market.features.feature import Feature

_OWN_COLUMNS = re.compile(
    r"date|price|volume|state|regime|p\d|(return|volume_growth|drawdown_depth)_\d+"
)
_WORDS = {
    "level": "the level of {}",
    "log": "the level of {} on a log scale",
    "change": "the change in {}",
}


@dataclass(frozen=True)
class Outside(Feature):
    """Its value at each close is the latest that was known by then."""

    extra: Extra
    measured_share: float = 0.5  # each fit measures it on its own rows

    @property
    def name(self) -> str:
        name, use = self.extra.name, self.extra.use
        return f"{name}_{use}" if use != "level" or _OWN_COLUMNS.fullmatch(name) else name

    @property
    def reach(self) -> int:
        return 1

    @property
    def fresh_share(self) -> float:
        return self.measured_share

    def label(self, unit: str) -> str:
        return _WORDS[self.extra.use].format(plain_name(self.extra.name))

    def spell(self, value: float) -> str:
        return spell_level(math.exp(value) if self.extra.use == "log" else value)

    def fitted(self, bars: Bars) -> Floats:
        values = self.extra.known_at(bars.dates)
        return np.log(values) if self.extra.use == "log" else values

    def after(self, bars: Bars, returns: Floats) -> Floats:
        """As it stands."""
        return np.full(len(returns), self.fitted(bars)[-1])


def spell_level(value: float) -> str:
    """Three digits of a figure in any unit."""
    return f"{value:z,.0f}" if 100 <= abs(value) < 1e12 else f"{value:z#.3g}"


def plain_name(name: str) -> str:
    """A user's name for a series, without anything that a page would take for markup or a link."""
    name = re.sub(r"\.(csv|txt|xlsx?|parquet|gz|zip)\b", "", name, flags=re.IGNORECASE)
    name = re.sub(r"&(?=\w+;)|--|[^\w^%&+-]|_", " ", name)
    return " ".join(name.split())[:40].strip("+- ") or "the series"
