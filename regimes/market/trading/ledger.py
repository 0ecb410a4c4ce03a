"""From weights and returns to money, for one asset or many. Years are those of the calendar."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regimes.arrays import Flags, Floats
from regimes.data.history.spacing import YEAR, days_since_last, years_between

_SAME_PACE = 0.02


@dataclass(frozen=True)
class Figures:
    """`max_drawdown` is a positive fraction."""

    cagr: float
    volatility: float
    sharpe: float
    max_drawdown: float
    time_invested: float
    mean_weight: float
    switches_per_year: float


@dataclass(frozen=True, eq=False)
class Ledger:
    """It opens at the close of the first date, already in position.

    Weights have a row for each date, and returns one for each date but the first. With several
    assets, each has a column. A row's weight is held from the close before it to its own.
    """

    dates: pd.DatetimeIndex
    usual_bars_per_year: float
    cost_bp: float  # of each amount bought or sold
    cash_yield: float  # a year

    @property
    def years(self) -> float:
        """From the first close to the last."""
        return years_between(self.dates)

    @cached_property
    def bars_per_year(self) -> float:
        """As the dates have it. In under a year, weekends and holidays would sway the count."""
        counted = (len(self.dates) - 1) / self.years
        differs = abs(counted / self.usual_bars_per_year - 1) > _SAME_PACE
        return round(counted, 1) if differs and self.years >= 1 else self.usual_bars_per_year

    @cached_property
    def cash(self) -> Floats:
        """What cash earns up to each close but the first."""
        return np.expm1(math.log1p(self.cash_yield) * days_since_last(self.dates)[1:] / YEAR)

    def drifting(self, targets: Floats, returns: Floats, rebalanced: Flags) -> Floats:
        """The weights held: `targets` where they change or are `rebalanced`, drifting between."""
        trades = (rebalanced | np.diff(targets, axis=0, prepend=targets[:1]).any(axis=1))[1:]
        bought = np.maximum.accumulate(np.where(trades, np.arange(len(returns)), 0))
        growth = np.vstack([np.ones(returns.shape[1]), 1 + returns[:-1]]).cumprod(axis=0)
        wanted, interest = targets[1:][bought], equity_of(self.cash[:-1])
        worth = wanted * growth / growth[bought]
        total = worth.sum(axis=1) + (1 - wanted.sum(axis=1)) * interest / interest[bought]
        return np.vstack([targets[:1], _shares(worth, total)])

    def net_returns(self, weights: Floats, returns: Floats, drift: bool = False) -> Floats:
        """Simple returns after costs. What is not invested is cash.

        With `drift`, each trade starts from the weight that the bar before has left.
        """
        weights, returns = weights.reshape(len(weights), -1), returns.reshape(len(returns), -1)
        gross = (weights[1:] * returns).sum(axis=1) + (1 - weights[1:].sum(axis=1)) * self.cash
        before = weights[:-1]
        if drift:
            left = _shares(weights[1:-1] * (1 + returns[:-1]), 1 + gross[:-1])
            before = np.vstack([weights[:1], left])
        traded = np.abs(weights[1:] - before).sum(axis=1)
        return np.asarray((gross - self.cost_bp / 1e4 * traded).clip(-1.0))

    def figures(self, weights: Floats, net_returns: Floats) -> Figures:
        """A strategy that never takes risk has a Sharpe ratio of zero."""
        weights, equity = weights.reshape(len(weights), -1), equity_of(net_returns)
        excess, annual = net_returns - self.cash, math.sqrt(self.bars_per_year)
        risk = float(excess.std(ddof=1))
        with np.errstate(over="ignore"):
            cagr = float(equity[-1] ** (1 / self.years) - 1)
        return Figures(
            cagr=cagr,
            volatility=float(net_returns.std(ddof=1)) * annual,
            sharpe=float(excess.mean()) / risk * annual if risk > 1e-13 else 0.0,
            max_drawdown=float(drawdown_of(equity).max()),
            time_invested=float(weights[1:].any(axis=1).mean()),
            mean_weight=float(weights[1:].sum(axis=1).mean()),
            switches_per_year=int(np.diff(weights, axis=0).any(axis=1).sum()) / self.years,
        )


def _shares(worth: Floats, total: Floats) -> Floats:
    """Nothing is held once all is lost."""
    return np.asarray(worth / np.where(total > 0, total, np.inf)[:, None])


def equity_of(returns: Floats) -> Floats:
    """The growth of 1, from the row before the first return."""
    return np.concatenate([[1.0], 1.0 + returns]).cumprod()


def drawdown_of(equity: Floats) -> Floats:
    """The fraction lost since the peak."""
    return 1.0 - equity / np.maximum.accumulate(equity)
