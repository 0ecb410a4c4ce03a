"""Columns of returns: how they are recognised, and the prices that they compound to."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from regimes.arrays import Floats, Moments
from regimes.data.history.assembly import assemble
from regimes.data.history.evidence import Evidence
from regimes.data.history.prices import Origin, Prices
from regimes.data.history.spacing import period_ends, spacing_of, time_order
from regimes.data.parsing.grid import Column
from regimes.data.parsing.vocabulary import fold, meaning
from regimes.errors import ChoiceNeeded, InputError

UNITS = ("percent", "fraction", "log", "gross")
NOT_RETURNS = "none"
_EXAMPLES = "A gain of 1% is 1 in percent, 0.01 as a fraction, 0.00995 as a log and 1.01 gross."
_MISSING_CODES = (-99.99, -999.0, -9999.0)
_STATED = Evidence(adjusted=True, compounded=True)
_FIRST_PRICE = 100.0
_FEWEST_TO_TELL = 12
_LEVEL_FROM = 0.7  # autocorrelation; the smoothed returns of private funds stay below it
_LIKELY_VOLATILITY = (0.015, 1.5)  # a year: a unit that is 100 times off falls outside


def without_codes(values: Floats) -> Floats:
    """NaN for codes such as -99.99, unless real values come near them."""
    coded = np.isin(values, _MISSING_CODES)
    if not coded.any():
        return values
    return np.where(coded & (values < 1.1 * np.nanmin(values[~coded], initial=0)), np.nan, values)


def is_level(values: Floats) -> bool:
    """Whether each value stays near the one before it, as returns do not."""
    known = values[np.isfinite(values)]
    if len(known) < _FEWEST_TO_TELL:
        return bool(np.all(known >= 0))
    return bool(np.mean(np.diff(known) ** 2) <= 2 * (1 - _LEVEL_FROM) * known.var() + 1e-24)


def look_like_returns(values: Floats) -> bool:
    """Gains and losses in no order. Placeholders for missing prices repeat one value."""
    values = without_codes(values)
    losses = values[values < 0]
    often = 20 * len(losses) > np.count_nonzero(values > 0) and np.ptp(losses) > 0
    return bool(often) and not is_level(values)


def look_like_gross_returns(values: Floats) -> bool:
    """Scattered around 1."""
    known = values[values > 0]
    near_one = len(known) >= _FEWEST_TO_TELL and abs(np.median(known) - 1) < 0.05
    return bool(near_one and known.max() < 5) and not is_level(known)


def stands_among_returns(column: Column, values: Floats, columns: Sequence[Column]) -> bool:
    """As the risk-free rate does among factors: small and steady, like no other column."""
    series = [other for other in columns[:50] if meaning(other.name).role is None]
    signed = sum(5 * sum(text[0] == "-" for text in c.sample) > len(c.sample) for c in series)
    small = bool(np.nanmax(values, initial=0) < 2)
    return small and column in series and 2 * signed > len(series)


def unit_of(column: Column, moments: Moments, values: Floats, title: str) -> str:
    """The unit that the cells or the name state. Sizes alone never settle it."""
    if look_like_gross_returns(values) and not np.any(values < 0):
        question = (
            f"Column {column.name!r} of {title} stays around 1, as gross returns do, where 1.01 is "
            "a gain of 1%. If it holds prices, choose none."
        )
        raise ChoiceNeeded(question, "returns", ("gross", NOT_RETURNS))
    if _has_percent_signs(column):
        return "percent"
    words = set(fold(re.sub("(?<=[a-z])(?=[A-Z])", " ", column.name)).split())
    in_percent, in_logs = bool(words & {"%", "pct", "percent"}), bool(words & {"log", "ln"})
    # pandas calls fractions "pct_change", and a spreadsheet stores a fraction under "%".
    dates = pd.DatetimeIndex(np.unique(moments[~np.isnat(moments)]))
    size = float(np.nanstd(without_codes(values))) * math.sqrt(spacing_of(dates).bars_per_year)
    least, most = _LIKELY_VOLATILITY
    if in_percent != in_logs and least < (size / 100 if in_percent else size) < most:
        return "percent" if in_percent else "log"
    raise which_unit(column, title)


def which_unit(column: Column, title: str, *more: str) -> ChoiceNeeded:
    """The question, with any further choices."""
    question = f"Column {column.name!r} of {title} seems to hold returns. In which unit?"
    return ChoiceNeeded(f"{question} {_EXAMPLES}", "returns", (*UNITS, *more))


def compound(
    column: Column, moments: Moments, values: Floats, volume: Floats | None, origin: Origin
) -> Prices:
    """The growth of 100. Only a first row with no return can hold the 100 itself."""
    growth = _growth(column, moments, without_codes(values), origin)
    rows = time_order(moments)
    known = np.flatnonzero(np.isfinite(growth[rows]))
    if not len(known):
        raise InputError(f"Column {column.name!r} of {origin.name} has no returns. Choose another.")
    if known[0] == 1 and np.isnan(values[rows[0]]):
        growth[rows[0]] = 1.0
    prices = assemble(pd.DatetimeIndex(moments), growth, volume, origin, _STATED)
    frame, spacing = prices.frame, spacing_of(prices.frame.index)
    level = np.log(frame["price"].to_numpy()).cumsum()
    typical = float(np.median(np.log(frame["price"]))) * spacing.bars_per_year
    if np.abs(level).max() > 200 or (typical > 2 and not np.any(values < 0)):
        raise InputError(
            f"As {origin.returns} returns, column {column.name!r} of {origin.name} compounds "
            f"beyond belief. {_EXAMPLES} Choose another unit, or none if it holds prices."
        )
    frame = frame.assign(price=_FIRST_PRICE * frame["price"].cumprod())
    if spacing.unit != "week" and (frame.index.day == 1).all():  # a month's return ends with it
        frame = frame.set_axis(period_ends(frame.index, spacing).rename("date"))
    left_out = tuple((why.replace("price", "return"), n) for why, n in prices.origin.left_out)
    return replace(prices, frame=frame, origin=replace(prices.origin, left_out=left_out))


def _growth(column: Column, moments: Moments, values: Floats, origin: Origin) -> Floats:
    unit, where = origin.returns, f"olumn {column.name!r} of {origin.name}"
    if unit != "percent" and _has_percent_signs(column):
        raise ChoiceNeeded(f"C{where} is written with % signs.", "returns", ("percent",))
    if unit == "log":
        return np.asarray(np.exp(values.clip(-700, 700)))
    growth = values.copy() if unit == "gross" else 1 + values / (100 if unit == "percent" else 1)
    ruined = np.flatnonzero((growth <= 0) & ~np.isnat(moments))
    if len(ruined):
        day = np.datetime_as_string(moments[ruined[0]], "D")
        raise InputError(
            f"In c{where}, {values[ruined[0]]:g} on {day} would be a loss of everything as a "
            f"{unit} return. {_EXAMPLES} Choose another unit, or empty that cell."
        )
    return np.asarray(growth)


def _has_percent_signs(column: Column) -> bool:
    return 2 * sum("%" in text for text in column.sample) > len(column.sample)
