"""The period on view, as the URL spells it: a name such as "1Y", or "2008-01-02..2008-12-31"."""

import datetime as dt
from collections.abc import Sequence

import pandas as pd

ALL = "All"
_DAYS = {"1D": 1, "1W": 7, "1M": 31, "6M": 183, "1Y": 365, "5Y": 1826}
_INTRADAY_ONLY = ("1D", "1W")
_BETWEEN = ".."
_MARGIN, _LEAST_MARGIN = 0.25, 10  # around an episode: of its length, and in bars


def period_choices(intraday: bool, wanted: str | None) -> list[str]:
    """The named periods, then `wanted` if it is a pair of dates."""
    named = [name for name in _DAYS if intraday or name not in _INTRADAY_ONLY]
    return [*named, ALL, *([wanted] if wanted and _ends(wanted) else [])]


def period_label(period: str) -> str:
    """For a button."""
    return period.replace(_BETWEEN, " to ").replace("T", " ")


def period_between(ends: Sequence[object], intraday: bool) -> str:
    """From two moments, in either order."""
    spelling = "%Y-%m-%dT%H:%M" if intraday else "%Y-%m-%d"
    return _BETWEEN.join(f"{end:{spelling}}" for end in sorted(map(pd.Timestamp, ends)))


def period_around(dates: pd.DatetimeIndex, first: object, last: object, intraday: bool) -> str:
    """An episode, with some of what came before and after."""
    start, stop = dates.searchsorted([first, last])
    margin = max(round(_MARGIN * (stop - start)), _LEAST_MARGIN)
    ends = dates[[max(start - margin, 0), min(stop + margin, len(dates) - 1)]]
    return period_between(ends, intraday)


def rows_in(period: str, dates: pd.DatetimeIndex) -> slice:
    """At least two rows. A period that misses the history gives all of it."""
    start, stop = 0, len(dates)
    if period in _DAYS:
        start = dates.searchsorted(dates[-1] - pd.Timedelta(days=_DAYS[period]))
    elif (ends := _ends(period)) and ends[0] <= dates[-1] and ends[1] >= dates[0]:
        start, stop = dates.searchsorted(ends[0]), dates.searchsorted(ends[1], side="right")
    start = min(start, len(dates) - 2)
    return slice(int(start), int(max(stop, start + 2)))


def _ends(period: str) -> tuple[dt.datetime, dt.datetime] | None:
    try:
        first, last = (dt.datetime.fromisoformat(end) for end in period.split(_BETWEEN))
    except ValueError:
        return None
    return None if first.tzinfo or last.tzinfo else (first, last)
