"""Whole paths of states: the best one, random ones, and what paths do in the long run."""

import numpy as np
from numpy.random import Generator

from regimes.arrays import Floats, Integers
from regimes.errors import InputError
from regimes.hmm.compiler.kernels import as_floats, kernel
from regimes.hmm.inference.recursions import log_lattice, trace_back
from regimes.hmm.observations import sequence_edges

_PLUNGE = -1e6


def without_plunges(densities: Floats) -> tuple[Floats, float]:
    """Densities in which no row is hopeless for every state, and the total taken out of them.

    Once a wild value has added -1e20 to every path, rounding hides all that later rows say.
    """
    if not densities.min(initial=0.0) < _PLUNGE:
        return densities, 0.0
    best = densities.max(axis=0)
    plunges = np.where(np.isfinite(best) & (best < _PLUNGE), best, 0.0)
    return densities - plunges, float(plunges.sum())


def viterbi(
    log_start: Floats, log_transitions: Floats, densities: Floats, edges: Integers | None = None
) -> tuple[Integers, float]:
    """The best path and its log weight. Minus infinity forbids a start, a move or an emission."""
    edges = sequence_edges(densities.shape[1]) if edges is None else edges
    densities, removed = without_plunges(densities)
    log_transitions, densities = as_floats(log_transitions), as_floats(densities)
    arriving, path = np.empty_like(densities), np.empty(densities.shape[1], np.int64)
    log_lattice(as_floats(log_start), log_transitions, densities, edges, True, arriving)
    weight = trace_back(log_transitions, densities, edges, arriving, path)
    if not weight > -np.inf:
        raise InputError("No path of states can explain these rows. Check the model's parameters.")
    return path, weight + removed


@kernel
def _walk(odds: Floats, draws: Floats, path: Integers) -> None:
    """`odds` holds the running sums of each state's transitions, then of the start."""
    last = odds.shape[1] - 1
    row = last + 1  # the start probabilities
    for t in range(len(draws)):
        state = 0
        while state < last and draws[t] >= odds[row, state]:
            state += 1
        path[t] = row = state


def sample_path(start: Floats, transitions: Floats, n_rows: int, rng: Generator) -> Integers:
    """A random path of states."""
    path = np.empty(n_rows, np.int64)
    _walk(np.vstack([transitions, start]).cumsum(axis=1), rng.random(n_rows), path)
    return path


def transition_counts(path: Integers, n_states: int, edges: Integers | None = None) -> Floats:
    """How often a known path moves from each state to each, within its sequences."""
    moves = path[:-1] * n_states + path[1:]
    if edges is not None:
        moves = np.delete(moves, edges[1:-1] - 1)
    return as_floats(np.bincount(moves, minlength=n_states**2).reshape(n_states, n_states))


def stationary(transitions: Floats) -> Floats:
    """The long-run share of each state."""
    n = len(transitions)
    equations = np.vstack([transitions.T - np.eye(n), np.ones(n)])
    return as_floats(np.linalg.lstsq(equations, np.eye(n + 1)[n])[0].clip(0.0))
