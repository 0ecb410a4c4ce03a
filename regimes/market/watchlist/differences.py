"""How a reading differs from the one that was published, and why."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pandas as pd

from regimes.data.history.prices import Prices, as_day
from regimes.market.fit.study import prices_under_study
from regimes.market.settings import Settings
from regimes.market.watchlist.snapshot import Published
from regimes.market.watchlist.symbols import Scanned

_LONGEST_HALT = 250  # rows


class Reason(StrEnum):
    """The first two move the call in time; the others rewrite the call that was published."""

    NEW_PRICES = "new_prices"
    OLDER_PRICES = "older_prices"
    REVISED_PRICES = "revised_prices"
    SETTINGS = "settings"
    REFIT = "refit"


@dataclass(frozen=True)
class Difference:
    """`reasons` is empty if the regime is the one that was published, or is now noise."""

    published: Published
    regime: str  # the published one, in today's words
    restated: str | None  # what today's model calls the published date
    settings: tuple[str, ...]  # the names of those that differ
    reasons: tuple[Reason, ...]


def difference(now: Scanned, then: Published, settings: Settings) -> Difference:
    """Today's model is asked about the published date, which parts the market from the rest."""
    regime, restated = then.name_among(settings.states), now.call_on(then.date)
    others = _other_settings(then, replace(settings, splits=now.splits))
    reasons = []
    if regime != now.current.name and not now.current.noise:
        if now.ends_before(then.date):
            return Difference(then, regime, restated, others, (Reason.OLDER_PRICES,))
        if restated != now.current.name:
            reasons.append(Reason.NEW_PRICES)
        if restated != regime:
            causes = {Reason.REVISED_PRICES: now.revised, Reason.SETTINGS: others}
            reasons += [reason for reason, holds in causes.items() if holds] or [Reason.REFIT]
    return Difference(then, regime, restated, others, tuple(reasons))


def was_revised(prices: Prices, then: Published, settings: Settings) -> bool | None:
    """Whether the rows behind a reading have changed since. None if other dates hide them."""
    if {"start", "end"} & set(_other_settings(then, settings)):
        return None
    prices = prices_under_study(prices, settings)
    frame = prices.frame
    if frame.index[-1] < pd.Timestamp(then.date):
        return None
    rows = int(frame.index.searchsorted(pd.Timestamp(then.last_date or then.date), "right"))
    # Where the last date is not given, the rows of a halt may have followed the reading's.
    tail = frame["price"].to_numpy()[max(rows - 1, 0) : rows + _LONGEST_HALT]
    halted = 0 if then.last_date else int(np.cumprod(np.diff(tail) == 0).sum())
    return all(
        replace(prices, frame=frame[:stop]).digest != then.digest
        for stop in range(rows, rows + halted + 1)
    )


def _other_settings(then: Published, settings: Settings) -> tuple[str, ...]:
    """A later last date only lets new prices in."""
    now, earlier, end = settings.record, then.settings or {}, as_day(settings.end)
    names = [name for name in now if name != "end" and earlier.get(name, now[name]) != now[name]]
    if then.settings is None and then.state >= settings.states:
        names.append("states")
    if end and end < pd.Timestamp(then.last_date or then.date).normalize():
        names.append("end")
    return tuple(names)
