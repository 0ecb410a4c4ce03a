"""A scanned list: which of its symbols are stale, and which have changed."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimes.arrays import Floats
from regimes.market.settings import Settings
from regimes.market.watchlist.differences import Difference, difference
from regimes.market.watchlist.snapshot import Published, Snapshot
from regimes.market.watchlist.symbols import Failure, Scanned
from regimes.options import require_between

LOOKBACK = 5
LONGEST_LOOKBACK = 250
_TIMELINE_POINTS = 800


@dataclass(frozen=True, eq=False)
class Watchlist:
    """What has changed is judged against `since` if there is one, and else by `lookback`."""

    settings: Settings
    results: tuple[Scanned, ...]
    failures: tuple[Failure, ...]
    lookback: int = LOOKBACK
    since: Snapshot | None = None

    def __post_init__(self) -> None:
        require_between("The lookback", self.lookback, 1, LONGEST_LOOKBACK, whole=True)

    @cached_property
    def date(self) -> str | None:
        """That of the latest reading. One misdated into the future must not outdate the rest."""
        dates = [one.current.date for one in self.results]
        horizon = (pd.Timestamp.now() + pd.Timedelta(days=2)).isoformat()
        return max([date for date in dates if date < horizon] or dates, default=None)

    def is_stale(self, one: Scanned) -> bool:
        """Whether its reading is well behind the latest in the list."""
        return one.spacing.outdates(pd.Timestamp(self.date) - pd.Timestamp(one.current.date))

    @cached_property
    def differences(self) -> dict[str, Difference]:
        """For each symbol that was also published in `since`."""
        published = self.since.readings if self.since else {}
        return {
            one.symbol: difference(one, published[one.symbol], self.settings)
            for one in self.results
            if one.symbol in published
        }

    def changed(self, one: Scanned) -> bool:
        """Whether it differs from what was published, or else began within the lookback.

        Calls that are noise flip by chance, so they are no change.
        """
        if one.current.noise:
            return False
        if self.since:
            return one.symbol in self.differences and bool(self.differences[one.symbol].reasons)
        now = one.current
        return now.age <= self.lookback and now.previous is not None and not self.is_stale(one)

    def previous(self, one: Scanned) -> str | None:
        """The published regime that it differs from, or else the one before this."""
        if self.since and self.changed(one):
            return self.differences[one.symbol].regime
        return one.current.previous

    @property
    def changes(self) -> list[Scanned]:
        """The symbols that have changed."""
        return [one for one in self.ranked if self.changed(one)]

    @property
    def added(self) -> list[str]:
        """The symbols that had no reading in `since`."""
        symbols = [one.symbol for one in self.results] if self.since else []
        return [symbol for symbol in symbols if symbol not in self.differences]

    @property
    def removed(self) -> list[str]:
        """The symbols of `since` that have no reading now."""
        published = self.since.readings if self.since else {}
        return [symbol for symbol in published if symbol not in self.differences]

    @property
    def held_over(self) -> list[Published]:
        """The readings of removed symbols that only failed, for a later scan to compare with."""
        published = self.since.readings if self.since else {}
        symbols, files = {one.symbol for one in self.failures}, {one.file for one in self.failures}
        files -= {None, *(one.file for one in self.results)}
        gone = [published[symbol] for symbol in self.removed]
        return [one for one in gone if one.symbol in symbols or one.file in files]

    @cached_property
    def ranked(self) -> list[Scanned]:
        """Changed symbols first, noise and then stale ones last; among each, the youngest first."""
        return sorted(
            self.results,
            key=lambda one: (
                self.is_stale(one),
                one.current.noise,
                not self.changed(one),
                one.current.age,
            ),
        )

    @property
    def digest(self) -> str:
        """SHA-256 of the digests of all the histories, in any order."""
        return hashlib.sha256("".join(sorted(r.digest for r in self.results)).encode()).hexdigest()

    @property
    def table(self) -> pd.DataFrame:
        """A row per symbol, in the order of `ranked`."""
        return pd.DataFrame(
            {
                "symbol": one.symbol,
                "date": one.current.date,
                "state": one.current.state,
                "regime": one.current.name,
                "probability": one.current.probability,
                "age": one.current.age,
                "changed": self.changed(one),
                "previous_regime": self.previous(one),
                "change_chance": one.change_chance,
                "volatility_forecast": one.volatility,
                "notices": " ".join(dict.fromkeys(notice.kind for notice in one.notices)),
                **one.losses,
                "stale": self.is_stale(one),
                **self._comparison(one),
            }
            for one in self.ranked
        )

    def _comparison(self, one: Scanned) -> dict[str, str | None]:
        if not self.since:
            return {}
        found = self.differences.get(one.symbol)
        return {
            "published_date": found.published.date if found else None,
            "published_regime": found.regime if found else None,
            "reasons": " ".join(found.reasons) if found else "",
        }

    def timeline(self, years: float | None = None) -> tuple[pd.DatetimeIndex, NDArray[np.int8]]:
        """Evenly spaced dates, and each ranked symbol's state on them, (symbols, dates).

        A market that is closed on a date keeps its latest reading.
        """
        first = min(one.run_dates[0] for one in self.results)
        last = max(one.run_dates[-1] for one in self.results)
        if years:
            first = max(first, last - np.timedelta64(round(365.25 * years), "D"))
        dates = pd.date_range(first, last, periods=_TIMELINE_POINTS)
        if last - first > np.timedelta64(60, "D"):
            dates = dates.normalize().unique()
        moments = dates.to_numpy("datetime64[us]")
        return dates, np.array([one.states_on(moments).astype(np.int8) for one in self.ranked])


def turbulent_share(states: NDArray[np.int8], n_states: int) -> Floats:
    """At each date of a timeline, the share of symbols with data that are in their worst state."""
    present = (states >= 0).sum(axis=0)
    return np.asarray((states == n_states - 1).sum(axis=0) / np.where(present, present, np.nan))
