"""Compiled Gaussian densities and weighted moments, for rows with missing features."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from numba import float64, int64, void

from regimes.arrays import Flags, Floats
from regimes.hmm.compiler.kernels import callback, kernel, part, scratch
from regimes.hmm.observations import Observations

_LOG_2PI = math.log(2.0 * math.pi)

Quadratic = Callable[[int, int, Floats, Floats, Floats, float, Floats], None]
_VECTOR, _MATRIX = float64[::1], float64[:, ::1]
_QUADRATIC = void(int64, int64, _MATRIX, _VECTOR, _MATRIX, float64, _VECTOR)


@kernel
def condition(covariances: Floats, patterns: Flags, swept: Floats, peaks: Floats) -> bool:
    """Sweep each covariance on each pattern's observed features; false if one is not definite.

    In `swept[pattern, state]`, the observed block is minus its inverse, the missing block is the
    conditional covariance, and the rest regresses the missing features on the observed ones.
    `peaks[pattern, state]` is the log density at the mean.
    """
    n_states, d = covariances.shape[0], covariances.shape[1]
    for p in range(len(patterns)):
        for k in range(n_states):
            for i in range(d):
                for j in range(d):
                    swept[p, k, i, j] = covariances[k, i, j]
            peaks[p, k] = 0.0
            for axis in range(d):
                if not patterns[p, axis]:
                    continue
                pivot = swept[p, k, axis, axis]
                if not pivot > 0.0:
                    return False
                peaks[p, k] -= 0.5 * (_LOG_2PI + math.log(pivot))
                for i in range(d):
                    if i != axis:
                        slope = swept[p, k, i, axis] / pivot
                        for j in range(d):
                            if j != axis:
                                swept[p, k, i, j] -= slope * swept[p, k, axis, j]
                        swept[p, k, i, axis] = slope
                for j in range(d):
                    swept[p, k, axis, j] = swept[p, k, j, axis]
                swept[p, k, axis, axis] = -1.0 / pivot
    return True


@cache
def quadratic_of(d: int) -> Quadratic:
    """Fill a run of `out` with `peak` plus a quadratic form, whose lower triangle is given.

    It is compiled for each number of features: one unrolled pass is three times as fast.
    """

    def quadratic(
        first: int, stop: int, x: Floats, mean: Floats, form: Floats, peak: float, out: Floats
    ) -> None:
        centre, offset, terms = scratch(d), scratch(d), scratch(d * d)
        for i in range(d):
            centre[i] = mean[i]
            for j in range(d):
                terms[i * d + j] = form[i, j]
        for t in range(np.uintp(first), np.uintp(stop)):
            for i in range(d):
                offset[i] = x[i, t] - centre[i]
            total = peak
            for i in range(d):
                slope = 0.0
                for j in range(d):  # a constant range unrolls, where range(i + 1) would not
                    if j <= i:
                        slope += terms[i * d + j] * offset[j]
                total += slope * offset[i]
            out[t] = total

    return callback(quadratic, _QUADRATIC, variant=d)


@kernel
def fill_log_densities(
    quadratic: Quadratic,
    data: Observations,
    means: Floats,
    swept: Floats,
    peaks: Floats,
    form: Floats,
    out: Floats,
) -> None:
    """Fill `out` (states, rows) with the log density of each row's observed features.

    `form` is working space, (features, features).
    """
    n_states, d = means.shape
    for run in range(len(data.run_patterns)):
        p, first, stop = data.run_patterns[run], data.run_edges[run], data.run_edges[run + 1]
        for k in range(n_states):
            for i in range(d):
                for j in range(d):
                    observed = data.patterns[p, i] and data.patterns[p, j]
                    form[i, j] = swept[p, k, i, j] if observed else 0.0
                form[i, i] *= 0.5  # the triangle holds each cross term once, and so is half already
            quadratic(first, stop, data.columns, means[k], form, peaks[p, k], out[k])


@part
def add_moments(data: Observations, means: Floats, weights: Floats, moments: Floats) -> None:
    """Add the weighted products of (x - mean, 1) to the lower triangle of `moments[pattern, k]`."""
    x = data.columns
    n_states, d = means.shape
    for run in range(len(data.run_patterns)):
        p = data.run_patterns[run]
        first, stop = np.uintp(data.run_edges[run]), np.uintp(data.run_edges[run + 1])
        for k in range(n_states):
            mass = 0.0
            for t in range(first, stop):
                mass += weights[k, t]
            moments[p, k, d, d] += mass
            for i in range(d):
                # Four sums at a time fit the vector registers. Repeats past feature i are dropped.
                for j in range(0, i + 1, 4):
                    a, b, c, e = j, min(j + 1, i), min(j + 2, i), min(j + 3, i)
                    mean = means[k, i]
                    total = sa = sb = sc = se = 0.0
                    for t in range(first, stop):
                        weighted = weights[k, t] * (x[i, t] - mean)
                        total += weighted
                        sa += weighted * x[a, t]
                        sb += weighted * x[b, t]
                        sc += weighted * x[c, t]
                        se += weighted * x[e, t]
                    sums = (sa, sb, sc, se)
                    for other in range(j, e + 1):
                        moments[p, k, i, other] += sums[other - j] - total * means[k, other]
                    if j == 0:
                        moments[p, k, d, i] += total


@part
def fill_moments(
    patterns: Flags, swept: Floats, moments: Floats, masses: Floats, complete: Floats
) -> None:
    """Add the moments that complete rows would be expected to give to `complete[k]`.

    `masses[pattern, k]` counts the rows. It differs from the weight in `moments` only where
    outliers are weighted down.
    """
    n_states, d = swept.shape[1], swept.shape[2]
    for p in range(len(patterns)):
        for k in range(n_states):
            for i in range(d + 1):
                lacks_i = i < d and not patterns[p, i]
                for j in range(i + 1):
                    lacks_j = j < d and not patterns[p, j]
                    total = masses[p, k] * swept[p, k, i, j] if lacks_i and lacks_j else 0.0
                    # A missing feature is a regression on the observed ones.
                    for a in range(0 if lacks_i else i, d if lacks_i else i + 1):
                        for b in range(0 if lacks_j else j, d if lacks_j else j + 1):
                            term = moments[p, k, max(a, b), min(a, b)]
                            if lacks_i:
                                term *= swept[p, k, i, a] if patterns[p, a] else 0.0
                            if lacks_j:
                                term *= swept[p, k, j, b] if patterns[p, b] else 0.0
                            total += term
                    complete[k, i, j] += total
