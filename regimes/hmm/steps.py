"""Compiled EM: one step, and runs of steps sped up by SQUAREM (Varadhan and Roland, 2008).

The objective is the log-likelihood plus two faint priors, one on the probabilities and one on the
covariances. No accepted step lowers it.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from regimes.hmm.compiled import Floats, Integers, kernel, part, pasted
from regimes.hmm.gaussian import Quadratic, add_moments, condition, fill_moments, log_densities
from regimes.hmm.observations import Observations
from regimes.hmm.packing import unpack
from regimes.hmm.recursions import Chain, exponentiate, forward_backward
from regimes.hmm.student_t import MAX_DOF, MIN_DOF, fatten_tails, weigh_down

RUNNING, CONVERGED, COLLAPSING = 0, 1, 2


class Rules(NamedTuple):
    """What one EM run holds fixed. Features are standardised."""

    n_states: int
    diagonal: bool
    tied: bool
    tolerance: float  # the gain of one plain step below which EM has converged
    pseudo_count: float  # added to each start and transition count
    ridge: float  # added to the diagonal of each state's scatter matrix
    min_rows: float  # a state with fewer has collapsed
    min_variance_ratio: float  # so has one this much narrower than the average state


class Room(NamedTuple):
    """One thread's working arrays. Allocating them in the kernel would lengthen its compilation."""

    likelihoods: Floats
    beliefs: Floats
    swept: Floats
    peaks: Floats
    form: Floats
    masses: Floats  # by pattern, then their total
    moments: Floats  # likewise
    points: Floats


def room_for(
    data: Observations, n: int, vector_size: int, heavy_tails: bool
) -> tuple[Room, Floats | None]:
    """The room, and the `spreads` that heavy tails need."""
    (d, n_rows), n_patterns = data.columns.shape, len(data.patterns)
    # As one block, the long arrays go back to the system.
    likelihoods, beliefs, *spreads = np.empty((2 + heavy_tails, n, n_rows))
    room = Room(
        likelihoods=likelihoods,
        beliefs=beliefs,
        swept=np.empty((n_patterns, n, d, d)),
        peaks=np.empty((n_patterns, n)),
        form=np.empty((d, d)),
        masses=np.empty((n_patterns + 1, n)),
        moments=np.empty((n_patterns + 1, n, d + 1, d + 1)),
        points=np.zeros((5, vector_size)),
    )
    return room, spreads[0] if spreads else None


@part
def _log_prior(rules: Rules, vector: Floats, swept: Floats) -> float:
    """`swept` is for complete rows, where its diagonal is minus that of the inverse."""
    n, d = swept.shape[0], swept.shape[1]
    total = 0.0
    for i in range(n + n * n):
        total += rules.pseudo_count * math.log(vector[i])
    for k in range(n):
        for i in range(d):
            total += 0.5 * rules.ridge * swept[k, i, i]
    return total


@part
def _normalise_probabilities(vector: Floats, n: int) -> None:
    """The start probabilities and the transition rows are the first n + 1 runs of n values."""
    for row in range(0, n + n * n, n):
        total = 0.0
        for i in range(row, row + n):
            total += vector[i]
        for i in range(row, row + n):
            vector[i] /= total


@part
def _has_narrow_state(rules: Rules, swept: Floats) -> bool:
    """Compares each feature's variance given the others, so collinear features are no collapse."""
    n, d = swept.shape[0], swept.shape[1]
    for i in range(d):
        average = 0.0
        for k in range(n):
            average -= 1.0 / (swept[k, i, i] * n)
        for k in range(n):
            if -1.0 / swept[k, i, i] < rules.min_variance_ratio * average:
                return True
    return False


@part
def _update_emissions(
    rules: Rules, complete: Floats, rows: Floats, old_means: Floats, means: Floats, covars: Floats
) -> None:
    n, d = means.shape
    for i in range(d):
        for k in range(n):
            means[k, i] = old_means[k, i] + complete[k, d, i] / complete[k, d, d]
        for j in range(i + 1):
            pooled = pooled_rows = 0.0
            for k in range(n):
                scatter = (
                    complete[k, i, j] - complete[k, d, i] * complete[k, d, j] / complete[k, d, d]
                )
                if i == j:
                    scatter += rules.ridge
                elif rules.diagonal:
                    scatter = 0.0
                covars[k, i, j] = scatter / rows[k]
                pooled += scatter
                pooled_rows += rows[k]
            for k in range(n):
                if rules.tied:
                    covars[k, i, j] = pooled / pooled_rows
                covars[k, j, i] = covars[k, i, j]


