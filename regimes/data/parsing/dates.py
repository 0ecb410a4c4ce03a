"""A column of dates, in whatever spelling, as moments on the exchange's own clock."""

import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from regimes.arrays import Integers, Moments
from regimes.data.parsing.date_order import compose, resolve_days
from regimes.data.parsing.date_spellings import HALF_DAY, Form, is_date, split_clock, split_date
from regimes.data.parsing.grid import Column, flags
from regimes.data.parsing.numbers import possible_decimals

Spans = NDArray[np.timedelta64]
_NO_TIME = np.timedelta64("NaT", "us")
_ISO = re.compile(
    r"(?:1[7-9]|2[01])\d\d-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?", re.ASCII
)
_FIGURE = r"^-?[0-9]+(?:[.,][0-9]+)?(?:[eE][+]?[0-9]+)?$"
_SPREADSHEET_DAY_OF_1970 = 25_569
_REWRITES = (
    # 20240102 093000, 20240102T0930
    (r"^([0-9]{8}|[0-9./-]{10})[ T]([0-9]{2})([0-9]{2})([0-9]{2})[0-9. ]*(Z?)$", r"\1 \2:\3:\4\5"),
    (r"^([0-9]{8}|[0-9./-]{10})[ T]([0-9]{2})([0-9]{2})$", r"\1 \2:\3"),
    # 2024-01-02 09-AM
    (r"^(\S{8,10} [0-9]{1,2})[ -]?([AP]M|)$", r"\1:00 \2"),
    # Tue Jan 02 09:30:00 EST 2024
    (r"^([A-Za-z ]+ [0-9]{1,2}) ([0-9]{2}:.*) ([0-9]{4})$", r"\1 \3 \2"),
    # The half of the day before the hour, as Chinese, Japanese and Korean have it
    (rf"({HALF_DAY}) ?([0-9:]+)$", r"\2\1"),
    # The period that a weekly bar covers
    (r"^[0-9-]{10}/([0-9-]{10})$", r"\1"),
)


@dataclass(frozen=True, eq=False)
class Dates:
    moments: Moments  # microseconds, NaT where a cell is no date
    order: str | None = None  # where the spelling left it open
    utc: bool = False  # the file gives UTC, not the exchange's clock


def holds_dates(column: Column) -> bool:
    """Whether the column is mostly dates that could not be taken for numbers."""
    if not column.is_text:
        return bool(pa.types.is_timestamp(column.cells.type))
    sample = column.sample[::3]
    return 2 * sum(map(spells_date, sample)) > len(sample)


def spells_date(text: str) -> bool:
    """Whether the text is a date that could not be taken for a number."""
    if _ISO.fullmatch(text):
        return True
    if len(text) > 80 or possible_decimals(text):
        return False
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return is_date(text)


def holds_numbered_dates(column: Column) -> bool:
    """Whether the column's numbers would make dates, such as 20240102 or an epoch."""
    sample = column.sample
    figures = [text for text in sample if re.match(_FIGURE, text)]
    if 2 * len(figures) <= len(sample):
        return False
    moments = _from_figures(pa.array(figures), "ymd").moments
    # Only the order of the parts is open in six or eight digits.
    compact = all(text.isdigit() and len(text) in (5, 6, 7, 8) for text in figures)
    if compact and np.isnat(moments).any():
        return any(
            not np.isnat(_from_text(pa.array(figures), order).moments).any()
            for order in ("dmy", "mdy")
        )
    return not np.isnat(moments).any()


def holds_clock_times(column: Column) -> bool:
    sample = column.sample[::3] if column.is_text else []
    return 2 * sum(split_clock(text) is not None for text in sample) > len(sample)


