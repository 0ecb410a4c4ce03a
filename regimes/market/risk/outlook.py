"""What the latest fit expects next."""

import math
from dataclasses import dataclass

import numpy as np

from regimes.arrays import Floats
from regimes.market.fit.labelling import Labelling
from regimes.market.fit.regime_model import RegimeModel

HORIZONS = (1, 5, 20)
_FLIP_REACH = 0.25  # log return; larger moves are treated as jumps, not as evidence


def chances_after(states: RegimeModel, probabilities: Floats, bars: int) -> Floats:
    """State probabilities `bars` bars later, for a vector or for (states, rows)."""
    return np.asarray(np.linalg.matrix_power(states.model.transitions, bars).T @ probabilities)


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
    flips: tuple[Flip, ...]


def outlook(labelling: Labelling) -> Outlook:
    """From the last bar's probabilities, which use no hindsight in any labelling."""
    states, today = labelling.states, labelling.today
    chances = {bars: tuple(chances_after(states, today, bars).tolist()) for bars in HORIZONS}
    return Outlook(chances, _flips(labelling))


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
