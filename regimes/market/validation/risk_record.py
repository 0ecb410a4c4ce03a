"""How the risk forecasts made at the time compare with what came next."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regimes.arrays import Flags, Floats
from regimes.market.fit.regime_model import RegimeModel
from regimes.market.fit.walk_forward import WalkForward
from regimes.market.risk.forecast import FORECAST_BARS, mean_ahead
from regimes.market.risk.recent import recent_variance
from regimes.market.risk.series import TAIL_CHANCES, RiskSeries
from regimes.market.validation import coverage

_STORMY_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class LimitRecord:
    """The limits set at the latest `rows` closes, against the losses that followed."""

    series: RiskSeries
    rows: int

    @cached_property
    def losses(self) -> pd.DataFrame:
        """By date, each bar's loss beside the figures given at the close before it."""
        series, rows, study = self.series, self.rows, self.series.study
        table = pd.DataFrame({"loss": self._losses_over(1)})
        for chance in TAIL_CHANCES:
            level = round(100 * (1 - chance))
            table[f"var_{level}"], table[f"es_{level}"] = series.losses(rows, 1, chance)
        recent = recent_variance(study)[-rows:]
        table["storm"] = recent > np.quantile(recent, 1 - _STORMY_SHARE)
        return table[:-1].set_axis(study.bars.dates[-rows:][1:]).dropna()

    @cached_property
    def breaches(self) -> pd.DataFrame:
        """A row for each one-bar limit: counts, p-values, and loss over stated shortfall."""
        return pd.DataFrame(map(self._judged, TAIL_CHANCES))

    @property
    def traffic_light(self) -> coverage.TrafficLight | None:
        """The Basel zone of the latest bars."""
        return coverage.traffic_light((self.losses["loss"] > self.losses["var_99"]).to_numpy())

    @cached_property
    def breach_rate_20(self) -> float:
        """Of the 95% limit for 20 bars together. Its periods overlap, so it has no test."""
        losses = self._losses_over(FORECAST_BARS)
        limits = self.series.losses(self.rows, FORECAST_BARS, 0.05)[0]
        return _mean((losses > limits)[np.isfinite(losses)])

    def _losses_over(self, bars: int) -> Floats:
        returns = self.series.study.bars.real.settled[-self.rows :]
        return np.asarray(-np.expm1(bars * mean_ahead(returns, bars)))

    def _judged(self, chance: float) -> dict[str, float]:
        level = round(100 * (1 - chance))
        names = ("loss", f"var_{level}", f"es_{level}", "storm")
        loss, limit, shortfall, storm = (self.losses[name].to_numpy() for name in names)
        breached = loss > limit
        excess = (loss / shortfall)[breached]
        return {
            "chance": chance,
            "breaches": int(breached.sum()),
            "bars": len(breached),
            "rate": _mean(breached),
            "storm_breaches": int(breached[storm].sum()),
            "storm_bars": int(storm.sum()),
            "storm_rate": _mean(breached[storm]),
            "coverage_p": coverage.coverage_p(breached, chance),
            "storm_coverage_p": coverage.coverage_p(breached[storm], chance),
            "independence_p": coverage.independence_p(breached),
            "dynamic_quantile_p": coverage.dynamic_quantile_p(breached, limit, chance),
            "loss_over_shortfall": _mean(excess),
            "loss_over_shortfall_error": float(pd.Series(excess).sem()),
        }


@dataclass(frozen=True, eq=False)
class RiskRecord(LimitRecord):
    """The same for a backtest, which can also tell what its regimes would add."""

    walked: WalkForward

    @cached_property
    def volatility_losses(self) -> dict[str, float]:
        """Mean QLIKE of the 20-bar forecast, of the same with the regimes, and of decay 0.94."""
        forecast, walked = self.series.forecast, self.walked
        by_regimes = np.full(len(forecast.returns), np.nan)
        by_regimes[-len(walked.dates) :] = walked.by_refit(
            lambda states, rows: _regime_variance(states, walked.filtered[:, rows])
        )
        variances = {
            "forecast": forecast.next_month,
            "with_regimes": forecast.next_month_given(by_regimes),
            "exponential": recent_variance(walked.study),
        }
        realised = mean_ahead(forecast.returns[-self.rows :] ** 2, FORECAST_BARS)
        return {name: qlike(realised, values[-self.rows :]) for name, values in variances.items()}


def qlike(realised: Floats, forecast: Floats) -> float:
    """The mean QLIKE loss of variance forecasts: zero when exact, and harder on too low a one."""
    ratios = (realised / forecast)[realised > 0]
    return _mean(ratios - np.log(ratios) - 1.0)


def _regime_variance(states: RegimeModel, probabilities: Floats) -> Floats:
    """The mean squared one-bar return that the regimes expect over the forecast's bars."""
    squares = states.returns.deviation**2 + states.returns.mean**2
    total = np.zeros_like(squares)
    for _ in range(FORECAST_BARS):
        squares = states.model.transitions @ squares
        total += squares
    return np.asarray(total @ probabilities / FORECAST_BARS)


def _mean(values: Floats | Flags) -> float:
    return float(np.mean(values)) if np.size(values) else math.nan
