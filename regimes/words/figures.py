"""Numbers as people read them."""

import math
from collections.abc import Callable

import pandas as pd

ABSENT = "–"


def percent(value: float, decimals: int = 0, signed: bool = False) -> str:
    """A fraction as a percentage."""
    return f"{value:{'+' if signed else ''}z,.{decimals}%}" if math.isfinite(value) else ABSENT


def counted(number: int, noun: str) -> str:
    """Such as "1 row" or "1,200 rows"."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def level(value: float) -> str:
    """A rate, such as a volatility."""
    return percent(value, 1)


def change(value: float) -> str:
    """A gain or a loss, with its sign. A year of one short burst can compound beyond meaning."""
    return "over +1,000,000%" if value > 1e4 else percent(value, 1, signed=True)


def chance(value: float) -> str:
    """A probability, never rounded to certainty."""
    return ">99%" if value >= 0.995 else "<1%" if value < 0.005 else percent(value)


def number(value: float, decimals: int = 2) -> str:
    """A plain figure."""
    return f"{value:z,.{decimals}f}" if math.isfinite(value) else ABSENT


def price(value: float) -> str:
    """Cents for most prices, and five significant digits for small ones."""
    return number(value, max(2, 4 - math.floor(math.log10(value))))


def with_intervals(table: pd.DataFrame, column: str, spell: Callable[[float], str]) -> list[str]:
    """A column's values, each followed by its `_low` and `_high` bounds where it has them."""
    rows = table[[column, f"{column}_low", f"{column}_high"]].itertuples(index=False)
    return [
        spell(value) + (f" ({spell(low)} to {spell(high)})" if math.isfinite(low) else "")
        for value, low, high in rows
    ]
