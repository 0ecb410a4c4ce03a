"""Fitting a jump model by coordinate descent, which has very many local optima.

Random starts descend on a coarse copy of the rows. The leaders are shaken: their centres are
nudged, or one moves to a stretch that they fit badly. The best go on with all rows.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from regimes.arrays import Floats, Integers
from regimes.errors import InputError
from regimes.hmm.compiler.kernels import as_floats, is_compiled, kernel
from regimes.hmm.contract import Fit, Recipe, Stop
from regimes.hmm.inference.paths import transition_counts
from regimes.hmm.inference.recursions import log_lattice, trace_back
from regimes.hmm.jump.model import Jump, fill_closeness, switch_weights
from regimes.hmm.observations import check_shape, sequence_edges, standardise
from regimes.hmm.seeding import spread_centres
from regimes.threads import free_cores, split_work

MAX_STEPS = 100
_SMALLEST_PENALTY = 0.1
_STARTS_A_STATE = 16
_STRETCHES = (4, 16, 64, 256)


class _Room(NamedTuple):
    """One thread's working arrays."""

    closeness: Floats
    arriving: Floats
    path: Integers
    sums: Floats  # for each state: each feature's sum, each feature's count, and the number of rows
    free_start: Floats


def _room_for(n: int, d: int, n_rows: int) -> _Room:
    closeness, arriving = np.empty((2, n, n_rows))
    path, sums = np.empty(n_rows, np.int64), np.empty((n, 2 * d + 1))
    return _Room(closeness, arriving, path, sums, np.zeros(n))


@kernel
def _descend(
    columns: Floats,
    totals: Floats,
    edges: Integers,
    moves: Floats,
    chosen: Integers,
    all_centres: Floats,
    all_sizes: Floats,
    traces: Floats,
    room: _Room,
) -> None:
    """For each chosen start, alternate the best path and the best centres until neither changes.

    `totals` holds the running sums of each feature, then the running counts of its values.
    """
    n, (d, n_rows) = len(moves), columns.shape
    closeness, arriving, path, sums, free_start = room
    for start in chosen:
        centres, sizes, trace = all_centres[start], all_sizes[start], traces[start]
        for step in range(len(trace)):
            fill_closeness(columns, centres, closeness)
            log_lattice(free_start, moves, closeness, edges, True, arriving)
            trace[step] = -trace_back(moves, closeness, edges, arriving, path)
            if step > 0 and trace[step] >= trace[step - 1] - 1e-9:
                break
            sums[:], first = 0.0, 0
            for t in range(1, n_rows + 1):
                if t == n_rows or path[t] != path[first]:
                    for i in range(2 * d):
                        sums[path[first], i] += totals[i, t] - totals[i, first]
                    sums[path[first], -1] += t - first
                    first = t
            for k in range(n):
                sizes[k] = sums[k, -1]
                for i in range(d):
                    if sums[k, d + i] > 0 and step < len(trace) - 1:
                        centres[k, i] = sums[k, i] / sums[k, d + i]


class _Descents(NamedTuple):
    """A row per start. An objective is NaN if a state has too few rows."""

    centres: Floats
    sizes: Floats
    traces: Floats
    objectives: Floats

    def leaders(self, count: int) -> Floats:
        """The centres of the best distinct optima, then of those that lack rows."""
        firsts = np.unique(self.objectives.round(6), return_index=True)[1]
        return self.centres[firsts[:count]]

    def joined(self, other: "_Descents") -> "_Descents":
        """With more starts."""
        return _Descents(*map(np.concatenate, zip(self, other, strict=True)))


