"""How far apart a history's bars are, and the words and annual figures that follow from it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimes.arrays import Flags, Floats, Moments
from regimes.data.history.rolling import trailing_mean, trailing_sum

YEAR = 365.25
_SLOW_RUN, _LATEST_ROWS = 12, 140
_SLOW_BARS = (("week", 52.0), ("month", 12.0), ("quarter", 4.0), ("year", 1.0))


@dataclass(frozen=True)
class Spacing:
    """`unit` is "day", "week", "month", "quarter" or "year", and otherwise "bar"."""

    bars_per_year: float
    unit: str
    intraday: bool = False

    def count(self, bars: float) -> str:
        """Such as "1 day" or "20 bars"."""
        return f"{bars:,.0f} {self.unit}" + ("" if round(bars) == 1 else "s")

    def outdates(self, time: pd.Timedelta) -> bool:
        """Whether so long without a bar is more than any holiday explains."""
        return bool(time.days > 10 + 2 * 365 / self.bars_per_year)

    def iso(self, dates: pd.DatetimeIndex) -> tuple[str, ...]:
        """ISO 8601, with a time of day only for intraday bars."""
        return tuple(
            np.datetime_as_string(dates.to_numpy(), "s" if self.intraday else "D").tolist()
        )


def spacing_of(dates: pd.DatetimeIndex) -> Spacing:
    """Measured from sorted, distinct dates. Closures of over a month do not count."""
    moments = dates.to_numpy()
    days = moments.astype("datetime64[D]").view(np.int64)
    intraday = bool((moments != moments.astype("datetime64[D]")).any())
    firsts = np.flatnonzero(np.diff(days, prepend=days[0] - 1))
    steps = np.diff(days[firsts])
    typical = float(np.median(steps)) if len(steps) else 1.0
    if typical > 4 and not intraday:
        for unit, per_year in _SLOW_BARS:
            if abs(typical * per_year / YEAR - 1) < 0.15:
                return Spacing(per_year, unit)
        return Spacing(round(YEAR / typical, 2), "bar")

    open_weekends = ((days[firsts] + 3) % 7 == 5).mean() > 0.07  # the share of Saturdays
    days_per_year = 365.0 if open_weekends else 252.0
    slow = steps > 4
    steps = steps[(steps <= 31) & ~(slow & (np.roll(slow, 1) | np.roll(slow, -1)))]
    if steps.sum() >= YEAR:
        measured = YEAR / steps.mean()
        if abs(measured / days_per_year - 1) > 0.02:
            days_per_year = float(round(measured))
    if not intraday:
        return Spacing(days_per_year, "day")
    bars = np.diff(firsts, append=len(days))
    at_midnight = len(firsts) > 1 or dates[0] == dates[0].normalize()
    if at_midnight and len(dates) > 1 and not openings(dates).any():  # a market that never closes
        per_day = 1 / days_since_last(dates)[1:].mean()
        return Spacing(float(round(365 * per_day)), "bar", intraday=True)
    # The first and last days of an export are often cut short.
    per_day = bars[1:-1].mean() if len(bars) > 2 else bars.max()
    return Spacing(float(round(days_per_year * per_day)), "bar", intraday=True)


def time_order(moments: Moments) -> NDArray[np.intp]:
    """Positions of the dated rows, oldest first. Ties follow the rows' own direction of time."""
    rows = np.flatnonzero(~np.isnat(moments))
    ticks = moments.view(np.int64)[rows]
    forward = np.count_nonzero(ticks[1:] > ticks[:-1])
    backward = np.count_nonzero(ticks[1:] < ticks[:-1])
    if backward > forward:
        rows, ticks = rows[::-1], ticks[::-1]
    return rows[np.argsort(ticks, kind="stable")] if forward and backward else rows


def is_daily(ordered: Moments) -> bool:
    """Whether bars are daily or slower: most steps from one to the next reach another day."""
    steps = np.count_nonzero(np.diff(ordered.view(np.int64)))
    new_days = np.count_nonzero(np.diff(ordered.astype("datetime64[D]").view(np.int64)))
    return bool(new_days >= 0.6 * steps)


def days_since_last(dates: pd.DatetimeIndex) -> Floats:
    """For each row, the days since the row before; NaN for the first."""
    return np.append(np.nan, np.diff(dates.to_numpy()) / np.timedelta64(1, "D"))


def years_between(dates: pd.DatetimeIndex) -> float:
    """From the first date to the last."""
    return float((dates[-1] - dates[0]) / pd.Timedelta(days=YEAR))


def period_ends(dates: pd.DatetimeIndex, spacing: Spacing) -> pd.DatetimeIndex:
    """The last day of each bar. Many sources date a week or a month by its first day."""
    if spacing.unit == "week":
        weekday = dates.day_of_week.to_numpy()
        days = np.select([weekday == 6, weekday <= 1], [6, 6 - weekday], 0)
        return dates + pd.to_timedelta(days, "D")
    if spacing.unit in ("month", "quarter", "year"):
        ends = dates.to_period(spacing.unit[0].upper()).end_time.normalize()
        return dates.where(dates.day > 4, ends.as_unit(dates.unit))
    return dates


def openings(dates: pd.DatetimeIndex) -> Flags:
    """The intraday bars that follow a closure, such as a night. A lunch break is none."""
    steps = days_since_last(dates)
    usual = np.quantile(steps[1:_LATEST_ROWS], 0.25) if len(steps) > 1 else 0.0
    return np.asarray(steps >= max(3 / 24, 2.5 * usual))


def bar_lengths(dates: pd.DatetimeIndex, spacing: Spacing) -> Floats:
    """Each row's length in usual bars: 1, but for a run of others, as where days turn weeks."""
    lengths = days_since_last(dates) / (YEAR / spacing.bars_per_year)
    slower, faster = (
        trailing_sum(odd.astype(float), 3) == 3 for odd in (lengths > 3, lengths < 0.5)
    )
    return np.where(slower, lengths, np.where(faster, trailing_mean(lengths, 5), 1.0))


def start_of_slower_spacing(dates: pd.DatetimeIndex) -> int:
    """The first row of a lasting run of bars much slower than the earliest; else 0."""
    steps = days_since_last(dates)[1:]
    if len(steps) < 2 * _SLOW_RUN:
        return 0
    ends = np.flatnonzero(_ends_slow_run(steps, np.median(steps[: 2 * _SLOW_RUN])))
    return int(ends[0]) + 2 - _SLOW_RUN if len(ends) else 0


def start_of_latest_spacing(dates: pd.DatetimeIndex) -> int:
    """The row after the last stretch of much slower bars, as where monthly turn daily; else 0."""
    steps = days_since_last(dates)[1:]
    if len(steps) < _SLOW_RUN + _LATEST_ROWS:
        return 0
    ends = np.flatnonzero(_ends_slow_run(steps, np.median(steps[-_LATEST_ROWS:]))[:-_LATEST_ROWS])
    return int(ends[-1]) + 1 if len(ends) else 0


def _ends_slow_run(steps: Floats, typical: float) -> Flags:
    slow = (steps > max(4.5 * typical, 0.9)).astype(np.float64)
    return np.asarray(trailing_sum(slow, _SLOW_RUN) == _SLOW_RUN)
