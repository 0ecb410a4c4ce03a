"""The statistical jump model (Bemporad and others 2018; Nystrup, Lindström and Madsen 2020).

It minimises half the squared distance from each row to its state's centre, on standardised
features, plus a penalty for each switch. It has no likelihood.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regimes.errors import InputError
from regimes.hmm.compiled import Floats, Integers, as_floats, kernel
from regimes.hmm.inference import Beliefs, path_weights, softmax, transition_counts, viterbi
from regimes.hmm.observations import check_shape, sequence_edges, standardise
from regimes.hmm.outcome import Fit, Stop
from regimes.hmm.recursions import log_lattice, trace_back
from regimes.hmm.starts import spread_centres
from regimes.threads import free_cores, split_work

DEFAULT_PENALTY = 50.0
_SMALLEST_PENALTY = 0.1


@kernel
def _fill_closeness(columns: Floats, centres: Floats, out: Floats) -> None:
    """Minus half the squared distance over the observed features. A NaN centre is an unused one."""
    rows = np.uintp(columns.shape[1])
    for k in range(len(centres)):
        if math.isnan(centres[k, 0]):
            for t in range(rows):
                out[k, t] = -math.inf
            continue
        for t in range(rows):
            out[k, t] = 0.0
        for i in range(len(columns)):
            centre = centres[k, i]
            for t in range(rows):
                square = (columns[i, t] - centre) ** 2
                out[k, t] -= 0.5 * square if square > 0.0 else 0.0


@kernel
def _descend(
    columns: Floats, edges: Integers, moves: Floats, centres: Floats, path: Integers, trace: Floats
) -> int:
    """Alternate the best path and the best centres until neither changes. Returns the steps."""
    n, (d, n_rows) = len(centres), columns.shape
    closeness, arriving, free_start = np.empty((n, n_rows)), np.empty((n, n_rows)), np.zeros(n)
    for step in range(len(trace)):
        _fill_closeness(columns, centres, closeness)
        log_lattice(free_start, moves, closeness, edges, True, arriving)
        trace[step] = -trace_back(moves, closeness, edges, arriving, path)
        if step == len(trace) - 1 or (step and trace[step] >= trace[step - 1] - 1e-9):
            break
        for k in range(n):
            for i in range(d):
                total = count = 0.0
                for t in range(np.uintp(n_rows)):
                    counted = (path[t] == k) & (columns[i, t] > -math.inf)
                    total += columns[i, t] if counted else 0.0
                    count += 1.0 if counted else 0.0
                if count:
                    centres[k, i] = total / count
    return step + 1


@dataclass(frozen=True, eq=False)
class Jump:
    """A fitted jump model. Methods take (features, rows) values, in which NaN means missing."""

    means: Floats  # (states, features), in the features' own units; NaN for an unused state
    scale: Floats  # (features,)
    penalty: float
    transitions: Floats  # counted on the training path

    def _weights(self, columns: Floats) -> tuple[Floats, Floats, Floats]:
        n = len(self.means)
        closeness = np.empty((n, columns.shape[1]))
        _fill_closeness(
            as_floats(columns / self.scale[:, None]), self.means / self.scale, closeness
        )
        return np.zeros(n), _moves(n, self.penalty), closeness

    def beliefs(self, columns: Floats, edges: Integers | None = None, *, smooth: bool) -> Beliefs:
        """Weights that fall with the extra cost of the best path to (or through) each state.

        They rank the states as the objective does, and are not frequencies. A state that is
        a whole switch behind has about 2% of the leader's weight.
        """
        edges = sequence_edges(columns.shape[1]) if edges is None else edges
        weights = path_weights(*self._weights(columns), edges, smooth=smooth, best_only=True)
        return Beliefs(self._shares(weights), math.nan)

    def next_beliefs(self, columns: Floats, candidates: Floats) -> Floats:
        """The online weights that each candidate would give, were it the next row."""
        edges = sequence_edges(columns.shape[1])
        last = path_weights(*self._weights(columns), edges, smooth=False, best_only=True)[:, -1:]
        _, moves, closeness = self._weights(candidates)
        return self._shares((last + moves).max(axis=0)[:, None] + closeness)

    def _shares(self, weights: Floats) -> Floats:
        return softmax(weights / max(1.0, self.penalty / 4.0))

    def feature_fits(self, columns: Floats) -> Floats:
        """(states, features, rows): minus each feature's part of the cost."""
        return -0.5 * ((columns - self.means[:, :, None]) / self.scale[:, None]) ** 2

    def best_path(self, columns: Floats, edges: Integers | None = None) -> tuple[Integers, float]:
        """The cheapest path, and minus its objective."""
        return viterbi(*self._weights(columns), edges)

    def reordered(self, order: Integers) -> "Jump":
        """The same model, in which state k is what was state `order[k]`."""
        transitions = self.transitions[np.ix_(order, order)]
        return replace(self, means=self.means[order], transitions=transitions)


