"""The compiled recursions. They see only start probabilities, transitions and row likelihoods."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from numba import boolean, float64, int64

from regimes.arrays import Floats, Integers
from regimes.hmm.compiler.kernels import callback, kernel, part, scratch
from regimes.hmm.compiler.lanes import WIDTH, lane, lane_sum, larger, load, pair, repeated, store
from regimes.hmm.compiler.vector_math import vector_exp

_LOG_LIKELIHOOD_FLOOR = -460.0  # 1e-200 of the row's best state: negligible, yet never zero
_RESCALE_BELOW = 1e-30

Chain = Callable[[Floats, Floats, Floats, Integers, Floats, Floats, bool], float]
_MATRIX = float64[:, ::1]
CHAIN_SIGNATURE = float64(float64[::1], _MATRIX, _MATRIX, int64[::1], _MATRIX, _MATRIX, boolean)


@part
def _exponentiate(densities: Floats, copy: Floats) -> float:
    """Turn log densities into likelihoods relative to each row's best, in place and in `copy`.

    Returns the logarithm of what was divided out.
    """
    n, stop = densities.shape
    removed = repeated(0.0)
    for t in range(0, stop, WIDTH):
        best = repeated(-math.inf)
        for k in range(n):
            best = larger(load(densities, k, t, stop), best)
        removed += best
        for k in range(n):
            gap = load(densities, k, t, stop) - best
            likelihood = vector_exp(larger(gap, _LOG_LIKELIHOOD_FLOOR))
            store(densities, k, t, stop, likelihood)
            store(copy, k, t, stop, likelihood)
    return lane_sum(removed)  # type: ignore[no-any-return]


@cache
def chain_of(n: int) -> Chain:
    """The forward and backward passes, which overwrite `densities` and give the log-likelihood.

    They leave `weights` proportional to the filtered probabilities. With `smooth`, `weights` are
    the smoothed ones, and the expected transitions are added to `counts`.

    They are compiled for each number of states, so that they unroll into registers.
    """

    def passes(
        start: Floats,
        transitions: Floats,
        densities: Floats,
        edges: Integers,
        weights: Floats,
        counts: Floats,
        smooth: bool,
    ) -> float:
        none, zeros = pair(0.0, 0.0), repeated(0.0)
        moves, message, product = scratch(n * n, none), scratch(n, none), scratch(n, none)
        pairs, later, futures = scratch(n * n, zeros), scratch(n, zeros), scratch(n, zeros)
        for i in range(n):
            for j in range(n):
                moves[i * n + j] = pair(transitions[i, j], transitions[j, i])
                pairs[i * n + j] = zeros
        total = _exponentiate(densities, weights)

        for sequence in range(len(edges) - 1):
            first, last = edges[sequence], edges[sequence + 1] - 1
            # Each row waits on the one before, so the passes run at once: forward in the first
            # lane and in `weights`, backward in the second lane and in `densities`.
            for i in range(n):
                message[i] = pair(start[i], 1.0)
            mass = 1.0
            for step in range(last + 1 - first):
                ahead, behind = np.uintp(first + step), np.uintp(last - step)
                masses = none
                for i in range(n):
                    product[i] = message[i] * pair(weights[i, ahead], densities[i, behind])
                    masses += product[i]
                # Normalising every row would make each wait on a division.
                mass, mass_behind = lane(masses, 0), lane(masses, 1)
                if mass < _RESCALE_BELOW or mass_behind < _RESCALE_BELOW:
                    divisor = 1.0  # later rows must not even change how earlier ones round
                    if mass < _RESCALE_BELOW:
                        total += math.log(mass)
                        divisor, mass = mass, 1.0
                    for i in range(n):
                        product[i] /= pair(divisor, mass_behind)
                for j in range(n):
                    weights[j, ahead] = lane(product[j], 0)
                    densities[j, behind] = lane(product[j], 1)
                    this = other = none  # two short sums finish sooner than one long one
                    for i in range(n):
                        this, other = other, this + product[i] * moves[i * n + j]
                    message[j] = this + other
            total += math.log(mass)
            if not smooth:
                continue

            for i in range(n):
                weights[i, last] /= mass
            for t in range(first, last, WIDTH):
                for j in range(n):
                    later[j] = load(densities, j, t + 1, last + 1)
                evidence = zeros
                for i in range(n):
                    future = zeros
                    for j in range(n):
                        future += lane(moves[i * n + j], 0) * later[j]
                    futures[i] = future
                    evidence += load(weights, i, t, last) * future
                scale = 1.0 / larger(evidence, 1e-300)  # it is zero past the last row
                for i in range(n):
                    past = load(weights, i, t, last) * scale
                    store(weights, i, t, last, past * futures[i])
                    for j in range(n):
                        pairs[i * n + j] += past * later[j]

        for i in range(n):
            for j in range(n):
                counts[i, j] += lane_sum(pairs[i * n + j]) * transitions[i, j]
        return total

    return callback(passes, CHAIN_SIGNATURE, variant=n)


@kernel
def log_lattice(
    log_start: Floats,
    log_transitions: Floats,
    densities: Floats,
    edges: Integers,
    best_only: bool,
    arriving: Floats,
) -> None:
    """Fill `arriving` with the log weight of reaching each state, before that row is seen.

    The weight is that of the best path, or of all paths. Minus infinity survives either way.
    """
    n = len(log_start)
    leaving = scratch(n, 0.0)
    for sequence in range(len(edges) - 1):
        first = edges[sequence]
        for j in range(n):
            arriving[j, first] = log_start[j]
        for t in range(np.uintp(first + 1), np.uintp(edges[sequence + 1])):
            before = t - np.uintp(1)
            for i in range(np.uintp(n)):
                leaving[i] = arriving[i, before] + densities[i, before]
            for j in range(np.uintp(n)):
                best = -math.inf
                for i in range(np.uintp(n)):
                    weight = leaving[i] + log_transitions[i, j]
                    best = weight if weight > best else best
                if not best_only and best > -math.inf:
                    total = 0.0
                    for i in range(np.uintp(n)):
                        total += math.exp(leaving[i] + log_transitions[i, j] - best)
                    best += math.log(total)
                arriving[j, t] = best


@kernel
def trace_back(
    log_transitions: Floats, densities: Floats, edges: Integers, arriving: Floats, path: Integers
) -> float:
    """Fill `path` from a best-path lattice, and return its log weight. Ties go to the first."""
    total = 0.0
    for sequence in range(len(edges) - 1):
        last = edges[sequence + 1] - 1
        state = 0
        for t in range(last, edges[sequence] - 1, -1):
            following, best, row = np.uintp(state), -math.inf, np.uintp(t)
            for i in range(np.uintp(len(log_transitions))):
                weight = arriving[i, row] + densities[i, row]
                if t < last:
                    weight += log_transitions[i, following]
                if weight > best:
                    state, best = np.int64(i), weight  # type: ignore[assignment]
            path[row] = state
            if t == last:
                total += best
    return total