@pasted
def _step(
    chain: Chain,
    quadratic: Quadratic,
    data: Observations,
    rules: Rules,
    vector: Floats,
    updated: Floats,
    room: Room,
    spreads: Floats | None,
) -> float:
    """Fill `updated`, and return the objective at `vector`: NaN if a state there has collapsed."""
    n, d, n_patterns = rules.n_states, data.columns.shape[0], data.patterns.shape[0]
    start, transitions, means, covariances, tails = unpack(vector, n, d)
    new_start, new_transitions, new_means, new_covariances, new_tails = unpack(updated, n, d)
    likelihoods, beliefs, swept, peaks, form, masses, moments, _ = room
    if not condition(covariances, data.patterns, swept, peaks):
        return math.nan
    if _has_narrow_state(rules, swept[0]):
        return math.nan

    log_densities(quadratic, data, means, swept, peaks, form, likelihoods)
    if spreads is not None:
        fatten_tails(data, peaks, tails, likelihoods, spreads)
    for i in range(len(updated)):
        updated[i] = rules.pseudo_count if i < n + n * n else 0.0
    objective = _log_prior(rules, vector, swept[0]) + exponentiate(likelihoods)
    smooth: Any = np.bool_(True)  # a literal would compile a second `forward_backward`
    objective += forward_backward(
        chain, start, transitions, likelihoods, data.edges, beliefs, new_transitions, smooth
    )
    for sequence in range(len(data.edges) - 1):
        for k in range(n):
            new_start[k] += beliefs[k, data.edges[sequence]]
    _normalise_probabilities(updated, n)

    masses[:] = moments[:] = 0.0
    if spreads is not None:
        weigh_down(data, tails, spreads, beliefs, masses, new_tails)
    add_moments(data, means, beliefs, moments)
    for k in range(n):
        for p in range(n_patterns):
            if spreads is None:
                masses[p, k] = moments[p, k, d, d]
            masses[-1, k] += masses[p, k]
        if not masses[-1, k] >= rules.min_rows:
            return math.nan
    fill_moments(data.patterns, swept, moments, masses, moments[-1])
    _update_emissions(rules, moments[-1], masses[-1], means, new_means, new_covariances)
    return objective


@part
def _extrapolate(points: Floats, n: int, longest: float) -> float:
    """From three successive EM points, put SQUAREM's jump in row 3, and return its length."""
    size = points.shape[1]
    speed = bend = 1e-300
    for i in range(size):
        step, turn = points[1, i] - points[0, i], points[2, i] - 2.0 * points[1, i] + points[0, i]
        speed += step * step
        bend += turn * turn
    length = max(1.0, min(math.sqrt(speed / bend), longest))
    for i in range(size):
        step, turn = points[1, i] - points[0, i], points[2, i] - 2.0 * points[1, i] + points[0, i]
        value = points[0, i] + length * (2.0 * step + length * turn)
        if i < n + n * n:
            value = max(value, 0.1 * points[2, i])
        elif i >= size - n and points[2, i] > 0.0:
            value = max(1.0 / MAX_DOF, min(value, 1.0 / MIN_DOF))
        points[3, i] = value
    _normalise_probabilities(points[3], n)
    return length


@kernel
def advance(
    chain: Chain,
    quadratic: Quadratic,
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
    points = room.points  # 0 -> 1 -> 2 by plain steps; 3 is the jump, and 3 -> 4
    for index in chosen:
        sound, pending = vectors[index, 0], vectors[index, 1]
        phase, objective, length, longest = 0, -math.inf, 1.0, 4.0
        for step in range(traces.shape[1]):
            if phase == 2:
                length = _extrapolate(points, rules.n_states, longest)
                phase = 3
            else:
                for i in range(size):
                    points[phase, i] = pending[i]
            here, after = points[phase], points[phase + 1]
            value = _step(chain, quadratic, data, rules, here, after, room, spreads)
            if phase == 3 and not value >= objective:
                longest = max(2.0, length / 2.0)
            elif math.isnan(value):
                statuses[index] = COLLAPSING
                break
            else:
                if phase == 1 and value - objective < rules.tolerance:
                    statuses[index] = CONVERGED
                elif phase == 3 and length == longest:
                    longest *= 4.0
                objective = value
                for i in range(size):
                    sound[i], pending[i] = here[i], after[i]
            traces[index, step] = objective
            if statuses[index] != RUNNING:
                break
            phase = 0 if phase == 3 else phase + 1


def is_compiled() -> bool:
    """Whether this process has compiled `advance`, or loaded it from disk."""
    return bool(advance.signatures)  # type: ignore[attr-defined]
