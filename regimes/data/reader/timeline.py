"""When each row of a price table is, from one column or several."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regimes.arrays import Moments
from regimes.data.history.spacing import is_daily, time_order
from regimes.data.parsing.date_order import unswap
from regimes.data.parsing.dates import (
    Dates,
    holds_clock_times,
    holds_dates,
    holds_numbered_dates,
    read_clock_times,
    read_dates,
)
from regimes.data.parsing.grid import Column, Grid
from regimes.data.parsing.vocabulary import Role, fold, meaning
from regimes.data.reader.columns import find_column, labels
from regimes.errors import ChoiceNeeded, InputError, Notice

_WHEN = (Role.DATE, Role.TIME, Role.DAY, Role.MONTH, Role.YEAR)
_CALENDARS = {
    "Solar Hijri (Jalali) or Islamic": r"(.+ )?[1۱١][34۳۴٣٤]\d\d( .+|\d\d|\d{4}|(?<= ....))",
    "Hebrew": r"(.+ )?57\d\d( .+|(?<= ....))",
}
_DAY = np.timedelta64(1, "D")


@dataclass(frozen=True, eq=False)
class Timeline:
    moments: Moments
    columns: tuple[Column, ...]  # the dates first
    order: str | None
    notices: tuple[Notice, ...] = ()


def date_columns(grid: Grid, wanted: str | int | None) -> list[Column]:
    """Columns that could date the rows, the best first."""
    if wanted is not None:
        return [find_column(grid.columns, wanted, "date_column")]
    if joined := _join_parts(grid.columns):
        return [joined]
    found = [
        column
        for column in grid.columns
        # With thousands of symbols in a table, its dates are still named or near the left.
        if (meaning(column.name).role in _WHEN or column.position <= 30)
        and (
            holds_dates(column)
            or (_may_number_dates(column, grid) and holds_numbered_dates(column))
        )
    ]
    if not found:
        _refuse_calendar(grid, grid.columns[:30])
        names = ", ".join(column.name[:30] for column in grid.columns[:8])
        raise InputError(
            f"{grid.title} has no column of dates among {names}. A price history needs one row "
            "per date, with the date and the price in columns of their own."
        )
    return sorted(found, key=lambda column: (*_rank(column), not holds_dates(column)))


def ask_which_dates(grid: Grid, timeline: Timeline, candidates: Sequence[Column]) -> None:
    """Stop if another column has as good a claim to date the rows, and gives other days."""
    first = candidates[0]
    rivals = [column for column in candidates[1:] if _rank(column) == _rank(first)]
    # Tables set side by side each have their own dates, with their prices between and after.
    apart = (c for c in rivals if first.position + 1 < c.position < len(grid.columns) - 1)
    if any(column.name[:4] == first.name[:4] for column in apart):
        return
    for rival in rivals:
        if rival in timeline.columns or meaning(rival.name).role in _WHEN[2:]:
            continue
        if (
            np.mean(np.abs(read_dates(rival, timeline.order).moments - timeline.moments) >= _DAY)
            > 0.5
        ):
            question = f"{grid.title} has several columns of dates. Which one dates the prices?"
            raise ChoiceNeeded(question, "date_column", labels(candidates))


def _rank(column: Column) -> tuple[bool, ...]:
    found = meaning(column.name)
    constant = len(set(column.sample)) == 1 and found.role is not Role.DATE
    qualified = bool(found.qualifier or found.roles & {Role.SETTLEMENT, Role.PRICE})
    return constant, found.role is Role.OTHER, found.role not in _WHEN, qualified


def _refuse_calendar(grid: Grid, columns: Sequence[Column]) -> None:
    for column, (calendar, pattern) in product(columns, _CALENDARS.items()):
        dated = column.position == 0 or meaning(column.name).role in _WHEN
        if (
            dated
            and column.sample
            and all(re.fullmatch(pattern, fold(t)) for t in column.sample[:9])
        ):
            raise InputError(
                f"The dates of {grid.title}, such as {column.sample[0]}, seem to be in the "
                f"{calendar} calendar. Convert them to Gregorian dates, such as 2024-01-31."
            )


def read_timeline(grid: Grid, candidates: Sequence[Column], order: str | None) -> Timeline:
    column = candidates[0]
    dates = read_dates(column, order)
    if np.isnat(dates.moments).all():
        _refuse_calendar(grid, [column])
        raise InputError(
            f"Column {column.name!r} of {grid.name} has no dates that can be read"
            f"{f' in the order {order}' if order else ''}. Write them like 2024-01-31."
        )
    if order not in (None, "ymd", dates.order) and not re.search(r"[^\W\d]{3}", column.sample[0]):
        raise InputError(f"The order {order} cannot apply to {column.sample[0]}. Leave it out.")
    used, notices = [column], []
    if _all_midnight(dates.moments):
        days = dates.moments.astype("datetime64[D]")
        if order is None and (restored := unswap(days)) is not None:
            message = "Some dates had the wrong month or day, as the row order shows. Put right."
            notices.append(Notice("swapped_dates", message))
            dates = Dates(restored.astype("datetime64[us]"), dates.order)
        dates = _with_time_of_day(dates, used, grid, candidates[1:])
    moments = dates.moments
    in_utc = dates.utc or bool({"utc", "gmt"} & set(fold(column.name).split()))
    if (local := _exchange_days(moments, in_utc)) is not None:
        message = "Bars stamped on the evening before were given their trading day."
        notices.append(Notice("shifted_dates", message))
        moments = local
    return Timeline(moments, tuple(used), dates.order, tuple(notices))


def _may_number_dates(column: Column, grid: Grid) -> bool:
    """Bare numbers are dates only where a name or the place at the left suggests it."""
    role = meaning(column.name).role
    if role in _WHEN or column.name == "t":
        return True
    if (
        role not in (None, Role.NAME)
        or column.position > 2
        or (grid.has_header and column.position > 0)
    ):
        return False
    sample = column.sample
    figures = [text.partition(".")[0] for text in sample]
    return len(set(sample)) > 1 and min(map(len, figures)) >= 5


def _join_parts(columns: Sequence[Column]) -> Column | None:
    """One column from separate columns for the year, the month and perhaps the day."""
    plain = {meaning(c.name).role: c for c in columns[:30] if meaning(c.name).plain}
    if Role.YEAR not in plain or Role.MONTH not in plain or any(map(holds_dates, columns[:30])):
        return None
    year = plain[Role.YEAR]
    parts = [plain[role].written() for role in (Role.YEAR, Role.MONTH, Role.DAY) if role in plain]
    return Column(year.name, year.position, pc.binary_join_element_wise(*parts, pa.scalar("-")))


def _with_time_of_day(
    dates: Dates, used: list[Column], grid: Grid, others: Sequence[Column]
) -> Dates:
    """The days with their times, if another column has them. That column is added to `used`."""
    days = dates.moments
    ordered = np.sort(days.view(np.int64), kind="stable")
    repeated = 4 * int(np.count_nonzero(ordered[1:] == ordered[:-1])) > len(days)
    for column in grid.columns[used[0].position + 1 :][:30] + grid.columns[: used[0].position]:
        named = meaning(column.name).role is Role.TIME and (repeated or not column.has_fractions)
        beside = column.position == used[0].position + 1
        if column in others and named and repeated:
            full = read_dates(column, dates.order)
            if np.mean(np.abs(full.moments - days) <= _DAY) > 0.9:
                used.append(column)
                return full
        elif named or (beside and _looks_like_times(column, grid, repeated)):
            times = read_clock_times(column)
            if np.isnat(times[~np.isnat(days)]).mean() < 0.1:
                used.append(column)
                return Dates(days + times if repeated else days, dates.order)
    return dates


def _looks_like_times(column: Column, grid: Grid, repeated: bool) -> bool:
    """Whether the column holds times such as 09:30 or, having no name, such as 930 or 093000."""
    sample = column.sample
    if column.is_unnamed and all(text.isdecimal() and len(text) < 10 for text in sample):
        ticking = repeated and len(set(sample)) > 1
        return column is not grid.columns[-1] and (ticking or not any(map(int, sample)))
    return holds_clock_times(column)


def _all_midnight(moments: Moments) -> bool:
    return not np.any(moments.view(np.int64)[~np.isnat(moments)] % (86_400 * 10**6))


def _exchange_days(moments: Moments, in_utc: bool) -> Moments | None:
    """Trading days, if daily bars that begin at the exchange's midnight are on another clock.

    The proof is 23:00 among midnights, or in UTC a week of late stamps from Sunday to Thursday.
    """
    if _all_midnight(moments):
        return None
    days = moments.astype("datetime64[D]")
    hours = (moments - days) / np.timedelta64(1, "h")
    # Midnight in Auckland's summer is 11:00. Without it, 12:00 may be the close in Riyadh.
    late = hours >= (11 if np.any(hours == 11) else 13)
    weekdays = np.bincount((days[late].view(np.int64) + 3) % 7, minlength=7)
    east = in_utc and weekdays[6] >= max(2, 20 * weekdays[4])
    summer_time = np.any(hours == 0) and not np.any((hours > 0) & (hours != 23))
    if not (east or summer_time) or not is_daily(moments[time_order(moments)]):
        return None
    return np.where(late, days + _DAY, days).astype("datetime64[us]")
