"""One symbol's latest reading, or why it has none."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from regimes.arrays import Floats, Integers
from regimes.data.history.prices import Prices
from regimes.data.history.spacing import Spacing
from regimes.data.listings import Listing
from regimes.errors import InputError, Notice
from regimes.market.fit.detection import fit_in_hindsight
from regimes.market.fit.labelling import Reading, runs_of
from regimes.market.risk.chances import calls_of
from regimes.market.risk.series import risk_series
from regimes.market.settings import Settings

_SPARK_BARS, _SPARK_STEP = 250, 5
_MOST_NOTICE_DATES = 20
_HOLIDAY = np.timedelta64(10, "D")  # a market may be shut this long while others trade on


@dataclass(frozen=True, eq=False)
class Scanned:
    """`current` is `fit`'s, and the runs are of the calls that give it its age."""

    symbol: str
    position: int  # as in `Listing`
    file: str | None
    symbol_in_file: str | None
    digest: str
    last_date: str  # of the prices, which a halt puts after that of the reading
    spacing: Spacing
    splits: str | None  # the choice that it was fitted with
    current: Reading
    names: tuple[str, ...]
    change_chance: float  # within CHANGE_BARS
    volatility: float
    week_ago: str  # the call
    volatility_week_ago: float
    losses: dict[str, float]  # value at risk and shortfall for the next bar, by column name
    sparkline: Floats
    notices: tuple[Notice, ...]
    run_dates: NDArray[np.datetime64]  # the first date of each run, then the last date of all
    run_states: Integers
    revised: bool | None = None  # whether the prices behind an earlier scan differ, if known

    def ends_before(self, date: str) -> bool:
        """Whether its prices stop short of that date."""
        return bool(np.datetime64(self.last_date) < np.datetime64(date))

    def call_on(self, date: str) -> str | None:
        """The name of the latest call by then; None outside the history."""
        if self.ends_before(date):
            return None
        run = self.run_dates[:-1].searchsorted(np.datetime64(date), side="right") - 1
        return self.names[self.run_states[run]] if run >= 0 else None

    def states_on(self, dates: NDArray[np.datetime64]) -> Integers:
        """The latest call at each date; -1 outside the history."""
        runs = self.run_dates[:-1].searchsorted(dates, side="right") - 1
        covered = (runs >= 0) & (dates <= self.run_dates[-1] + _HOLIDAY)
        return np.where(covered, self.run_states[runs], -1)


@dataclass(frozen=True)
class Failure:
    """A symbol with no reading, or a whole file with none."""

    symbol: str
    error: InputError
    position: int  # as in `Listing`
    file: str | None
    symbol_in_file: str | None


def scan_symbol(listing: Listing, prices: Prices, settings: Settings) -> Scanned:
    """One fit, of which little is kept."""
    detection = fit_in_hindsight(prices, settings)
    states, study, calls = detection.states, detection.study, detection.calls
    firsts, week = runs_of(calls)[0], detection.bars_in_last_week
    risk = risk_series(study)
    volatility = risk.volatility(week + 1)
    return Scanned(
        symbol=listing.symbol,
        position=listing.position,
        file=listing.file,
        symbol_in_file=listing.symbol_in_file,
        digest=study.prices.digest,
        last_date=study.spacing.iso(study.prices.frame.index[-1:])[0],
        spacing=study.spacing,
        splits=settings.splits,
        current=detection.current,
        names=states.names,
        change_chance=float(calls_of(detection).change_chances()[-1]),
        volatility=float(volatility[-1]),
        week_ago=states.names[calls[-1 - week]],
        volatility_week_ago=float(volatility[0]),
        losses={name: values.item() for name, values in risk.next_bar_columns(1).items()},
        sparkline=study.price_on(study.dates[: -_SPARK_BARS - 1 : -_SPARK_STEP][::-1]),
        notices=tuple(
            Notice(n.kind, n.message, n.dates[-_MOST_NOTICE_DATES:]) for n in detection.notices
        ),
        run_dates=detection.dates.to_numpy("datetime64[us]")[np.append(firsts, -1)],
        run_states=calls[firsts],
    )
