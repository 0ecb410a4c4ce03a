"""How far apart a history's bars are, and the words and annual figures that follow from it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regimes.data.rolling import trailing_sum

_YEAR = 365.25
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
            if abs(typical * per_year / _YEAR - 1) < 0.15:
                return Spacing(per_year, unit)
        return Spacing(round(_YEAR / typical, 2), "bar")

    open_weekends = ((days[firsts] + 3) % 7 == 5).mean() > 0.07  # the share of Saturdays
    days_per_year = 365.0 if open_weekends else 252.0
    steps = steps[steps <= 31]
    if steps.sum() >= _YEAR:
        measured = _YEAR / steps.mean()
        if abs(measured / days_per_year - 1) > 0.02:
            days_per_year = float(round(measured))
    if not intraday:
        return Spacing(days_per_year, "day")
    bars = np.diff(firsts, append=len(days))
    # The first and last days of an export are often cut short.
    per_day = bars[1:-1].mean() if len(bars) > 2 else bars.max()
    return Spacing(float(round(days_per_year * per_day)), "bar", intraday=True)


def start_of_latest_spacing(dates: pd.DatetimeIndex) -> int:
    """The row after the last stretch of much slower bars, as where monthly turn daily; else 0."""
    steps = np.diff(dates.to_numpy()) / np.timedelta64(1, "D")
    if len(steps) < _SLOW_RUN + _LATEST_ROWS:
        return 0
    typical = np.median(steps[-_LATEST_ROWS:])
    slow = (steps > max(4.5 * typical, 0.9)).astype(np.float64)
    ends = np.flatnonzero(trailing_sum(slow, _SLOW_RUN)[:-_LATEST_ROWS] == _SLOW_RUN)
    return int(ends[-1]) + 1 if len(ends) else 0
