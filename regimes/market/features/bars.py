"""A history's traded bars, with their returns as money, as risk and as a fit may see them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from regimes.arrays import Flags, Floats
from regimes.data.history.rolling import fading_mean, lagged, ordinary_size, trailing_mean
from regimes.data.history.spacing import Spacing, bar_lengths, openings
from regimes.data.history.traded import Traded


@dataclass(frozen=True)
class Limits:
    """What counts as an extreme bar. A saved model keeps its own."""

    cap: float = 15.0  # in ordinary moves
    first_cap: float = 0.3  # a log return, until there are ordinary moves to go by
    short_memory: int = 60  # bars
    long_memory: int = 750
    crash: float = 0.82  # of the close before


@dataclass(frozen=True, eq=False)
class Returns:
    """Log returns as known at each close, and a row later, when bad ticks show. NaN if wrong."""

    live: Floats
    settled: Floats

    def map(self, change: Callable[[Floats], Floats]) -> "Returns":
        """The same change to both. In hindsight they are one array, and stay so."""
        settled = change(self.settled)
        return Returns(settled if self.live is self.settled else change(self.live), settled)

    def filled_from(self, other: "Returns") -> "Returns":
        """With the other's values in the gaps."""
        settled = np.where(np.isnan(self.settled), other.settled, self.settled)
        if self.live is self.settled and other.live is other.settled:
            return Returns(settled, settled)
        return Returns(np.where(np.isnan(self.live), other.live, self.live), settled)

    def __getitem__(self, rows: Any) -> "Returns":
        return self.map(lambda values: values[rows])

    @property
    def level(self) -> Floats:
        """The log growth so far, as known at each close."""
        return np.nan_to_num(lagged(np.nancumsum(self.settled))) + np.nan_to_num(self.live)

    def fading_variance(self, half_life: float) -> Floats:
        """Exponentially weighted squared returns, as known at each close."""
        return _updated(lagged(fading_mean(self.settled**2, half_life)), self.live, half_life)

    def variance_after(self, half_life: float, returns: Floats) -> Floats:
        """What `fading_variance` would be on the next bar, for each return that it might have."""
        return _updated(fading_mean(self.settled**2, half_life)[-1], returns, half_life)


def _updated(variance: Floats, returns: Floats, half_life: float) -> Floats:
    updated = variance + (1.0 - 0.5 ** (1.0 / half_life)) * (returns**2 - variance)
    return np.where(np.isnan(updated), np.fmax(variance, returns**2), updated).clip(1e-16)


@dataclass(frozen=True, eq=False)
class Bars:
    """One value per row that is no halt."""

    dates: pd.DatetimeIndex
    real: Returns  # what a holder had
    evened: Returns  # the same risk spread evenly, where a night or a slower bar spans more time
    capped: Returns  # for fitting: no single move is large enough to take a state for itself
    cap: Floats
    crash: Floats  # the real log return below which a bar is one
    lengths: Floats  # in usual bars
    widths: Floats  # a real return over its evened one
    volume: Floats
    split: Flags
    open_jump: Flags  # counted as real, though it could be a split

    def last(self, rows: int) -> "Bars":
        """A copy of the latest rows, since a view would keep all the others in memory."""
        kept = np.arange(max(len(self.dates) - rows, 0), len(self.dates))
        return Bars(*(getattr(self, field.name)[kept] for field in fields(self)))


def bars_of(traded: Traded, spacing: Spacing, limits: Limits | None = None) -> Bars:
    """No row uses a later one, beyond what `traded` knew."""
    moves, dates, limits = traded.moves, traded.dates, limits or Limits()
    real = Returns(moves.live, moves.settled)
    if spacing.intraday:
        lengths, spread = np.ones(len(dates)), _opening_spread(real.settled, dates, spacing, limits)
        with_nights = np.sqrt(trailing_mean(spread**2, len(spread)))
        alike = real.map(lambda values: values / spread)
        evened, widths = alike.map(lambda values: values * with_nights), spread / with_nights
    else:
        lengths = bar_lengths(dates, spacing)
        widths = np.sqrt(lengths)
        evened = alike = real.map(lambda values: values / widths)
    bounded = alike.settled.clip(-1, 1)
    memories = (limits.short_memory, limits.long_memory)
    ordinary = np.fmax(*(ordinary_size(bounded, rows) for rows in memories))
    cap = np.where(ordinary > 0, limits.cap * ordinary, limits.first_cap)
    crash = np.broadcast_to(math.log(limits.crash), len(dates))
    capped = alike.map(lambda values: values.clip(-cap, cap))
    split = moves.split_at_close
    return Bars(
        dates,
        real,
        evened,
        capped,
        cap,
        crash,
        lengths,
        widths,
        traded.volume,
        split,
        moves.open_at_close,
    )


def _opening_spread(
    returns: Floats, dates: pd.DatetimeIndex, spacing: Spacing, limits: Limits
) -> Floats:
    """How many times wider than a bar's the move across a closure usually is; 1 on other rows."""
    opening, spread = openings(dates), np.ones(len(dates))
    within = ordinary_size(np.where(opening, np.nan, returns), limits.short_memory, at_least=3)
    gaps = returns[opening] / np.where(within > 0, within, np.nan)[opening]
    a_whole_day = math.sqrt(spacing.bars_per_year / 252)  # until some closures have been seen
    usual = ordinary_size(gaps, limits.short_memory, at_least=3)
    spread[opening] = np.nan_to_num(usual, nan=a_whole_day).clip(1)
    return spread
