"""Today's weights through turbulence and through the worst falls, with each holding's part."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from regimes.arrays import Floats, Integers
from regimes.market.fit.labelling import runs_of
from regimes.market.portfolio.comovement import FEWEST_BARS
from regimes.market.risk.forecast import FORECAST_BARS
from regimes.market.trading.ledger import drawdown_of

TAIL = 0.05
_EPISODES = 5


@dataclass(frozen=True, eq=False)
class Scenario:
    """`parts` are fractions of the portfolio's value, by holding, and add up to its return."""

    bars: int
    parts: Floats
    start: pd.Timestamp | None = None  # None for the mean of many turbulent stretches
    end: pd.Timestamp | None = None


def turbulent(
    levels: Floats, weights: Floats, called: Integers, breaks: Integers
) -> Iterator[Scenario]:
    """The mean of the worst twentieth of what followed the rows `called`, over 1 and 20 bars.

    No scenario holds the move into a row of `breaks`, which are sorted.
    """
    for bars in (1, FORECAST_BARS):
        rows = called[called + bars < len(levels)]
        rows = rows[breaks.searchsorted(rows, "right") == breaks.searchsorted(rows + bars, "right")]
        if len(rows) >= FEWEST_BARS:
            parts = weights * (levels[rows + bars] / levels[rows] - 1)
            worst = parts.sum(axis=1).argsort()[: round(TAIL * len(rows))]
            yield Scenario(bars, parts[worst].mean(axis=0))


def worst_episodes(
    levels: pd.DataFrame, weights: Floats, value: Floats, breaks: Integers
) -> list[Scenario]:
    """The deepest falls of `value` from a peak, each bought at the peak and held to the trough."""
    fallen = np.concatenate([drawdown_of(stretch) for stretch in np.split(value, breaks)])
    prices, episodes = levels.to_numpy(), []
    spells = zip(*runs_of((fallen > 0).astype(np.int64)), strict=True)
    falls = [(a - 1, a + int(fallen[a:b].argmax())) for a, b in spells if fallen[a] > 0]
    for peak, trough in sorted(falls, key=lambda fall: -fallen[fall[1]])[:_EPISODES]:
        parts = weights * (prices[trough] / prices[peak] - 1)
        episodes.append(Scenario(int(trough - peak), parts, *levels.index[[peak, trough]]))
    return sorted(episodes, key=lambda episode: episode.parts.sum())
