"""The risk that follows the last bar."""

import math
from dataclasses import dataclass

import numpy as np

from regimes.arrays import Floats
from regimes.market.fit.labelling import Labelling
from regimes.market.fit.regime_model import RegimeModel
from regimes.market.risk.chances import chances_after
from regimes.market.risk.forecast import FORECAST_BARS
from regimes.market.risk.recent import recent_variance

TAIL_CHANCES = (0.05, 0.01)
_REGIME_SHARE = 0.3


def regime_variance(states: RegimeModel, probabilities: Floats) -> Floats:
    """The mean squared one-bar return that the regimes expect over the forecast's bars."""
    squares = states.returns.deviation**2 + states.returns.mean**2
    total = np.zeros_like(squares)
    for _ in range(FORECAST_BARS):
        squares = states.model.transitions @ squares
        total += squares
    return np.asarray(total @ probabilities / FORECAST_BARS)


def blend(recent: Floats, anchor: Floats) -> Floats:
    """The variance forecast: recent variance, drawn toward the level to which it should revert."""
    return (1.0 - _REGIME_SHARE) * recent + _REGIME_SHARE * anchor


def expected_volatility(labelling: Labelling) -> tuple[float, float]:
    """The annualised forecast from the last bar, and the same blend without the regimes."""
    states, study = labelling.states, labelling.study
    anchors = [regime_variance(states, labelling.today), states.long_run_variance]
    variances = blend(recent_variance(study)[-1], np.array(anchors))
    with_regimes, without = np.sqrt(variances * study.spacing.bars_per_year)
    return float(with_regimes), float(without)


@dataclass(frozen=True)
class TailRisk:
    """Losses over one bar, as positive fractions of the price."""

    chance: float
    value_at_risk: float
    expected_shortfall: float


@dataclass(frozen=True)
class RiskAhead:
    """Volatility is annualised."""

    volatility: float
    volatility_without_regimes: float
    tails: tuple[TailRisk, ...]


def risk_ahead(labelling: Labelling) -> RiskAhead:
    """From the last bar's probabilities."""
    states = labelling.states
    chances = chances_after(states.model.transitions, labelling.today, 1)
    tails = tuple(
        TailRisk(chance, *(-math.expm1(loss) for loss in states.returns.tail(chances, chance)))
        for chance in TAIL_CHANCES
    )
    return RiskAhead(*expected_volatility(labelling), tails)
