"""The risk that follows the last bar."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regimes.market.risk.forecast import FORECAST_BARS
from regimes.market.risk.series import TAIL_CHANCES, RiskSeries

RISK_HORIZONS = (1, 5, FORECAST_BARS)
FAN_CHANCES = (0.01, 0.05, 0.25, 0.75, 0.95, 0.99)
_JUMP_MEMORY = 100  # bars


@dataclass(frozen=True, eq=False)
class RiskAhead:
    """Losses are positive fractions of the last price, and volatility is annualised."""

    series: RiskSeries

    @property
    def volatility(self) -> float:
        """Over the next 20 bars."""
        return float(self.series.volatility(1)[0])

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each horizon and level."""
        series = self.series
        rows = [
            (
                bars,
                1 - chance,
                *np.ravel(series.losses(1, bars, chance)),
                *series.volatility(1, bars),
            )
            for bars in RISK_HORIZONS
            for chance in TAIL_CHANCES
        ]
        names = ["bars", "level", "value_at_risk", "expected_shortfall", "volatility"]
        return pd.DataFrame(rows, columns=names)

    @cached_property
    def fan(self) -> pd.DataFrame:
        """By bars ahead, the price that a close has each chance of being below."""
        series, study = self.series, self.series.study
        steps = np.arange(1, FORECAST_BARS + 1)
        deviations = np.concatenate([series.deviation(1, bars) for bars in steps.tolist()])
        moves = {}
        for chance in FAN_CHANCES:
            known = [series.scores(1, bars, chance)[0][0] for bars in RISK_HORIZONS]
            scores = np.interp(np.log(steps), np.log(RISK_HORIZONS), known)
            moves[chance] = np.append(0.0, scores * deviations)
        last = study.price_on(study.dates[-1:])[0]
        return (last * np.exp(pd.DataFrame(moves))).rename_axis("bars")

    @property
    def share_with_ranges(self) -> float | None:
        """Of the last 20 bars, those with a sound high and low; None if the source has none."""
        ranges = self.series.ranges
        return None if ranges is None else float(np.isfinite(ranges.live[-FORECAST_BARS:]).mean())

    @property
    def open_jump(self) -> str | None:
        """The date of a recent move that the forecast takes as real, though it could be a split."""
        prices = self.series.study.prices
        dates = prices.traded.dates
        rows = [jump.row for jump in prices.traded.moves.open_jumps]
        recent = bool(rows) and rows[-1] >= len(dates) - _JUMP_MEMORY
        return prices.spacing.iso(dates[rows])[-1] if recent else None