def read_dates(column: Column, order: str | None = None) -> Dates:
    """The column's dates. An offset is dropped, not applied, so the date stays as written."""
    if pa.types.is_timestamp(column.cells.type):
        utc = column.cells.type.tz in ("UTC", "+00:00")
        local = pc.local_timestamp(column.cells) if column.cells.type.tz else column.cells
        return Dates(_moments(local), utc=utc)
    sample = column.sample
    if all(map(_ISO.fullmatch, sample)):
        with suppress(pa.ArrowInvalid):  # A footer or another spelling may be further down.
            return Dates(_moments(column.cells))
    text = column.written()
    if 2 * sum(bool(re.match(_FIGURE, cell)) for cell in sample) > len(sample):
        return _from_figures(text, order)
    for pattern, replacement in _REWRITES:
        if any(re.search(pattern, cell) for cell in sample):
            text = pc.replace_substring_regex(text, pattern, replacement)
    return _from_text(text, order)


def read_clock_times(column: Column) -> Spans:
    """Times of day, written as 09:30, 930, 093000, whole hours or a spreadsheet's fractions."""
    if holds_clock_times(column):
        return _clock_times(column.written())[0]
    values = _figures(column.written())
    largest = np.nanmax(values, initial=0)
    if largest <= 24:
        seconds = values * (86_400 if largest < 1 else 3600)
    else:
        values = values * (100 if largest <= 2400 else 1 if largest <= 240_000 else 0.001)
        seconds = values // 10_000 * 3600 + values // 100 % 100 * 60 + values % 100
        seconds[(values // 100 % 100 >= 60) | (values % 100 >= 60)] = np.nan
    return _spans(np.where((seconds >= 0) & (seconds <= 86_400), seconds, np.nan))


def _from_text(text: pa.Array, order: str | None) -> Dates:
    # Days and times of day each repeat, so the two are parted and each is read only once.
    colons = np.asarray(pc.find_substring(text, ":").fill_null(-1))
    spellings: list[str] = [""]
    rows = np.zeros(len(text), np.int64)
    times = np.zeros(len(text), "timedelta64[us]")
    utc = False
    for colon in np.unique(colons[colons < 80]).tolist():
        here = colons == colon
        days = text.filter(here)
        if colon >= 0:
            days, clocks = _part_at_hour(days, colon)
            times[here], marked = _clock_times(clocks)
            utc |= marked
        encoded = days.fill_null("").dictionary_encode()
        rows[here] = np.asarray(encoded.indices) + len(spellings)
        spellings += encoded.dictionary.to_pylist()
    parts = np.array([split_date(spelling) for spelling in spellings], np.int64)
    example = spellings[int(np.argmax(parts[:, 0] > Form.YEAR_FIRST))]
    resolved, order = resolve_days(parts, rows, order, example.strip())
    return Dates(resolved + times, order, utc)


def _part_at_hour(text: pa.Array, colon: int) -> tuple[pa.Array, pa.Array]:
    """What comes before the hour, and the rest. `colon` counts bytes."""
    if pc.all(pc.string_is_ascii(text)).as_py():
        raw, start = text.cast(pa.binary()), max(colon - 2, 0)
        halves = pc.binary_slice(raw, 0, start), pc.binary_slice(raw, start, 200)
        return halves[0].cast(pa.string()), halves[1].cast(pa.string())
    days, clocks = pc.extract_regex(text, "^(?P<day>[^:]*?)(?P<clock>[0-9]{1,2}:.*)").flatten()
    return days, clocks


def _clock_times(text: pa.Array) -> tuple[Spans, bool]:
    encoded = text.fill_null("").dictionary_encode()
    clocks = [split_clock(clock.lstrip("T_-,")) for clock in encoded.dictionary.to_pylist()]
    times = np.array([clock[0] if clock else _NO_TIME for clock in clocks], "timedelta64[us]")
    marks = [clock[1] for clock in clocks if clock]
    return times[np.asarray(encoded.indices)], bool(marks) and all(marks)


def _from_figures(text: pa.Array, order: str | None) -> Dates:
    """Dates that are bare numbers. What they count is decided for the whole column."""
    values = _figures(text)
    known = values[np.isfinite(values)]
    if not len(known):
        return Dates(np.full(len(text), "NaT", "datetime64[us]"))
    low, high = np.quantile(known, [0.01, 0.99], method="nearest")
    whole = np.where(np.abs(values) < 9e18, values, 0).astype(np.int64)
    if low > 1600 and high < 2200:
        month = _month_in_fraction(values - whole)
        return _dates(compose(whole, month, np.ones_like(whole)))
    if low > 160_000 and high < 220_000 and _are_months(whole):
        return _dates(compose(whole // 100, whole % 100, np.ones_like(whole)))
    if low > 3000 and high < 60_000 and not pc.any(pc.starts_with(text, "0")).as_py():
        return _dates(np.datetime64(0, "s") + _spans((values - _SPREADSHEET_DAY_OF_1970) * 86_400))
    if low >= 10_000 and high < 32_000_000:
        return _from_text(pc.replace_substring_regex(text, "[.,]0*$", ""), order)
    for digits in (12, 14, 17):
        if low > 19 * 10 ** (digits - 2) and high < 21 * 10 ** (digits - 2):
            stamped = _from_stamps(np.rint(values * 10.0 ** (14 - digits)))
            if np.isnat(stamped).mean() < 0.05:
                return _dates(stamped)
    if max(-low, high) < 32_000_000:
        return Dates(np.full(len(text), "NaT", "datetime64[us]"))
    return Dates(_from_epochs(values), utc=True)


def _are_months(numbers: Integers) -> bool:
    """Whether six digits are YYYYMM. As YYMMDD they would have days beyond the twelfth."""
    return bool(np.all(numbers % 100 <= 12))


def _month_in_fraction(fractions: NDArray[np.float64]) -> Integers:
    """The month of 2024.01 to 2024.12, or January for a whole year."""
    hundredths = np.rint(np.nan_to_num(fractions) * 100).clip(0, 99).astype(np.int64)
    return hundredths if hundredths.any() else hundredths + 1


def _from_stamps(values: NDArray[np.float64]) -> Moments:
    """Moments from YYYYMMDDHHMMSS."""
    day, clock = np.divmod(np.where(np.abs(values) < 1e15, values, 0).astype(np.int64), 10**6)
    seconds = clock // 10_000 * 3600 + clock // 100 % 100 * 60 + clock % 100
    return np.add(compose(day // 10_000, day // 100 % 100, day % 100), _spans(seconds * 1.0))


def _from_epochs(values: NDArray[np.float64]) -> Moments:
    # Seconds, milliseconds, microseconds or nanoseconds: the unit that lands before 2128.
    steps = np.searchsorted([5e9, 5e12, 5e15], np.nan_to_num(np.abs(values)))
    seconds = values / 1000.0**steps
    # Units may change mid-file, but a column that runs through 1970 has small values in any unit.
    if np.nanmin(seconds) < 1e8:
        seconds = values / 1000.0 ** np.quantile(steps, 0.9, method="nearest")
    return np.datetime64(0, "us") + _spans(seconds)


def _figures(text: pa.Array) -> NDArray[np.float64]:
    try:
        values = text.cast(pa.float64())
    except pa.ArrowInvalid:
        figures = pc.if_else(flags(pc.match_substring_regex(text, _FIGURE)), text, None)
        values = pc.replace_substring(figures, ",", ".").cast(pa.float64())
    figures = np.asarray(values, dtype=np.float64)
    return np.where(np.abs(figures) < 1e19, figures, np.nan)


def _spans(seconds: NDArray[np.float64]) -> Spans:
    """Rounded to the millisecond, beyond which a float no longer holds a date exactly."""
    milliseconds = np.rint(np.where(np.abs(seconds) < 9e9, seconds, np.nan) * 1000)
    return np.asarray(milliseconds.astype("timedelta64[ms]"), dtype="timedelta64[us]")


def _moments(cells: pa.Array) -> Moments:
    return np.asarray(cells.cast(pa.timestamp("us"), safe=False), dtype="datetime64[us]")


def _dates(moments: Moments) -> Dates:
    return Dates(moments.astype("datetime64[us]"))
