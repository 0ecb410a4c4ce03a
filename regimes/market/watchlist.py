"""The latest reading of many symbols."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimes.arrays import Floats, Integers
from regimes.data.history.answers import Answers, Splits
from regimes.data.history.prices import Prices
from regimes.data.listings import Listing
from regimes.errors import InputError, Notice
from regimes.executors import stream
from regimes.market.fit.detection import fit_in_hindsight
from regimes.market.fit.labelling import Reading, runs_of
from regimes.market.risk.chances import calls_of
from regimes.market.risk.series import risk_series
from regimes.market.settings import Settings
from regimes.options import require_between
from regimes.threads import Progress, one_core

LOOKBACK = 5
LONGEST_LOOKBACK = 250
_SPARK_BARS, _SPARK_STEP = 250, 5
_MOST_NOTICE_DATES = 20
_TIMELINE_POINTS = 800
_HOLIDAY = np.timedelta64(10, "D")  # a market may be shut this long while others trade on


@dataclass(frozen=True, eq=False)
class Scanned:
    """One symbol. Its runs are of filtered labels, which use no later row; `current` is `fit`'s."""

    symbol: str
    position: int  # as in `Listing`
    symbol_in_file: str | None
    digest: str
    splits: str | None  # the choice that it was fitted with
    current: Reading
    names: tuple[str, ...]
    change_chance: float  # within CHANGE_BARS
    volatility: float
    losses: dict[str, float]  # value at risk and shortfall for the next bar, by column name
    sparkline: Floats
    notices: tuple[Notice, ...]
    run_dates: NDArray[np.datetime64]  # the first date of each run, then the last date of all
    run_states: Integers
    run_ages: Integers  # how many bars before the last each run began

    def state_before(self, bars: int) -> int:
        """The filtered reading that many bars before the last."""
        return int(self.run_states[max(int((self.run_ages >= bars).sum()) - 1, 0)])

    def changed(self, lookback: int) -> bool:
        """Whether the reading then differs from the latest."""
        return self.state_before(lookback) != self.current.state

    def previous(self, lookback: int) -> str | None:
        """The regime that it changed from within the lookback, or else the one before this."""
        if self.changed(lookback):
            return self.names[self.state_before(lookback)]
        return self.names[self.run_states[-2]] if len(self.run_states) > 1 else None

    def states_on(self, dates: NDArray[np.datetime64]) -> Integers:
        """The latest reading at each date; -1 outside the history."""
        runs = self.run_dates[:-1].searchsorted(dates, side="right") - 1
        covered = (runs >= 0) & (dates <= self.run_dates[-1] + _HOLIDAY)
        return np.where(covered, self.run_states[runs], -1)


@dataclass(frozen=True)
class Failure:
    """A symbol with no reading."""

    symbol: str
    error: InputError


@dataclass(frozen=True, eq=False)
class Watchlist:
    """`lookback` is how many bars ago the reading is taken that decides what has changed."""

    settings: Settings
    results: tuple[Scanned, ...]
    failures: tuple[Failure, ...]
    lookback: int = LOOKBACK

    def __post_init__(self) -> None:
        require_between("The lookback", self.lookback, 1, LONGEST_LOOKBACK, whole=True)

    @property
    def ranked(self) -> list[Scanned]:
        """Changed symbols first, and the latest change first among each kind."""
        return sorted(
            self.results, key=lambda one: (not one.changed(self.lookback), one.run_ages[-1])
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
                "changed": one.changed(self.lookback),
                "previous_regime": one.previous(self.lookback),
                "change_chance": one.change_chance,
                "volatility_forecast": one.volatility,
                "notices": " ".join(dict.fromkeys(notice.kind for notice in one.notices)),
                **one.losses,
            }
            for one in self.ranked
        )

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


def scan_histories(
    histories: Iterable[Listing],
    settings: Settings,
    lookback: int,
    splits_by_digest: Mapping[str, Splits],
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Watchlist:
    """`splits_by_digest` overrides `splits` for single histories, by their `Prices.digest`."""
    Watchlist(settings, (), (), lookback)  # fail before the work
    results, failures = [], []
    attempt = partial(_attempt, settings, splits_by_digest)
    for outcome, done in stream(attempt, histories, scheduler):
        if isinstance(outcome, Failure):
            failures.append(outcome)
        else:
            results.append(outcome)
        if progress:
            progress(done)
    return Watchlist(settings, tuple(results), tuple(failures), lookback)


def _attempt(
    settings: Settings, splits_by_digest: Mapping[str, Splits], listing: Listing
) -> tuple[Scanned | Failure, float]:
    if isinstance(listing.prices, InputError):
        return Failure(listing.symbol, listing.prices.with_traceback(None)), listing.done
    if splits_by_digest and (splits := splits_by_digest.get(listing.prices.digest)):
        settings = replace(settings, splits=Answers.parse(splits).text)
    try:
        with one_core():
            return _scan_one(listing, listing.prices, settings), listing.done
    except InputError as error:
        return Failure(listing.symbol, error.with_traceback(None)), listing.done
    except Exception as error:  # noqa: BLE001  One symbol must never stop the rest.
        return Failure(listing.symbol, InputError(f"The fit failed: {error!r}.")), listing.done


def _scan_one(listing: Listing, prices: Prices, settings: Settings) -> Scanned:
    detection = fit_in_hindsight(prices, settings)
    states, study = detection.states, detection.study
    labels = detection.filtered.argmax(axis=0)
    firsts = runs_of(labels)[0]
    risk = risk_series(study)
    return Scanned(
        symbol=listing.symbol,
        position=listing.position,
        symbol_in_file=prices.origin.symbol if prices.origin.symbols else None,
        digest=study.prices.digest,
        splits=settings.splits,
        current=detection.current,
        names=states.names,
        change_chance=float(calls_of(detection).change_chances()[-1]),
        volatility=risk.volatility(1).item(),
        losses={name: values.item() for name, values in risk.next_bar_columns(1).items()},
        sparkline=study.price_on(study.dates[: -_SPARK_BARS - 1 : -_SPARK_STEP][::-1]),
        notices=tuple(
            Notice(n.kind, n.message, n.dates[-_MOST_NOTICE_DATES:]) for n in detection.notices
        ),
        run_dates=detection.dates.to_numpy("datetime64[us]")[np.append(firsts, -1)],
        run_states=labels[firsts],
        run_ages=len(labels) - 1 - firsts,
    )
