"""A price history, whatever its source."""

import datetime as dt
import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from regimes.data.history.answers import Answers, Splits
from regimes.data.history.evidence import Evidence
from regimes.data.history.halts import traded_spacing
from regimes.data.history.health import diagnose, spacing_notices
from regimes.data.history.outside import Extra
from regimes.data.history.spacing import Spacing, start_of_latest_spacing
from regimes.data.history.traded import Traded, traded_rows
from regimes.errors import InputError, Notice
from regimes.options import Day


@dataclass(frozen=True)
class Origin:
    """What was read, and what else could have been, so that the user can change it."""

    name: str
    price_column: str | int
    volume_column: str | int | None
    date_column: str | int | None = None
    symbol: str | None = None
    symbols: tuple[str, ...] = ()
    number_columns: tuple[str, ...] = ()
    date_columns: tuple[str, ...] = ()
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    date_order: str | None = None
    left_out: tuple[tuple[str, int], ...] = ()  # (reason, rows)
    currency: str | None = None  # where the source states it
    returns: str | None = None  # the unit of the price column, if it held returns

    @property
    def title(self) -> str:
        """The symbol if the source holds several, and otherwise the source's own name."""
        return self.symbol if self.symbols and self.symbol else self.name


@dataclass(frozen=True, eq=False, repr=False)
class Prices:
    """One row per distinct date with a positive price, oldest first.

    `frame` has a naive index named "date", in the exchange's own time, and float columns "price"
    and "volume". Volume is NaN where it is missing or zero.
    """

    frame: pd.DataFrame
    origin: Origin
    reading_notices: tuple[Notice, ...] = ()
    evidence: Evidence = field(default_factory=Evidence)
    answers: Answers = field(default_factory=Answers)
    extras: tuple[Extra, ...] = ()  # outside series, which every fit of these prices also sees

    def __repr__(self) -> str:
        first, last = self.spacing.iso(self.frame.index[[0, -1]])
        return f"<Prices: {self.origin.title}, {len(self.frame):,} rows from {first} to {last}>"

    @cached_property
    def digest(self) -> str:
        """SHA-256 of every date, price and volume."""
        digest = hashlib.sha256(self.frame.index.to_numpy("datetime64[us]").tobytes())
        digest.update(np.column_stack([self.frame["price"], self.frame["volume"]]).tobytes())
        return digest.hexdigest()

    @cached_property
    def spacing(self) -> Spacing:
        """How far apart the bars are."""
        return traded_spacing(self.frame)

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        """Everything that looks wrong in the data."""
        found = diagnose(self.frame, self.spacing, self.traded, self.evidence.unfinished)
        return self.reading_notices + found

    @cached_property
    def traded(self) -> Traded:
        """The rows that are no halt, and their moves, judged with the whole history in view."""
        return traded_rows(self.frame, self.spacing, self.evidence, self.answers, hindsight=True)

    def answered(self, splits: Splits) -> "Prices":
        """With what the user says about its jumps, as in the `splits` option."""
        answers = Answers.parse(splits)
        if splits is None or answers == self.answers:
            return self
        for date, _ in answers.by_date:
            if self.frame.loc[date:date].empty:
                raise InputError(
                    f"splits names {date}, but {self.origin.title} has no price then. For a split, "
                    "give the first date at the new price."
                )
        return replace(self, answers=answers)

    def between(self, start: Day = None, end: Day = None) -> "Prices":
        """The rows from one date to another, both inclusive."""
        if start is None and end is None:
            return self
        if (first := as_day(start)) and (last := as_day(end)) and first > last:
            raise InputError(
                f"The first date, {first:%Y-%m-%d}, is after the last, {last:%Y-%m-%d}. Swap them."
            )
        days = self.frame.index.normalize()
        first, last = as_day(start) or days[0], as_day(end) or days[-1]
        kept = (days >= first) & (days <= last)
        if not kept.any():
            raise InputError(
                f"No row is dated from {first:%Y-%m-%d} to {last:%Y-%m-%d}. The history runs from "
                f"{days[0]:%Y-%m-%d} to {days[-1]:%Y-%m-%d}; choose dates within it."
            )
        span = (f"{first:%Y-%m-%d}", f"{last:%Y-%m-%d}")
        notices = tuple(
            notice
            for notice in self.reading_notices
            if not notice.dates or any(span[0] <= date[:10] <= span[1] for date in notice.dates)
        )
        evidence = self.evidence.take(kept)
        if not kept[-1]:
            evidence = replace(evidence, unfinished=False)
        return replace(self, frame=self.frame[kept], reading_notices=notices, evidence=evidence)

    def evenly_spaced(self) -> "Prices":
        """Without any earlier stretch of much slower bars."""
        row = start_of_latest_spacing(self.frame.index)
        if not row:
            return self
        notices = (*self.reading_notices, *spacing_notices(self.frame.index, self.spacing))
        evidence = self.evidence.take(slice(row, None))
        return replace(self, frame=self.frame[row:], reading_notices=notices, evidence=evidence)


def as_day(day: Day) -> pd.Timestamp | None:
    """A date that the user gave. Text must be ISO 8601, since 01/02/2020 is ambiguous."""
    if day is None:
        return None
    try:
        moment = dt.datetime.fromisoformat(day.strip()) if isinstance(day, str) else day
        return pd.Timestamp(moment).tz_localize(None).normalize()
    except ValueError:
        raise InputError(f"{day!r} is not a date. Write it as YYYY-MM-DD.") from None
