"""Runs of EM steps, sped up by SQUAREM (Varadhan and Roland, 2008).

After two plain steps it jumps along their curve. A jump that lowers the objective is discarded.
"""

import math

from regimes.arrays import Floats, Integers
from regimes.hmm.compiler.kernels import driver, inlined, part
from regimes.hmm.em.step import em_step, normalise_probabilities
from regimes.hmm.em.workspace import Room, Rules
from regimes.hmm.emissions.gaussian_kernels import Densities, Moments
from regimes.hmm.emissions.student_t_kernels import MAX_DOF, MIN_DOF
from regimes.hmm.inference.recursions import Chain
from regimes.hmm.observations import Observations

RUNNING, CONVERGED, COLLAPSING = 0, 1, 2
#: Rows of `Room.points`. A step from one row lands in the next.
_FIRST, _SECOND, _THIRD, _JUMP = 0, 1, 2, 3


@inlined
def _clipped(value: float, least: float, most: float) -> float:
    """numba's own `min` and `max` take several times as long to compile, and to load."""
    return most if value > most else value if value > least else least


@part
def _extrapolate(points: Floats, n: int, longest: float) -> float:
    """From three successive EM points, fill in the jump, and return its length."""
    size = points.shape[1]
    speed = bend = 1e-300
    for i in range(size):
        step = points[_SECOND, i] - points[_FIRST, i]
        turn = points[_THIRD, i] - 2.0 * points[_SECOND, i] + points[_FIRST, i]
        speed += step * step
        bend += turn * turn
    length = _clipped(math.sqrt(speed / bend), 1.0, longest)
    for i in range(size):
        step = points[_SECOND, i] - points[_FIRST, i]
        turn = points[_THIRD, i] - 2.0 * points[_SECOND, i] + points[_FIRST, i]
        value = points[_FIRST, i] + length * (2.0 * step + length * turn)
        if i < n + n * n:  # a probability, which must stay positive
            value = _clipped(value, 0.1 * points[_THIRD, i], math.inf)
        elif i >= size - n and points[_THIRD, i] > 0.0:  # a tail that is not Gaussian
            value = _clipped(value, 1.0 / MAX_DOF, 1.0 / MIN_DOF)
        points[_JUMP, i] = value
    normalise_probabilities(points[_JUMP], n)
    return length


@driver
def advance(
    fill_log_densities: Densities,
    chain: Chain,
    add_moments: Moments,
    data: Observations,
    rules: Rules,
    chosen: Integers,
    vectors: Floats,
    statuses: Integers,
    traces: Floats,
    room: Room,
    spreads: Floats | None,
) -> None:
    """Run each chosen start on, for at most as many steps as `traces` has columns.

    `vectors[start]` holds two rows: the last parameters found sound, and the next to evaluate.
    `traces[start]` receives the objective of the sound ones, step by step.
    """
    size = vectors.shape[2]
    points = room.points
    for index in chosen:
        sound, pending = vectors[index, 0], vectors[index, 1]
        phase, objective, length, longest = _FIRST, -math.inf, 1.0, 4.0
        for step in range(traces.shape[1]):
            if phase == _THIRD:
                length = _extrapolate(points, rules.n_states, longest)
                phase = _JUMP
            else:
                for i in range(size):
                    points[phase, i] = pending[i]
            here, after = points[phase], points[phase + 1]
            value = em_step(
                fill_log_densities, chain, add_moments, data, rules, here, after, room, spreads
            )
            if phase == _JUMP and not value >= objective:
                longest = _clipped(length / 2.0, 2.0, math.inf)
            elif math.isnan(value):
                statuses[index] = COLLAPSING
                break
            else:
                if phase == _SECOND and value - objective < rules.tolerance:
                    statuses[index] = CONVERGED
                elif phase == _JUMP and length == longest:
                    longest *= 4.0
                objective = value
                for i in range(size):
                    sound[i], pending[i] = here[i], after[i]
            traces[index, step] = objective
            if statuses[index] != RUNNING:
                break
            phase = _FIRST if phase == _JUMP else phase + 1
