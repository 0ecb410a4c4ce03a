"""A history's risk figures, a value per bar, each as known at that bar's close."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from regimes.arrays import Floats
from regimes.market.features.bars import Returns
from regimes.market.features.ranges import range_sizes
from regimes.market.fit.study import Study
from regimes.market.risk.forecast import FORECAST_BARS, Forecast, forecast_of, mean_ahead
from regimes.market.risk.tails import Outcomes

TAIL_CHANCES = (0.05, 0.01)


@dataclass(frozen=True, eq=False)
class RiskSeries:
    """Methods give the values of the latest `rows` bars."""

    study: Study
    ranges: Returns | None
    forecast: Forecast
    _outcomes: dict[int, Outcomes] = field(default_factory=dict)

    def volatility(self, rows: int, bars: int = FORECAST_BARS) -> Floats:
        """Over the next `bars` bars, annualised."""
        return np.sqrt(self.forecast.variance(bars)[-rows:] * self.study.spacing.bars_per_year)

    def deviation(self, rows: int, bars: int) -> Floats:
        """Of the next `bars` bars' real log return."""
        return np.sqrt(bars * self.forecast.variance(bars)[-rows:] * self._stretch(rows, bars))

    def scores(self, rows: int, bars: int, chance: float) -> tuple[Floats, Floats]:
        """In deviations, the return with that chance of a lower one, and their mean."""
        if bars not in self._outcomes:
            self._outcomes[bars] = self.forecast.outcomes(bars)
        return self._outcomes[bars].tail(chance, len(self.study.bars.dates) - rows)

    def losses(self, rows: int, bars: int, chance: float) -> tuple[Floats, Floats]:
        """Value at risk and expected shortfall, as positive fractions of the price."""
        limit, shortfall = -np.expm1(self.scores(rows, bars, chance) * self.deviation(rows, bars))
        return limit, shortfall

    def next_bar_columns(self, rows: int) -> dict[str, Floats]:
        """The one-bar figures, under their names in tables."""
        var_99, es_99 = self.losses(rows, 1, 0.01)
        return {"var_95": self.losses(rows, 1, 0.05)[0], "var_99": var_99, "es_99": es_99}

    def _stretch(self, rows: int, bars: int) -> Floats:
        """How many evened bars' variance each of the next bars should hold, as a night does."""
        history = self.study.bars
        if not self.study.spacing.intraday:
            return history.lengths[-rows:]
        # The coming dates are not known yet, so the same time last week stands in for them.
        then = history.dates.get_indexer(history.dates[-rows:] - pd.Timedelta(weeks=1))
        seen = (then >= 0) & (then + bars <= np.arange(len(history.dates))[-rows:])
        return np.where(seen, mean_ahead(history.widths**2, bars)[then], 1.0)


def risk_series(study: Study) -> RiskSeries:
    """It uses the prices alone, so it is the same whatever the model of regimes."""
    bars, frame = study.bars, study.prices.frame
    rows = frame.index.searchsorted(bars.dates)
    real = range_sizes(study.prices.evidence.take(rows), frame["price"].to_numpy()[rows], bars.real)
    ranges = real and real.map(lambda sizes: sizes / bars.widths)
    return RiskSeries(study, ranges, forecast_of(bars.evened, ranges))
