"""What the holdings did on the bars after each call, as it was made at the time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regimes.arrays import Floats, Integers
from regimes.market.portfolio.comovement import FEWEST_BARS, Comovement, Figures

RECENT_YEARS = 3
#: Each column of the table, with its field in `Figures` and the range that it cannot leave.
_COLUMNS = {
    "return": ("mean", -np.inf, np.inf),
    "volatility": ("volatility", 0.0, np.inf),
    "beta": ("beta", -np.inf, np.inf),
    "risk_share": ("risk_share", -np.inf, np.inf),
    "correlation_with_rest": ("correlation_with_rest", -1.0, 1.0),
}


@dataclass(frozen=True, eq=False)
class Estimate:
    """The figures of some bars, and half of their 95% intervals."""

    comovement: Comovement
    rows: Integers

    @property
    def enough(self) -> bool:
        """Whether there are bars enough for intervals."""
        return len(self.rows) >= FEWEST_BARS

    @cached_property
    def values(self) -> Figures:
        """NaN with fewer than three bars."""
        return self.comovement.figures(self.rows)

    @cached_property
    def margins(self) -> Figures:
        """NaN unless there are `enough`."""
        return self.comovement.margins(self.rows)

    def bounded(self, name: str, field: str, low: float, high: float) -> dict[str, Floats]:
        """A figure and its interval, as three columns."""
        value, margin = getattr(self.values, field), getattr(self.margins, field)
        return {
            name: value,
            f"{name}_low": (value - margin).clip(low, high),
            f"{name}_high": (value + margin).clip(low, high),
        }


@dataclass(frozen=True, eq=False)
class ByRegime:
    """One period: an estimate for each state, calmest first."""

    symbols: pd.Index
    names: tuple[str, ...]
    states: tuple[Estimate, ...]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each state and symbol. `return` is the mean bar's, times the bars in a year."""
        parts = []
        for state, estimate in enumerate(self.states):
            columns: dict[str, object] = {
                "state": state,
                "regime": self.names[state],
                "symbol": self.symbols,
                "bars": len(estimate.rows),
                "enough_bars": estimate.enough,
            }
            for name, about in _COLUMNS.items():
                columns.update(estimate.bounded(name, *about))
            parts.append(pd.DataFrame(columns))
        return pd.concat(parts, ignore_index=True)

    @cached_property
    def correlations(self) -> dict[int, pd.DataFrame]:
        """By state."""
        return {
            state: pd.DataFrame(estimate.values.correlation, self.symbols, self.symbols)
            for state, estimate in enumerate(self.states)
        }

    @property
    def pairs(self) -> pd.DataFrame:
        """The correlations with their intervals: a row for each state and pair."""
        first, second = np.triu_indices(len(self.symbols), 1)
        parts = []
        for state, estimate in enumerate(self.states):
            bounded = estimate.bounded("correlation", "correlation", -1, 1)
            late = estimate.comovement.late
            columns = {
                "state": state,
                "regime": self.names[state],
                "symbol": self.symbols[first],
                "other": self.symbols[second],
                "bars": len(estimate.rows),
                **{name: values[first, second] for name, values in bounded.items()},
                "different_hours": (late | late.T)[first, second],
            }
            parts.append(pd.DataFrame(columns))
        return pd.concat(parts, ignore_index=True)


@dataclass(frozen=True)
class Shift:
    """A holding whose correlation with the rest is higher on some bars than on others."""

    symbol: str
    before: float
    after: float


_SMALLEST_SHIFT = 0.15
_DIVERSIFYING_BELOW = 0.6  # above it, a holding had little to lose
_DOMINANT_SHARE = 0.5


def shifts(symbols: pd.Index, before: Estimate, after: Estimate) -> list[Shift]:
    """The holdings that diversify less `after`, by more than noise, the largest change first."""
    was, now = before.values.correlation_with_rest, after.values.correlation_with_rest
    noise = np.hypot(before.margins.correlation_with_rest, after.margins.correlation_with_rest)
    # What carries most of the risk is the portfolio, and diversifies nothing.
    lost = (now - was > np.maximum(noise, _SMALLEST_SHIFT)) & (was < _DIVERSIFYING_BELOW)
    lost &= (before.values.risk_share < _DOMINANT_SHARE) & (before.comovement.weights != 0)
    return [
        Shift(symbols[k], float(was[k]), float(now[k])) for k in np.argsort(was - now) if lost[k]
    ]
