"""Repairs to prices on the wrong scale: a split that was not applied, or cents among rand."""

import numpy as np
import pandas as pd

from regimes.arrays import Floats
from regimes.data.yahoo.repairs import (
    UNMISTAKABLE,
    heavy_trading,
    positive,
    previous,
    product_of_later,
    repaired,
    usual_moves,
)
from regimes.errors import Notice

# The currencies whose exchanges quote in a subunit.
_SUBUNITS = {"GBP": 100, "ZAC": 100, "ZAR": 100, "ILA": 100, "ILS": 100, "KWF": 1000}
_LARGEST_REMAINDER = np.log(1.5)  # the day's own move, on top of a change of unit
_WIDEST_ORDINARY_RANGE = 1.5  # high over low
_CENT = 0.0101  # with room for Yahoo's single precision
_BARS_THAT_SET_THE_UNIT = 5


def repair_splits(bars: pd.DataFrame) -> tuple[pd.DataFrame, list[Notice]]:
    """Apply each listed split that still shows as a jump on its own day. No other day is tried."""
    if (bars["split"] == 1).all():
        return bars, []
    raw, adjusted = _unapplied_splits(bars, "close"), _unapplied_splits(bars, "adjusted")
    shares = product_of_later(raw)
    bars = bars.assign(
        **{name: bars[name] / shares for name in ("open", "high", "low", "close")},
        **{name: bars[name] / shares for name in ("dividend", "gain")},
        adjusted=bars["adjusted"] / product_of_later(adjusted),
        volume=bars["volume"] * shares,
    )
    days = bars.index[(raw != 1) | (adjusted != 1)]
    return bars, repaired("a split was listed but not applied", days)


def _unapplied_splits(bars: pd.DataFrame, column: str) -> Floats:
    price, ratios = positive(bars[column]), positive(bars["split"])
    rows = np.flatnonzero(ratios != 1)
    size = np.log(ratios[rows])
    at_close = np.log(price / previous(price))[rows] + size
    # A split takes effect overnight, whereas a crash on the same day may come after the open.
    at_open = at_close + np.log(positive(bars["open"]) / positive(bars["close"]))[rows]
    explained = np.fmax(np.abs(at_close), np.abs(at_open)) < np.abs(size) / 4
    found = rows[explained & (np.abs(size) > UNMISTAKABLE * usual_moves(price, rows))]
    unapplied = np.ones(len(bars))
    unapplied[found] = ratios[found]
    return unapplied


def repair_units(bars: pd.DataFrame, currency: str) -> tuple[pd.DataFrame, list[Notice]]:
    """Put all prices into the unit of the latest ones."""
    unit = _SUBUNITS.get(currency.upper(), 100)
    # Elsewhere, a price of a cent or less is a few ticks, and truly jumps by round factors.
    floor = 0 if currency.upper() in _SUBUNITS else _CENT
    raw, adjusted = (_unit_changes(bars, name, unit, floor) for name in ("close", "adjusted"))
    days = bars.index[(raw != 0) | (adjusted != 0)]
    if days.empty:
        return bars, []
    bars = bars.assign(
        close=bars["close"] / unit ** _excess_powers(raw),
        adjusted=bars["adjusted"] / unit ** _excess_powers(adjusted),
    )
    for name in ("open", "high", "low"):  # these need not have been in the same unit as their close
        powers = np.log(positive(bars[name]) / positive(bars["close"])) / np.log(unit)
        wrong = (_excess_powers(raw) != 0) & np.isfinite(powers)
        bars[name] /= unit ** np.where(wrong, powers.round(), 0)
    return bars, repaired(f"their unit changed by a factor of {unit:,}", days)


def _unit_changes(bars: pd.DataFrame, column: str, unit: int, floor: float) -> Floats:
    """1 where the price is multiplied by `unit` on an otherwise ordinary day, -1 where divided."""
    price = positive(bars[column])
    before = previous(price)
    moves = np.log(price / before)
    remainders = np.abs(np.abs(moves) - np.log(unit))
    rows = np.flatnonzero((remainders < _LARGEST_REMAINDER) & (np.minimum(price, before) > floor))
    changes = np.zeros(len(bars))
    if not len(rows):
        return changes
    day_range = positive(bars["high"]) / positive(bars["low"])
    eventful = heavy_trading(bars) | (day_range > _WIDEST_ORDINARY_RANGE)
    sure = ~eventful[rows] & (remainders[rows] < np.clip(4 * usual_moves(price, rows), 0.05, 0.2))
    # The other end of a stretch in the wrong unit may fall on an eventful day.
    signs = np.sign(moves[rows])
    undoes = signs[1:] != signs[:-1]
    found = sure | np.append(undoes & sure[1:], False) | np.append(False, undoes & sure[:-1])
    changes[rows[found]] = signs[found]
    return changes


def _excess_powers(changes: Floats) -> Floats:
    powers = np.cumsum(changes)
    usual = np.quantile(powers[-_BARS_THAT_SET_THE_UNIT:], 0.5, method="nearest")
    excess: Floats = powers - usual
    return excess