@dataclass(frozen=True)
class JumpRecipe:
    """The jump model to fit, and how hard to search for it."""

    n_states: int = 2
    penalty: float = DEFAULT_PENALTY
    n_starts: int | None = None
    max_steps: int = 100
    min_rows: float = 0.0  # the penalty is halved until some start gives every state this many
    seed: int = 0


def _moves(n_states: int, penalty: float) -> Floats:
    return -float(penalty) * (1.0 - np.eye(n_states))


def _starts(scaled: Floats, recipe: JumpRecipe) -> Floats:
    """Seeds among single rows find brief extremes; seeds among averaged rows, lasting shifts."""
    rng = np.random.default_rng(recipe.seed)
    count = 8 * recipe.n_states if recipe.n_starts is None else recipe.n_starts
    seeds = []
    for span, share in ((1, count // 2), (16, count - count // 2)):
        rows = (rng.integers(scaled.shape[1], size=(512, 1)) + np.arange(span)) % scaled.shape[1]
        sample = np.nan_to_num(scaled[:, rows]).mean(axis=2).T
        seeds.append(spread_centres(sample, (share, recipe.n_states), rng))
    return np.concatenate(seeds)


def fit_jump(
    columns: Floats, recipe: JumpRecipe, edges: Integers | None = None, warm: Sequence[Jump] = ()
) -> Fit[Jump]:
    """Fit (features, rows) values by coordinate descent. `warm` models join the starts."""
    n, n_rows = recipe.n_states, columns.shape[1]
    check_shape(n, *columns.shape)
    if not 0.0 <= recipe.penalty < math.inf:
        raise InputError("The jump penalty must be a number of zero or more.")
    scaled, centre, scale = standardise(columns)
    bounds = sequence_edges(n_rows) if edges is None else edges
    centres = np.array(
        [*((model.means - centre) / scale for model in warm), *_starts(scaled, recipe)]
    )
    moves, traces = _moves(n, recipe.penalty), np.full((len(centres), recipe.max_steps), np.nan)
    sizes = np.empty((len(centres), n))

    def run(chosen: range) -> None:
        path = np.empty(n_rows, np.int64)
        for start in chosen:
            _descend(scaled, bounds, moves, centres[start], path, traces[start])
            sizes[start] = np.bincount(path, minlength=n)

    ways = min(free_cores(), len(centres))
    split_work(run, [range(turn, len(centres), ways) for turn in range(ways)])
    objectives = np.where(sizes.min(axis=1) >= recipe.min_rows, np.nanmin(traces, axis=1), np.nan)
    if np.isnan(objectives).all():
        if recipe.penalty < _SMALLEST_PENALTY:
            raise InputError(f"The data cannot fill {n} states. Use fewer states or more rows.")
        return fit_jump(columns, replace(recipe, penalty=recipe.penalty / 2), edges, warm)

    best = int(np.nanargmin(objectives))
    means = np.where(sizes[best, :, None] > 0, centre + scale * centres[best], np.nan)
    model = Jump(means, scale, recipe.penalty, np.eye(n))
    counts = transition_counts(model.best_path(columns, bounds)[0], n, bounds) + 0.2 / n**2
    trace = traces[best][np.isfinite(traces[best])]
    stop = Stop.CONVERGED if len(trace) < recipe.max_steps else Stop.STEP_LIMIT
    model = replace(model, transitions=counts / counts.sum(axis=1, keepdims=True))
    return Fit(model, stop, trace, objectives)