class _Rows:
    """Standardised features, on which starts descend."""

    def __init__(self, columns: Floats, edges: Integers, recipe: Recipe) -> None:
        self.columns, self._edges, self._recipe = as_floats(columns), edges, recipe
        known = np.isfinite(columns)
        self._totals = _running(np.vstack([np.where(known, columns, 0.0), known]))
        self._moves = switch_weights(recipe.n_states, recipe.jump_penalty)

    def descend(self, starts: Floats) -> _Descents:
        centres, sizes = np.array(starts, order="C"), np.zeros(starts.shape[:2])
        traces = np.full((len(centres), self._recipe.max_steps or MAX_STEPS), np.nan)
        data, ways = (self.columns, self._totals, self._edges), min(free_cores(), len(centres))

        def run(chosen: Integers) -> None:
            room = _room_for(len(self._moves), *self.columns.shape)
            _descend(*data, self._moves, chosen, centres, sizes, traces, room)

        split_work(run, [np.arange(turn, len(centres), ways) for turn in range(ways)])
        enough = sizes.min(axis=1) >= self._recipe.min_rows
        return _Descents(
            centres, sizes, traces, np.where(enough, np.fmin.reduce(traces, axis=1), np.nan)
        )

    def coarse(self) -> "_Rows":
        """Means of a few rows, which is a faithful copy while regimes last much longer."""
        recipe, (d, n_rows) = self._recipe, self.columns.shape
        size = int(max(1, min(math.sqrt(recipe.jump_penalty), n_rows / 200)))
        means = np.diff(self._totals[:d, ::size], axis=1) / size
        cheaper = replace(
            recipe, jump_penalty=recipe.jump_penalty / size, min_rows=recipe.min_rows / size
        )
        return _Rows(means, sequence_edges(means.shape[1]), cheaper)

    def seeds(self, count: int, rng: Generator) -> Floats:
        """Seeds among single rows find brief extremes; among averaged rows, lasting shifts."""
        d, n_rows = self.columns.shape
        firsts = rng.integers(n_rows, size=256)
        stops = np.minimum(firsts + 4 ** rng.integers(3, size=256), n_rows)
        sample = (self._totals[:d, stops] - self._totals[:d, firsts]) / (stops - firsts)
        return spread_centres(sample.T, (count, self._recipe.n_states), rng)

    def relocated(self, centres: Floats) -> Floats:
        """Each centre in turn, moved to the stretch of each length that lies farthest from all."""
        (n, d), starts = centres.shape, []
        for length in (length for length in _STRETCHES if length < self.columns.shape[1]):
            means = np.diff(self._totals[:d, ::length], axis=1) / length
            farthest = ((means - centres[:, :, None]) ** 2).sum(axis=1).min(axis=0).argmax()
            starts.append(np.where(np.eye(n, dtype=bool)[:, :, None], means[:, farthest], centres))
        return np.concatenate(starts)


def _running(values: Floats) -> Floats:
    totals = np.zeros((len(values), values.shape[1] + 1))
    np.cumsum(values, axis=1, out=totals[:, 1:])
    return totals


def _search(rows: _Rows, recipe: Recipe, warm: Floats) -> _Descents:
    count = _STARTS_A_STATE * recipe.n_states if recipe.n_starts is None else recipe.n_starts
    if count == 0:
        return rows.descend(warm)
    rng, coarse, few = np.random.default_rng(recipe.seed), rows.coarse(), max(2, count // 8)
    rough = coarse.descend(coarse.seeds(count, rng))

    def nudged(leaders: Floats, trials: int, deviation: float) -> Floats:
        shape = (trials, *leaders.shape[1:])
        return np.resize(leaders, shape) + rng.normal(0, deviation, shape)

    shaken = [rows.relocated(rough.leaders(1)[0]), nudged(rough.leaders(2), 2 * few, 0.4)]
    rough = rough.joined(coarse.descend(np.concatenate(shaken)))
    found = rows.descend(np.concatenate([warm, rough.leaders(few + 2)]))
    for leaders, deviation in ((2, 0.2), (1, 0.1)):
        found = found.joined(rows.descend(nudged(found.leaders(leaders), few + 2, deviation)))
    return found


class JumpSearch:
    """Fits jump models."""

    def fit(
        self,
        columns: Floats,
        recipe: Recipe,
        edges: Integers | None = None,
        warm: Sequence[Jump] = (),
    ) -> Fit[Jump]:
        """The best of the random starts and the `warm` ones."""
        n, (d, n_rows), penalty = recipe.n_states, columns.shape, recipe.jump_penalty
        check_shape(n, d, n_rows)
        if not 0.0 <= penalty < math.inf:
            raise InputError("The jump penalty must be a number of zero or more.")
        scaled, centre, scale = standardise(columns)
        edges = sequence_edges(n_rows) if edges is None else edges
        given = (np.reshape([model.means for model in warm], (-1, n, d)) - centre) / scale
        while True:
            attempt = replace(recipe, jump_penalty=penalty)
            found = _search(_Rows(scaled, edges, attempt), attempt, given)
            if not np.isnan(found.objectives).all():
                break
            if penalty < _SMALLEST_PENALTY:
                raise InputError(f"The data cannot fill {n} states. Use fewer states or more rows.")
            penalty /= 2

        best = int(np.nanargmin(found.objectives))
        used = found.sizes[best, :, None] > 0
        means = np.where(used, centre + scale * found.centres[best], np.nan)
        model = Jump(means, scale, penalty, transitions=np.eye(n))
        counts = transition_counts(model.best_path(columns, edges)[0], n, edges) + 0.2 / n**2
        trace = found.traces[best][np.isfinite(found.traces[best])]
        lowered = f"The jump penalty was lowered to {penalty:g} to use every state."
        return Fit(
            replace(model, transitions=counts / counts.sum(axis=1, keepdims=True)),
            Stop.CONVERGED if len(trace) < found.traces.shape[1] else Stop.STEP_LIMIT,
            trace,
            found.objectives,
            remedies=(lowered,) if penalty < recipe.jump_penalty else (),
        )

    def is_compiled(self) -> bool:
        """Whether this process has compiled the descent, or loaded it from disk."""
        return is_compiled(_descend)
