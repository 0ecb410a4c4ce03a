"""Compiled Gaussian densities and weighted moments, for rows with missing features."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from numba import boolean, float64, typeof, void

from regimes.arrays import Flags, Floats
from regimes.hmm.compiler.kernels import callback, part, scratch
from regimes.hmm.compiler.lanes import WIDTH, Lanes, lane_sum, load, repeated, store
from regimes.hmm.observations import Observations, observe

_LOG_2PI = math.log(2.0 * math.pi)
_WIDEST_TILE = 4  # a wider one has too many sums for the vector registers

Densities = Callable[[Observations, Floats, Floats, Floats, Floats, Floats], bool]
Moments = Callable[[Observations, Floats, Floats, Floats], None]
_DATA, _MATRIX, _BY_PATTERN = (
    typeof(observe(np.zeros((1, 1)))),
    float64[:, ::1],
    float64[:, :, :, ::1],
)
_DENSITIES = boolean(_DATA, _MATRIX, float64[:, :, ::1], _BY_PATTERN, _MATRIX, _MATRIX)
_MOMENTS = void(_DATA, _MATRIX, _MATRIX, _BY_PATTERN)


@part
def _condition(covariances: Floats, patterns: Flags, swept: Floats, peaks: Floats) -> bool:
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
def densities_of(d: int) -> Densities:
    """Fill `out` (states, rows) with the log density of each row's observed features.

    It fills `swept` and `peaks`, and answers, as `_condition` does. It is compiled for each number
    of features: one unrolled pass is three times as fast.
    """

    def fill_log_densities(
        data: Observations,
        means: Floats,
        covariances: Floats,
        swept: Floats,
        peaks: Floats,
        out: Floats,
    ) -> bool:
        zeros, x, patterns = repeated(0.0), data.columns, data.patterns
        centre, form, offset = scratch(d, 0.0), scratch(d * d, 0.0), scratch(d, zeros)
        if not _condition(covariances, patterns, swept, peaks):
            return False
        for run in range(len(data.run_patterns)):
            p, first, stop = data.run_patterns[run], data.run_edges[run], data.run_edges[run + 1]
            for k in range(len(means)):
                _fill_form(swept[p, k], patterns[p], form)
                peak = repeated(peaks[p, k])
                for i in range(d):
                    centre[i] = means[k, i]
                for t in range(first, stop, WIDTH):
                    for i in range(d):
                        offset[i] = load(x, i, t, stop) - centre[i]
                    total = peak
                    for i in range(d):
                        slope = zeros
                        for j in range(d):  # a constant range unrolls, where range(i + 1) would not
                            if j <= i:
                                slope += form[i * d + j] * offset[j]
                        total += slope * offset[i]
                    store(out, k, t, stop, total)
        return True

    return callback(fill_log_densities, _DENSITIES, variant=d)


@part
def _fill_form(swept: Floats, observed: Flags, form: Floats) -> None:
    """The lower triangle of the log density's quadratic form, row by row."""
    d = len(observed)
    for i in range(d):
        for j in range(i + 1):
            form[i * d + j] = swept[i, j] if observed[i] and observed[j] else 0.0
        form[i * d + i] *= 0.5  # the triangle holds each cross term once, and so is half already


def moments_of(d: int) -> Moments:
    """Add the weighted products of (x - mean, 1) to the lower triangle of `moments[pattern, k]`."""
    tiles_across = math.ceil(d / _WIDEST_TILE)
    return _moments_in_tiles(math.ceil(d / tiles_across), tiles_across == 1)


@cache
def _moments_in_tiles(side: int, alone: bool) -> Moments:
    """A tile that is `alone` lies on the diagonal, so its upper half is not needed."""

    def add_moments(data: Observations, means: Floats, weights: Floats, moments: Floats) -> None:
        zeros, x = repeated(0.0), data.columns
        sums, totals = scratch(side * side, zeros), scratch(side, zeros)
        down, across = scratch(side, zeros), scratch(side, zeros)
        tile_rows, tile_columns = scratch(side, 0), scratch(side, 0)
        n_states, d = len(means), side if alone else means.shape[1]
        for run in range(len(data.run_patterns)):
            p, first, stop = data.run_patterns[run], data.run_edges[run], data.run_edges[run + 1]
            for k in range(n_states):
                for top in range(0, d, side):
                    for left in range(0, top + 1, side):
                        mass = zeros
                        for a in range(side):
                            # A tile that overhangs repeats the last feature.
                            tile_rows[a] = top + a if top + a < d else d - 1
                            tile_columns[a] = left + a if left + a < d else d - 1
                            totals[a] = zeros
                            for b in range(side):
                                sums[a * side + b] = zeros
                        for t in range(first, stop, WIDTH):
                            weight = load(weights, k, t, stop)
                            # Loads that stand together share one test for the end of the run.
                            for a in range(side):
                                down[a] = load(x, tile_rows[a], t, stop)
                                across[a] = load(x, tile_columns[a], t, stop)
                            mass += weight
                            for a in range(side):
                                weighted = weight * (down[a] - means[k, tile_rows[a]])
                                totals[a] += weighted
                                for b in range(side):
                                    if b <= a or not alone:
                                        sums[a * side + b] += weighted * across[b]
                        _add_tile(top, left, side, sums, totals, means[k], moments[p, k])
                        if top == 0:
                            moments[p, k, d, d] += lane_sum(mass)

    return callback(add_moments, _MOMENTS, variant=f"{side}_{alone}")


@part
def _add_tile(
    top: int, left: int, side: int, sums: Lanes, totals: Lanes, means: Floats, moments: Floats
) -> None:
    d = len(means)
    for i in range(top, top + side if top + side < d else d):
        total = lane_sum(totals[i - top])
        for j in range(left, left + side if left < top else i + 1):
            moments[i, j] += lane_sum(sums[(i - top) * side + j - left]) - total * means[j]
        if left == 0:
            moments[d, i] += total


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
                            term = moments[p, k, a, b] if a > b else moments[p, k, b, a]
                            if lacks_i:
                                term *= swept[p, k, i, a] if patterns[p, a] else 0.0
                            if lacks_j:
                                term *= swept[p, k, j, b] if patterns[p, b] else 0.0
                            total += term
                    complete[k, i, j] += total
