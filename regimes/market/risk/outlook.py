"""What the latest fit expects next."""

import math
from dataclasses import dataclass

import numpy as np

from regimes.arrays import Floats
from regimes.market.fit.labelling import Labelling
from regimes.market.fit.regime_model import RegimeModel
from regimes.market.fit.study import Study

HORIZONS = (1, 5, 20)
FORECAST_BARS = 20
TAIL_CHANCES = (0.05, 0.01)
RISKMETRICS_HALF_LIFE = math.log(0.5) / math.log(0.94)
_REGIME_SHARE = 0.3
_FLIP_REACH = 0.25  # log return; larger moves are treated as jumps, not as evidence


def chances_after(states: RegimeModel, probabilities: Floats, bars: int) -> Floats:
    """State probabilities `bars` bars later, for a vector or for (states, rows)."""
    return np.asarray(np.linalg.matrix_power(states.model.transitions, bars).T @ probabilities)


def regime_variance(states: RegimeModel, probabilities: Floats) -> Floats:
    """The mean squared one-bar return that the regimes expect over the forecast's bars."""
    squares = states.returns.deviation**2 + states.returns.mean**2
    total = np.zeros_like(squares)
    for _ in range(FORECAST_BARS):
        squares = states.model.transitions @ squares
        total += squares
    return np.asarray(total @ probabilities / FORECAST_BARS)


def recent_variance(study: Study) -> Floats:
    """Each row's exponentially weighted variance, with decay 0.94."""
    return study.bars.evened.fading_variance(RISKMETRICS_HALF_LIFE)[study.features.first :]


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
class Flip:
    """A next close that would change the call, and the regime to which it would change."""

    close: float
    change: float
    regime: str


@dataclass(frozen=True, eq=False)
class Outlook:
    """`flips` has the nearest on each side; one with a `change` of zero needs no move at all."""

    chances: dict[int, tuple[float, ...]]  # by bars ahead, then by state
    volatility: float
    volatility_without_regimes: float
    tails: tuple[TailRisk, ...]
    flips: tuple[Flip, ...]


def outlook(labelling: Labelling) -> Outlook:
    """From the last bar's probabilities, which use no hindsight in any labelling."""
    states, today = labelling.states, labelling.today
    chances = {bars: tuple(chances_after(states, today, bars).tolist()) for bars in HORIZONS}
    tails = tuple(
        TailRisk(
            chance,
            *(-math.expm1(loss) for loss in states.returns.tail(np.array(chances[1]), chance)),
        )
        for chance in TAIL_CHANCES
    )
    return Outlook(chances, *expected_volatility(labelling), tails, _flips(labelling))


def _flips(labelling: Labelling) -> tuple[Flip, ...]:
    study, states = labelling.study, labelling.states
    reach = min(_FLIP_REACH, 15 * float(states.returns.deviation[-1]))
    moves = np.outer([-1, 1], np.linspace(0, reach, 5001))
    candidates = study.features.after(study.bars, moves.ravel())[states.used]
    beliefs = states.model.filter_next(study.features.columns[states.used], candidates)
    last = float(study.price_on(study.dates[-1:])[0])
    flips = []
    for side, calls in zip(moves, beliefs.argmax(axis=0).reshape(moves.shape), strict=True):
        changed = np.flatnonzero(calls != labelling.labels[-1])
        if len(changed):
            move = side[changed[0]]
            flips.append(
                Flip(last * math.exp(move), math.expm1(move), states.names[calls[changed[0]]])
            )
    return tuple(dict.fromkeys(flips))
