"""A series from outside a price history, and what was known of it on each date."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from regimes.arrays import Floats, Moments
from regimes.data.history.rolling import lagged
from regimes.data.history.spacing import (
    YEAR,
    Spacing,
    days_since_last,
    is_daily,
    period_ends,
    spacing_of,
    time_order,
)
from regimes.errors import InputError
from regimes.options import require_between, require_one_of

if TYPE_CHECKING:
    from regimes.data.history.prices import Prices

USES = ("level", "log", "change")
LONGEST_LAG = 1000  # days
#: From the end of a period until most figures about it have been published, in days.
_PUBLICATION = {"week": 7, "month": 31, "quarter": 62, "year": 183}
_FRESH_DAYS, _FRESH_STEPS = 7.0, 2.0
_LARGEST = 1e100  # its square must still be a number
_DAY = pd.Timedelta(days=1)


def dated_series(moments: Moments, values: Floats, name: str) -> pd.Series:
    """One value for each date, oldest first. Of a repeated date, the later row stays."""
    rows = time_order(moments)
    rows = rows[np.abs(values[rows]) < _LARGEST]
    if len(rows) < 2:
        raise InputError(f"{name} has fewer than two dated values. Use another column or series.")
    dates = pd.DatetimeIndex(moments[rows], name="date")
    series = pd.Series(values[rows], dates.normalize() if is_daily(moments[rows]) else dates)
    return series[~series.index.duplicated(keep="last")].rename(name)


@dataclass(frozen=True, eq=False, repr=False)
class Extra:
    """An outside series, used as its "level", its "log" or its "change".

    A value is known `lag` days after its date. By default that is 0 for a daily series, and a
    cautious figure for a slower one.
    """

    series: pd.Series
    use: str = "level"
    lag: int | None = None

    def __post_init__(self) -> None:
        require_one_of("use", self.use, USES)
        if self.lag is not None:
            require_between("The lag in days", self.lag, 0, LONGEST_LAG, whole=True)
        object.__setattr__(self, "series", _tidy(self.series))
        if self.use == "log" and (self.series <= 0).any():
            raise InputError(
                f"{self.name} is zero or negative on {self.series.le(0).idxmax():%Y-%m-%d}, so it "
                "has no log. Use its level or its change."
            )

    @classmethod
    def of_prices(cls, prices: "Prices", use: str = "level", lag: int | None = None) -> "Extra":
        """A price history's closes, such as a ticker's."""
        return cls(prices.frame["price"].rename(prices.origin.title), use, lag)

    def __repr__(self) -> str:
        return f"<Extra: {self.name}, {self.use}, known after {self.days_late} days>"

    @property
    def name(self) -> str:
        """The user's own text."""
        return str(self.series.name)

    @cached_property
    def digest(self) -> str:
        """SHA-256 of its name, use, lag, dates and values."""
        digest = hashlib.sha256(ascii((self.name, self.use, self.days_late)).encode())
        digest.update(self.series.index.to_numpy().tobytes() + self.series.to_numpy().tobytes())
        return digest.hexdigest()

    @cached_property
    def spacing(self) -> Spacing:
        """How far apart its own dates are."""
        return spacing_of(self.series.index)

    @cached_property
    def cautious_lag(self) -> int:
        """In days. A period that is dated by its first day has yet to pass."""
        spacing, dates = self.spacing, self.series.index
        if spacing.bars_per_year > 80:
            return 0
        rest = (period_ends(dates, spacing) - dates).days
        usual = _PUBLICATION.get(spacing.unit, round(YEAR / spacing.bars_per_year))
        return min(usual + (int(rest.max()) if np.median(rest) else 0), LONGEST_LAG)

    @property
    def days_late(self) -> int:
        """The lag in force."""
        return self.cautious_lag if self.lag is None else self.lag

    def known_at(self, dates: pd.DatetimeIndex) -> Floats:
        """The latest level, or its latest change, at each close. NaN if none, or if it is stale."""
        known_from = self.series.index + self.days_late * _DAY
        if dates.is_normalized:
            known_from = known_from.normalize()
        elif not self.spacing.intraday:  # a day's value comes after that day's bars
            known_from += _DAY
        latest = np.asarray(known_from.searchsorted(dates, "right")) - 1
        fresh = (latest >= 0) & ((dates - known_from[latest]) / _DAY <= self._fresh_for[latest])
        values = np.where(fresh, self.series.to_numpy()[latest], np.nan)
        if self.use != "change":
            return values
        arrivals = np.where(np.diff(latest, prepend=-1) > 0, np.arange(len(dates)), 0)
        changes = (values - lagged(values))[np.maximum.accumulate(arrivals)]
        return np.where(fresh, changes, np.nan)

    @cached_property
    def _fresh_for(self) -> Floats:
        """The days for which each value stands, by the pace of the values up to it."""
        steps = pd.Series(days_since_last(self.series.index)).rolling(9, min_periods=1).median()
        usual = steps.fillna(YEAR / self.spacing.bars_per_year).to_numpy()
        return np.asarray(np.maximum(_FRESH_DAYS, _FRESH_STEPS * usual))


def _tidy(series: pd.Series) -> pd.Series:
    if not isinstance(series, pd.Series):
        raise InputError("An outside series must be a pandas Series. See regimes.read_series.")
    name, index = "extra" if series.name is None else str(series.name), series.index
    if isinstance(index, pd.PeriodIndex):
        index = index.end_time.normalize()
    if index.inferred_type not in ("datetime64", "datetime", "date"):
        raise InputError(f"{name} needs an index of dates. Pass it through regimes.read_series.")
    try:
        values = series.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold numbers only. Leave it out, or convert it.") from None
    moments = pd.DatetimeIndex(index).tz_localize(None).to_numpy("datetime64[us]")
    return dated_series(moments, values, name)
