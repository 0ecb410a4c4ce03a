"""The compiled recursions. They see only start probabilities, transitions and row likelihoods."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from numba import boolean, float64, int64

from regimes.arrays import Floats, Integers
from regimes.hmm.compiler.kernels import callback, kernel, scratch
from regimes.hmm.compiler.vector_math import vector_exp

_LOG_LIKELIHOOD_FLOOR = -460.0  # 1e-200 of the row's best state: negligible, yet never zero
_RESCALE_BELOW = 1e-30
_BLOCK_ROWS = 256

Chain = Callable[[int, int, Floats, Floats, Floats, Floats, Floats, bool], float]
_MATRIX = float64[:, ::1]
CHAIN_SIGNATURE = float64(int64, int64, float64[::1], _MATRIX, _MATRIX, _MATRIX, _MATRIX, boolean)


@kernel
def exponentiate(densities: Floats) -> float:
    """Turn log densities into likelihoods relative to each row's best, in place.

    Returns the logarithm of what was divided out.
    """
    n_states, n_rows = densities.shape
    best = scratch(_BLOCK_ROWS)
    removed = 0.0
    for block in range(0, n_rows, _BLOCK_ROWS):
        first, size = np.uintp(block), np.uintp(min(_BLOCK_ROWS, n_rows - block))
        for t in range(size):
            best[t] = densities[0, first + t]
        for k in range(1, n_states):
            for t in range(size):
                value = densities[k, first + t]
                best[t] = value if value > best[t] else best[t]
        for k in range(n_states):
            for t in range(size):
                gap = densities[k, first + t] - best[t]
                gap = gap if gap > _LOG_LIKELIHOOD_FLOOR else _LOG_LIKELIHOOD_FLOOR
                densities[k, first + t] = vector_exp(gap)
        for t in range(size):
            removed += best[t]
    return removed


@cache
def chain_of(n: int) -> Chain:
    """The forward and backward passes over one sequence, for `forward_backward`.

    They are compiled for each number of states: unrolled into registers, they run twice as fast.
    """

    def passes(
        first: int,
        stop: int,
        start: Floats,
        transitions: Floats,
        likelihoods: Floats,
        weights: Floats,
        counts: Floats,
        backward: bool,
    ) -> float:
        matrix, pairs = scratch(n * n), scratch(n * n)
        message, product = scratch(n), scratch(n)
        for i in range(n):
            message[i] = start[i]
            for j in range(n):
                matrix[i * n + j] = transitions[i, j]
                pairs[i * n + j] = 0.0

        # Normalising every row would put a division on the critical path, so rescale only when the
        # mass gets small. The factor goes into the likelihoods, where the backward pass finds it.
        log_scale, mass = 0.0, 1.0
        for t in range(np.uintp(first), np.uintp(stop)):
            mass = 0.0
            for i in range(n):
                product[i] = message[i] * likelihoods[i, t]
                mass += product[i]
            if mass < _RESCALE_BELOW:
                log_scale += math.log(mass)
                for i in range(n):
                    product[i] /= mass
                    likelihoods[i, t] /= mass
                mass = 1.0
            for j in range(n):
                weights[j, t] = product[j]
                total = 0.0
                for i in range(n):
                    total += product[i] * matrix[i * n + j]
                message[j] = total

        if backward:
            for i in range(n):
                message[i] = 1.0 / mass
                product[i] = 0.0
            for step in range(stop - first):
                t = np.uintp(stop - 1 - step)  # type: ignore[assignment]
                for i in range(n):
                    forward = weights[i, t]
                    for j in range(n):
                        pairs[i * n + j] += forward * product[j]
                    weights[i, t] = forward * message[i]
                for j in range(n):
                    product[j] = message[j] * likelihoods[j, t]
                for i in range(n):
                    total = 0.0
                    for j in range(n):
                        total += matrix[i * n + j] * product[j]
                    message[i] = total
            for i in range(n):
                for j in range(n):
                    counts[i, j] += pairs[i * n + j] * matrix[i * n + j]
        return log_scale + math.log(mass)

    return callback(passes, CHAIN_SIGNATURE, variant=n)


@kernel
def forward_backward(
    chain: Chain,
    start: Floats,
    transitions: Floats,
    likelihoods: Floats,
    edges: Integers,
    weights: Floats,
    counts: Floats,
    backward: bool,
) -> float:
    """The log-likelihood. Overwrites `likelihoods` and fills `weights`.

    The forward pass leaves weights proportional to the filtered probabilities. The `backward` pass
    turns them into the smoothed ones, and adds the expected transitions to `counts`.
    """
    total = 0.0
    for sequence in range(len(edges) - 1):
        first, stop = edges[sequence], edges[sequence + 1]
        total += chain(first, stop, start, transitions, likelihoods, weights, counts, backward)
    return total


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
    leaving = scratch(n)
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
