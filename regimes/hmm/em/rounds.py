"""When starts are dropped from a race. SQUAREM works in threes, so rounds do too."""

import math
from collections.abc import Sequence

import numpy as np

from regimes.hmm.contract import Recipe
from regimes.hmm.em.race import Race

#: (steps so far, share of the starts that go on)
_ROUNDS = ((6, 1 / 2), (12, 1 / 6), (21, 1 / 12))
#: Ten years of four features tell good starts from bad ones sooner.
_ROUNDS_ON_MANY_VALUES, _MANY_VALUES = ((3, 1 / 2), (9, 1 / 6), (18, 1 / 12)), 10_000
#: Here leaders emerge later.
_ROUNDS_FROM_FOUR_STATES = ((6, 2 / 3), (15, 1 / 4), (27, 1 / 8), (60, 1 / 16))
_SCOUT_EVERY = 4
_AGREEING_SCOUTS, _AGREE_WITHIN = 4, 0.1  # where there are many optima, none agree so soon


def thin_out(race: Race, recipe: Recipe, n_values: int, max_steps: int) -> None:
    """Leave the few starts that are worth running to their end."""
    n_starts = len(race.standing)
    if recipe.n_states < 4:
        rounds = _ROUNDS_ON_MANY_VALUES if n_values > _MANY_VALUES else _ROUNDS
        _run(race, rounds, n_starts, max_steps)
    elif recipe.n_starts is not None:
        _run(race, _ROUNDS_FROM_FOUR_STATES, n_starts, max_steps)
    else:
        _run_behind_scouts(race, max_steps)


def _run(race: Race, rounds: Sequence[tuple[int, float]], n_starts: int, max_steps: int) -> None:
    for steps, share in rounds:
        race.run_to(min(steps, max_steps))
        race.keep(max(2, math.ceil(share * n_starts)))


def _run_behind_scouts(race: Race, max_steps: int) -> None:
    """A few starts go ahead to the second round, and the others run only if they disagree."""
    first, *later = _ROUNDS_FROM_FOUR_STATES
    starts, meeting = race.standing, min(later[0][0], max_steps)
    scouts = starts[::_SCOUT_EVERY]
    race.begin_heat(scouts)
    race.run_to(meeting)
    if race.level_with_leader(_AGREE_WITHIN) >= _AGREEING_SCOUTS:
        race.keep(2)
        return
    race.begin_heat(np.setdiff1d(starts, scouts))
    _run(race, [first], len(starts) - len(scouts), max_steps)
    race.run_to(meeting)
    race.recall(scouts)
    _run(race, later, len(starts), max_steps)
