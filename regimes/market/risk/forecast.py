"""The one forecast behind every risk figure. It works on arrays, and no row uses a later one."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from regimes.arrays import Floats
from regimes.data.history.rolling import trailing_mean
from regimes.market.features.bars import Returns
from regimes.market.risk.refits import WARM_UP, refit_edges
from regimes.market.risk.signals import Signals, signals_of
from regimes.market.risk.tails import Outcomes, outcomes_of

FORECAST_BARS = 20
_PRIOR_ROWS = 1500.0  # how much of its own history a market needs to move halfway from the rest
_GREATEST_SURPRISE = 10.0  # times the forecast: no single crash rewrites what was learnt


@dataclass(frozen=True)
class Weights:
    """For the columns of `Signals`. `benchmarks/risk.py constants` fits them."""

    memories: tuple[float, ...]
    tilts: tuple[float, ...]

    def variance(self, signals: Signals) -> Floats:
        """The forecast that serves all markets."""
        return np.asarray((signals.memories @ self.memories) * np.exp(signals.tilts @ self.tilts))


NEXT_BAR = Weights((0.4, 0.25, 0.22, 0.5), (0.13, 0.14, -0.2, -0.36, 0.27, 0.73, -0.2))
NEXT_MONTH = Weights((0.5, 0.11, 0.32, 0.44), (0.18, 0.09, -0.39, -0.19, 0.37, 0.39, -0.62))


@dataclass(frozen=True, eq=False)
class Forecast:
    """Variances of one bar's log return, a value per row, as known at that row's close."""

    returns: Floats  # as settled
    signals: Signals
    next_bar: Floats
    next_month: Floats  # the mean over FORECAST_BARS

    def variance(self, bars: int) -> Floats:
        """The mean over the next `bars` bars: a power of time, through both forecasts."""
        reach = math.log(bars) / math.log(FORECAST_BARS)
        return np.asarray(self.next_bar ** (1 - reach) * self.next_month**reach)

    def deviation(self, bars: int) -> Floats:
        """Of the next `bars` bars' log return together."""
        return np.sqrt(bars * self.variance(bars))

    def outcomes(self, bars: int) -> Outcomes:
        """What came of the earlier forecasts, which gives the next one its shape."""
        return outcomes_of(bars * mean_ahead(self.returns, bars) / self.deviation(bars), bars)

    def next_month_given(self, rival: Floats) -> Floats:
        """`next_month`, had it also learnt from another forecast of it, where that is not NaN."""
        contrast = np.nan_to_num(np.log(rival / self.next_month))
        contrasts = np.column_stack([self.signals.contrasts, contrast])
        return _learnt(self.returns, self.signals, NEXT_MONTH, FORECAST_BARS, contrasts)


def forecast_of(returns: Returns | Floats, ranges: Returns | None = None) -> Forecast:
    """From log returns and, if there are any, each bar's volatility by its range. Gaps are NaN."""
    returns = returns if isinstance(returns, Returns) else Returns(returns, returns)
    signals = signals_of(returns, ranges)
    next_bar, next_month = (
        _learnt(returns.settled, signals, weights, bars, signals.contrasts)
        for weights, bars in ((NEXT_BAR, 1), (NEXT_MONTH, FORECAST_BARS))
    )
    return Forecast(returns.settled, signals, next_bar, next_month)


def mean_ahead(values: Floats, bars: int) -> Floats:
    """The mean of the `bars` rows after each row; NaN near the end."""
    return np.append(trailing_mean(values, bars)[bars:], np.full(min(bars, len(values)), np.nan))


def _learnt(
    returns: Floats, signals: Signals, weights: Weights, bars: int, contrasts: Floats
) -> Floats:
    """The shared forecast, corrected by a ridge regression of this market's earlier surprises."""
    shared = weights.variance(signals)
    surprises = np.minimum(mean_ahead(returns**2, bars) / shared, _GREATEST_SURPRISE) - 1
    surprises = np.nan_to_num(surprises)
    edges, width = refit_edges(len(returns)), contrasts.shape[1]
    settled = np.append(0, edges[:-1] - bars).clip(WARM_UP)
    lessons = [(contrasts[a:b], surprises[a:b]) for a, b in pairwise(settled.tolist())]
    spread = np.cumsum([x.T @ x for x, _ in lessons], axis=0) + _PRIOR_ROWS * np.eye(width)
    pull = np.cumsum([y @ x for x, y in lessons], axis=0)
    own = np.linalg.solve(spread, pull[..., None])[..., 0]
    corrections = [contrasts[a:b] @ w for (a, b), w in zip(pairwise(edges), own, strict=True)]
    return np.asarray(np.maximum(shared * np.exp(np.concatenate(corrections)), signals.floor))
