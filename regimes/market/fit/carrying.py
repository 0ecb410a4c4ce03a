"""One market's calls, carried onto another series' dates without using any before it existed."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from regimes.arrays import Flags, Floats, Integers
from regimes.data.history.prices import Prices
from regimes.data.history.rolling import lagged
from regimes.data.history.spacing import YEAR, Spacing, period_ends
from regimes.errors import Notice
from regimes.market.features.bars import Bars
from regimes.market.fit.labelling import Labelling
from regimes.market.fit.study import Study
from regimes.options import require_between

LONGEST_LAG = 20
_STALE_DAYS, _STALE_BARS = 12.0, 1.5  # the longest holidays close a market for 11 days
_ROWS_TO_JUDGE = 60
_CLEAR_FROM, _SMALLEST_LEAD = 3.0, 0.1  # in standard errors, and as a correlation
_DAY = pd.Timedelta(days=1)


@dataclass(frozen=True, eq=False)
class Carried:
    """A value for each bar of the series, which uses nothing dated after that bar."""

    rows: Integers  # among the market's labelled rows; negative before its first call
    latest: Integers  # among all the market's bars: the last one dated no later; -1 if none
    stale: Flags  # the market has had no bar for longer than any holiday
    held_back: Flags  # the market's latest bar had not closed, so an earlier call is used

    def __getitem__(self, bars: slice) -> "Carried":
        return Carried(self.rows[bars], self.latest[bars], self.stale[bars], self.held_back[bars])


def carry_calls(market: Labelling, bars: Bars, spacing: Spacing, lag: int | None = None) -> Carried:
    """The market's latest call at each close of a series.

    Dates do not say which of two markets closes first, but returns do: the later one's move shows
    in the other's next bar. Where the rows so far show that, or are too few to tell, a call waits
    for the next date. `lag` replaces this judgement with a number of the market's bars.
    """
    study = market.study
    theirs, ours = _closes(study.bars.dates, study.spacing, bars.dates, spacing)
    latest = np.asarray(theirs.searchsorted(ours, "right")) - 1
    age = np.asarray((ours - theirs[latest]) / _DAY)
    if lag is None:
        # Counted back from the date, so a holiday of the market's delays nothing further.
        waits = (age < (1e-9 if spacing.intraday else 1)) & _closes_later(study.bars, latest, bars)
        rows = latest - waits
    else:
        require_between("The lag of the regimes", lag, 0, LONGEST_LAG, whole=True)
        waits, rows = np.full(len(latest), lag > 0), latest - lag
    rows = rows - (len(theirs) - len(market.dates))
    stale = age > max(_STALE_DAYS, _STALE_BARS * YEAR / study.spacing.bars_per_year)
    return Carried(np.maximum.accumulate(rows), latest, stale, waits)


def dated_by_close(prices: Prices, market: Study) -> Prices:
    """The same prices, dated by the ends of their bars if they were by the starts.

    Yahoo dates a week or a month by its first day, but gives its last close. The market's own
    returns show whether that is so.
    """
    stamps = prices.frame.index
    ends = period_ends(stamps, prices.spacing)
    shared = np.flatnonzero((stamps >= market.bars.dates[0]) & (ends <= market.bars.dates[-1]))
    shared = shared[:_ROWS_TO_JUDGE]
    if ends.equals(stamps) or market.spacing.unit == prices.spacing.unit or len(shared) < 12:
        return prices
    own = np.diff(np.log(prices.frame["price"].to_numpy()[shared]))
    with np.errstate(invalid="ignore", divide="ignore"):
        by_end, by_stamp = (
            abs(np.corrcoef(own, np.diff(np.log(market.price_on(dates[shared]))))[0, 1])
            for dates in (ends, stamps)
        )
    if not by_end - by_stamp > 2 / np.sqrt(len(shared)) or not ends.is_unique:
        return prices
    unfinished = (stamps <= market.bars.dates[-1]) & (ends > market.bars.dates[-1])
    frame = prices.frame.set_axis(ends.where(~unfinished, market.bars.dates[-1]).rename("date"))
    message = "Bars were dated by their first day but hold their last close, so they are redated."
    notices = (*prices.reading_notices, Notice("shifted_dates", message))
    return replace(prices, frame=frame, reading_notices=notices)


def _closes(
    theirs: pd.DatetimeIndex, their_spacing: Spacing, ours: pd.DatetimeIndex, our_spacing: Spacing
) -> tuple[pd.DatetimeIndex, pd.DatetimeIndex]:
    """The latest that each of their bars may have closed, and the earliest that ours did."""
    if their_spacing.intraday and our_spacing.intraday:  # a bar may be timed by its start
        return theirs + max(_step(theirs) - _step(ours), pd.Timedelta(0)), ours
    if their_spacing.intraday:
        return theirs, ours + _DAY - pd.Timedelta(seconds=1)
    if their_spacing.unit == our_spacing.unit and ours.isin(theirs).any():
        return theirs, ours  # dated alike
    return period_ends(theirs, their_spacing) + (_DAY if our_spacing.intraday else 0 * _DAY), ours


def _step(dates: pd.DatetimeIndex) -> pd.Timedelta:
    return pd.Timedelta(np.median(np.diff(dates[:_ROWS_TO_JUDGE])))


def _closes_later(market: Bars, latest: Integers, bars: Bars) -> Flags:
    """Whether, on the rows so far, the market's last bar explains part of the series' next one."""
    shared = (latest >= 0) & (lagged(latest.astype(float)) >= 0)
    alongside = np.diff(market.capped.level[latest], prepend=0.0)
    before = lagged(market.capped.live[latest])
    y, x, z = (
        np.where(shared, np.nan_to_num(v), 0.0) for v in (bars.capped.live, alongside, before)
    )

    def beyond_x(a: Floats, b: Floats) -> Floats:
        """The running sum of products, less what the market's move over the same bar explains."""
        explained = (a * x).cumsum() * (b * x).cumsum() / (x * x).cumsum().clip(1e-300)
        return np.asarray((a * b).cumsum() - explained)

    count = shared.cumsum()
    unexplained = np.fmax(beyond_x(y, y), 0.05 * (y * y).cumsum())
    lead = beyond_x(y, z) / np.sqrt((unexplained * beyond_x(z, z)).clip(1e-300))
    clear = lead > np.fmax(_SMALLEST_LEAD, _CLEAR_FROM / np.sqrt(count.clip(1)))
    return np.asarray(clear | (count < _ROWS_TO_JUDGE))
