"""Which part of a column's dates is the day, the month and the year."""

import datetime as dt

import numpy as np

from regimes.arrays import Integers, Moments
from regimes.data.parsing.date_spellings import Form
from regimes.errors import ChoiceNeeded, InputError

ORDERS = ("dmy", "mdy", "ymd")

_BUDDHIST_ERA = 543


def resolve_days(
    parts: Integers, rows: Integers, order: str | None, example: str
) -> tuple[Moments, str | None]:
    """Each row's day, and the order used if the spelling left it open.

    `parts` has one line of (form, first, second, third) per distinct spelling, and `rows` says
    which line each row has.
    """
    if order not in (None, *ORDERS):
        raise InputError(f"The date order cannot be {order!r}. Use dmy, mdy or ymd.")
    forms = set(np.unique(parts[:, 0]).tolist())
    if forms <= {Form.UNREADABLE, Form.YEAR_FIRST}:
        return _by_row(parts, rows, "ymd"), None
    possible: tuple[str, ...] = ORDERS
    if Form.SHORT not in forms:
        possible = ("dmy", "mdy") if Form.YEAR_LAST in forms else ("dmy", "ymd")
    readings = {each: _by_row(parts, rows, each) for each in ([order] if order else possible)}
    for evidence in (_most_valid, _one_way, _evenly_spaced):
        if len(readings) > 1:
            readings = {each: readings[each] for each in evidence(readings)}
    (chosen, days), *others = readings.items()
    # Nobody writes 24-Apr-19 for a day in 2024 unless the rest of the column proves it.
    customary = not forms & {Form.SHORT, Form.YEAR_LAST}
    if customary or all(np.array_equal(days, other, equal_nan=True) for _, other in others):
        return days, chosen
    raise ChoiceNeeded(
        f"The dates, such as {example}, make sense in more than one order of day, month and year.",
        "date_order",
        tuple(readings),
    )


def unswap(days: Moments) -> Moments | None:
    """The days put right, if a spreadsheet swapped day and month, or cut 1990.10 to January.

    The proof is that the rows jump about as they are, and run one way once restored.
    """
    if not (turns := _turns(days)):
        return None
    months = days.astype("datetime64[M]")
    year, month = np.divmod(months.view(np.int64), 12)
    day = (days - months).view(np.int64) + 1
    october = (month == 0) & (np.roll(month, 1) + np.roll(month, -1) == 18)  # by its neighbours
    swapped = compose(year + 1970, day, month + 1)
    restored = np.where(np.isnat(swapped) | (turns < 3), days, swapped)
    if october.any() and _turns(restored):
        restored = np.where(october, compose(year + 1970, month + 10, day), days)
    return restored if _turns(restored) == 0 else None


def compose(year: Integers, month: Integers, day: Integers) -> Moments:
    """Days from their parts, NaT where there is no such day."""
    valid = (year > 1600) & (year < 2260) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + np.where(valid, day - 1, 0).astype("timedelta64[D]")
    valid &= days.astype("datetime64[M]") == months
    return np.where(valid, days, np.datetime64("NaT", "D"))


def _by_row(parts: Integers, rows: Integers, order: str) -> Moments:
    """Two-digit years take their century from the row order, if that makes it run one way."""
    days = _in_order(parts, order)[rows]
    dated = ~np.isnat(days)
    if parts.max() > 99 or not dated.any():
        return days
    months = days[dated].astype("datetime64[M]")
    steps = np.diff(months.view(np.int64), prepend=months[:1].view(np.int64))
    back = np.cumsum(np.sign(steps) * (np.abs(steps) > 90 * 12))
    centuries = (back - back.min()) * np.timedelta64(1200, "M")
    unfolded = days.copy()
    unfolded[dated] = months - centuries + (days[dated] - months)
    return unfolded if _turns(days) > _turns(unfolded) == 0 else days


def _in_order(parts: Integers, order: str) -> Moments:
    form, first, second, third = parts.T
    year_first = (form == Form.YEAR_FIRST) | (order == "ymd")
    month_first = (order == "mdy") & ((form == Form.YEAR_LAST) | (form == Form.SHORT))
    year = np.where(year_first, first, third)
    month = np.where(month_first, first, second)
    day = np.where(year_first, third, np.where(month_first, second, first))
    this_year = dt.date.today().year
    # A history has no future, so a two-digit year is the latest one that has begun.
    year = np.where(year < 100, this_year - (this_year - year) % 100, year)
    return compose(np.where(year > 2400, year - _BUDDHIST_ERA, year), month, day)


def _most_valid(readings: dict[str, Moments]) -> list[str]:
    valid = {order: np.count_nonzero(~np.isnat(days)) for order, days in readings.items()}
    return [order for order in valid if valid[order] == max(valid.values())]


def _one_way(readings: dict[str, Moments]) -> list[str]:
    turns = {order: _turns(days) for order, days in readings.items()}
    fewest = min(turns.values())
    shuffled = 5 * fewest > len(next(iter(readings.values())))
    return [order for order in turns if shuffled or turns[order] <= 2 * fewest]


def _evenly_spaced(readings: dict[str, Moments]) -> list[str]:
    """Firsts of the month, misread, are twelve days in a row and then a gap of a year."""
    unevenness = {}
    for order, days in readings.items():
        gaps = np.diff(np.unique(days[~np.isnat(days)]).view(np.int64))
        unevenness[order] = gaps.max() / np.median(gaps) if len(gaps) else 1.0
    return [order for order in unevenness if unevenness[order] <= 5 * min(unevenness.values())]


def _turns(days: Moments) -> int:
    """How many steps run against the column's main direction."""
    steps = np.diff(days[~np.isnat(days)].view(np.int64))
    return int(min(np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)))
