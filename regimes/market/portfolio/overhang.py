"""Moves after the last date on which every holding has a price. A crash must not hide there."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from regimes.market.portfolio.panel import Panel

_USUAL_BARS = 125
_MOST_BARS_BEHIND = 5  # an older price says too little about a holding's value
_HOLDING_DEVIATIONS, _PORTFOLIO_DEVIATIONS = 4, 3
_ALWAYS_LARGE = 0.1


@dataclass(frozen=True, eq=False)
class Overhang:
    """`moves` are the large ones from `since` to `until`, by symbol, the weightiest first."""

    moves: pd.Series
    since: pd.Timestamp
    until: pd.Timestamp


def with_overhang(panel: Panel, weights: pd.Series) -> tuple[Panel, Overhang | None]:
    """The panel gains one last bar if it is a large one, so a stale price never adds calm."""
    if panel.later.empty:
        return panel, None
    levels, later = panel.levels, panel.later
    usual, paths = levels[-_USUAL_BARS - 1 :].pct_change(), later / levels.iloc[-1] - 1
    moves, per_bar = paths.iloc[-1], paths.div(np.sqrt(np.arange(len(paths)) + 1), axis=0)
    large = (per_bar.abs().max() > _HOLDING_DEVIATIONS * usual.std()) | (
        moves.abs() > _ALWAYS_LARGE
    )
    counts = len(later) <= _MOST_BARS_BEHIND and (
        abs(moves @ weights) > _PORTFOLIO_DEVIATIONS * (usual @ weights).std()
    )
    parts = (moves * weights).abs().sort_values(ascending=False)
    named = parts.index[(parts > 0) & (large[parts.index] | counts)]
    if named.empty:
        return panel, None
    if counts:
        panel = replace(panel, levels=pd.concat([levels, later[-1:]]))
    return panel, Overhang(moves[named], levels.index[-1], later.index[-1])
