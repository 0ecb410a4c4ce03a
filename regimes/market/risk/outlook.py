"""What to expect of the next calls."""

import math
from dataclasses import dataclass

import numpy as np

from regimes.market.fit.labelling import Labelling
from regimes.market.fit.rows import Rows, news_after
from regimes.market.risk.chances import HORIZONS, calls_of

_FLIP_REACH = 0.25  # log return


@dataclass(frozen=True)
class Flip:
    """A next close that would change the call, and the regime to which it would change."""

    close: float
    change: float
    regime: str


@dataclass(frozen=True, eq=False)
class Outlook:
    """`flips` has the nearest on each side; one with a `change` of zero needs no move at all."""

    chances: dict[int, tuple[float, ...]]  # of each call, by bars ahead
    skill: dict[int, float | None]  # over long-run shares, by bars ahead; None if there is none
    change_chance: float
    flips: tuple[Flip, ...]


def outlook(labelling: Labelling) -> Outlook:
    """From the last bar's probabilities, which use no hindsight in any labelling."""
    calls = calls_of(labelling)
    return Outlook(
        {bars: tuple(calls.chances(bars)[:, -1].tolist()) for bars in HORIZONS},
        {bars: calls.skill(bars) for bars in HORIZONS},
        float(calls.change_chances()[-1]),
        _flips(labelling),
    )


def _flips(labelling: Labelling) -> tuple[Flip, ...]:
    study, states = labelling.study, labelling.states
    reach = min(_FLIP_REACH, 15 * float(states.returns.deviation[-1]))
    moves = np.outer([-1, 1], np.linspace(0, reach, 5001))
    returns = moves.ravel()
    columns = study.features.after(study.bars, returns)
    candidates = Rows(study.features.members, columns, returns, news_after(study.bars, returns))
    all_calls = states.filtered_next(study.rows, candidates).argmax(axis=0)
    last = float(study.price_on(study.dates[-1:])[0])
    flips = []
    for side, calls in zip(moves, all_calls.reshape(moves.shape), strict=True):
        changed = np.flatnonzero(calls != labelling.labels[-1])
        if len(changed):
            move = side[changed[0]]
            flips.append(
                Flip(last * math.exp(move), math.expm1(move), states.names[calls[changed[0]]])
            )
    return tuple(dict.fromkeys(flips))
