"""The sets of features that a user can choose, and their values on a history."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regimes.arrays import Floats
from regimes.data.history.outside import Extra
from regimes.errors import Notice
from regimes.market.features.bars import Bars
from regimes.market.features.feature import Feature
from regimes.market.features.outside import Outside
from regimes.market.features.price import DrawdownDepth, Return
from regimes.market.features.volume import VolumeGrowth
from regimes.market.settings import NO_FEATURES, Settings


def _returns(settings: Settings) -> list[Feature]:
    return [Return(window) for window in settings.windows]


def _volumes(settings: Settings) -> list[Feature]:
    return [VolumeGrowth(window, settings.tame_volume) for window in settings.windows]


_MEMBERS: dict[str, Callable[[Settings], list[Feature]]] = {
    "classic": lambda settings: _returns(settings) + _volumes(settings),
    "price": _returns,
    "risk": lambda _: [DrawdownDepth()],
    "daily": lambda _: [Return(1)],
    NO_FEATURES: lambda _: [],
}


@dataclass(frozen=True, eq=False)
class Features:
    """`columns` is what the model sees, (features, rows), from bar `first` on. Gaps are NaN."""

    members: tuple[Feature, ...]
    columns: Floats
    first: int

    @property
    def names(self) -> tuple[str, ...]:
        """Each feature's column in tables."""
        return tuple(feature.name for feature in self.members)

    @property
    def reach(self) -> int:
        """Rows further apart than this share no bar."""
        return max(feature.reach for feature in self.members)

    def tabled(self, bars: Bars) -> dict[Feature, Floats]:
        """Each feature's values for a table, in which no return is capped."""
        return {feature: feature.tabled(bars)[self.first :] for feature in self.members}

    def with_returns_of(self, bars: Bars) -> "Features":
        """For bars that differ only in their returns."""
        columns = self.columns.copy()
        for column, feature in zip(columns, self.members, strict=True):
            if feature.follows_price:
                column[:] = feature.fitted(bars)[self.first :]
        return Features(self.members, columns, self.first)

    def after(self, bars: Bars, returns: Floats) -> Floats:
        """The next bar's features, a column for each return that it might have."""
        return np.array([feature.after(bars, returns) for feature in self.members])


def warm_up_rows(settings: Settings) -> int:
    """How many bars pass before the first row of features."""
    return max((feature.warm_up for feature in _MEMBERS[settings.features](settings)), default=1)


def build_features(bars: Bars, settings: Settings, extras: tuple[Extra, ...] = ()) -> Features:
    """The features that `settings` names, then the outside series."""
    members = (*_MEMBERS[settings.features](settings), *map(Outside, extras))
    first = warm_up_rows(settings)
    return Features(members, np.array([each.fitted(bars)[first:] for each in members]), first)


def usable_feature_set(features: str, volume: Floats) -> tuple[str, tuple[Notice, ...]]:
    """The set to use, given the volume that the choice may know, and a notice if it differs."""
    known = volume[np.isfinite(volume)]
    if features != "classic" or (2 * len(known) >= len(volume) and np.ptp(known) > 0):
        return features, ()
    cause = (
        "Under half of the rows have volume"
        if 2 * len(known) < len(volume)
        else "Volume never changes"
    )
    return "price", (Notice("no_volume", f"{cause}, so regimes come from the two returns alone."),)
