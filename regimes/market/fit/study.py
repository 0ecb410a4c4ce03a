"""A history made ready for fitting: cut to its dates, cleaned and turned into features."""

from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

from regimes.arrays import Flags, Floats
from regimes.data.history.extras import coverage_notices, where_known
from regimes.data.history.prices import Prices
from regimes.data.history.spacing import Spacing
from regimes.data.history.traded import Traded
from regimes.errors import InputError, Notice
from regimes.market.features.bars import Bars, bars_of
from regimes.market.features.sets import Features, build_features, usable_feature_set, warm_up_rows
from regimes.market.fit.rows import Rows, news_of
from regimes.market.settings import NO_FEATURES, Settings

#: While one study holds a history's bars, others share them. A million take 50 MB.
_BARS_IN_USE: WeakValueDictionary[Traded, Bars] = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class Study:
    """Its rows are the bars after the warm-up. `settings` names the features really used."""

    prices: Prices
    settings: Settings
    spacing: Spacing
    bars: Bars
    features: Features
    own_notices: tuple[Notice, ...]

    @property
    def dates(self) -> pd.DatetimeIndex:
        """The date of each row."""
        return self.bars.dates[self.features.first :]

    @property
    def returns(self) -> Floats:
        """Each row's one-bar log return as a measure of risk, as settled on the next row."""
        return self.bars.evened.settled[self.features.first :]

    @cached_property
    def rows(self) -> Rows:
        """What a model is given."""
        features = self.features
        return Rows(
            features.members, features.columns, self.returns, news_of(self.bars)[features.first :]
        )

    def bad_ticks_on(self, dates: pd.DatetimeIndex) -> Flags:
        """Whether each price turned out, in hindsight, to be an error."""
        traded = self.prices.traded
        return np.asarray(dates.isin(traded.dates[traded.moves.bad_ticks]))

    def price_on(self, dates: pd.DatetimeIndex) -> Floats:
        """For counting money: in hindsight, without bad ticks, and in today's shares."""
        traded = self.prices.traded
        return np.asarray(traded.adjusted_price[traded.dates.searchsorted(dates, "right") - 1])

    @property
    def notices(self) -> tuple[Notice, ...]:
        """Those of the data, then any that add to them."""
        known = {notice.kind for notice in self.prices.notices}
        own = tuple(n for n in self.own_notices if n.kind not in known)
        return self.prices.notices + own + coverage_notices(self.prices)


def require_rows(prices: Prices, bars: Bars, needed: int, purpose: str) -> None:
    """Refuse a history with too few traded rows."""
    price = prices.frame["price"].to_numpy()
    if len(price) > 1 and np.ptp(price) == 0:
        raise InputError("The price never changes, so it has no regimes. Check the price column.")
    if len(price) > 2 and np.ptp(np.diff(np.log(price))) < 1e-10:
        raise InputError(
            "The price changes at one fixed rate, so it has no regimes. Check the price column."
        )
    if len(bars.dates) < needed:
        moving = " on which the price moves" if len(bars.dates) < len(price) else ""
        raise InputError(
            f"{purpose} at least {needed:,} rows, and this history has {len(bars.dates):,}"
            f"{moving}. Use a longer history, wider dates or fewer states."
        )


def study_of(
    prices: Prices, settings: Settings, spacing: Spacing, bars: Bars, judged_on: int
) -> Study:
    """Whether volume is usable is judged on the first `judged_on` bars."""
    feature_set, notices = usable_feature_set(settings.features, bars.volume[:judged_on])
    settings = replace(settings, features=feature_set)
    features = build_features(bars, settings, prices.extras)
    return Study(prices, settings, spacing, bars, features, notices)


def prices_under_study(prices: Prices, settings: Settings) -> Prices:
    """With the user's answers, between the user's dates."""
    prices = prices.answered(settings.splits).between(settings.start, settings.end).evenly_spaced()
    return where_known(prices) if settings.features == NO_FEATURES else prices


def hindsight_study(prices: Prices, settings: Settings, most_rows: int | None = None) -> Study:
    """Cleaned with the whole history in view. Work that refits many times sets `most_rows`."""
    prices = prices_under_study(prices, settings)
    bars = _BARS_IN_USE.get(prices.traded) or bars_of(prices.traded, prices.spacing)
    _BARS_IN_USE[prices.traded] = bars
    bars = bars.last(most_rows) if most_rows else bars
    needed = settings.rows_to_fit + warm_up_rows(settings)
    require_rows(prices, bars, needed, f"{settings.states} states need")
    return study_of(prices, settings, prices.spacing, bars, len(bars.dates))
