"""Filtering, smoothing, the best path and sampling, for any emission family.

`densities` are log densities, (states, rows). Probabilities come back in the same shape.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from regimes.errors import InputError
from regimes.hmm.compiled import Floats, Integers, as_floats, kernel
from regimes.hmm.observations import sequence_edges
from regimes.hmm.recursions import chain_of, exponentiate, forward_backward, log_lattice, trace_back

#: While every state stays this likely to come next, nothing lost to underflow can ever matter.
_SAFE_PROBABILITY = 1e-100


class Beliefs(NamedTuple):
    """State probabilities, and the log-likelihood of all the rows."""

    probabilities: Floats
    log_likelihood: float


def log_of(probabilities: Floats) -> Floats:
    """Logarithms, with minus infinity for what is forbidden."""
    with np.errstate(divide="ignore"):
        return as_floats(np.log(probabilities))


def softmax(log_weights: Floats) -> Floats:
    """Probabilities over the first axis."""
    weights = np.exp(log_weights - log_weights.max(axis=0))
    return weights / weights.sum(axis=0)  # type: ignore[no-any-return]


def infer(
    start: Floats,
    transitions: Floats,
    densities: Floats,
    edges: Integers | None = None,
    *,
    smooth: bool,
) -> Beliefs:
    """State probabilities given all rows if `smooth`, and otherwise given the rows so far."""
    edges = sequence_edges(densities.shape[1]) if edges is None else edges
    start, transitions = as_floats(start), as_floats(transitions)

    def scaled(backward: bool) -> Beliefs:
        likelihoods = np.array(densities, np.float64, order="C")
        beliefs, counts = np.empty_like(likelihoods), np.zeros_like(transitions)
        total = exponentiate(likelihoods)
        total += forward_backward(
            chain_of(len(start)), start, transitions, likelihoods, edges, beliefs, counts, backward
        )
        beliefs /= beliefs.sum(axis=0)
        return Beliefs(beliefs, total)

    safe = (start @ softmax(densities[:, edges[:-1]])).min() > _SAFE_PROBABILITY
    if safe and transitions.min() > _SAFE_PROBABILITY:
        return scaled(smooth)
    if safe:
        filtered = scaled(False)
        if (transitions.T @ filtered.probabilities).min() > _SAFE_PROBABILITY:
            return scaled(True) if smooth else filtered
    weights = path_weights(
        log_of(start), log_of(transitions), densities, edges, smooth=smooth, best_only=False
    )
    total = np.logaddexp.reduce(weights[:, edges[1:] - 1], axis=0).sum()
    return Beliefs(softmax(weights), float(total))


def path_weights(
    log_start: Floats,
    log_transitions: Floats,
    densities: Floats,
    edges: Integers,
    *,
    smooth: bool,
    best_only: bool,
) -> Floats:
    """The log weight of the paths (or the best path) to each state at each row, or through it."""
    densities = as_floats(densities)
    weights = np.empty_like(densities)
    log_lattice(log_start, log_transitions, densities, edges, best_only, weights)
    if smooth:
        # Looking ahead is the same recursion with time and the transitions reversed.
        ahead = np.empty_like(densities)
        mirrored = (
            as_floats(log_transitions.T),
            as_floats(densities[:, ::-1]),
            edges[-1] - edges[::-1],
        )
        log_lattice(np.zeros_like(log_start), *mirrored, best_only, ahead)
        weights += ahead[:, ::-1]
    return weights + densities


def viterbi(
    log_start: Floats, log_transitions: Floats, densities: Floats, edges: Integers | None = None
) -> tuple[Integers, float]:
    """The best path and its log weight. Minus infinity forbids a start, a move or an emission."""
    edges = sequence_edges(densities.shape[1]) if edges is None else edges
    log_transitions, densities = as_floats(log_transitions), as_floats(densities)
    arriving, path = np.empty_like(densities), np.empty(densities.shape[1], np.int64)
    log_lattice(as_floats(log_start), log_transitions, densities, edges, True, arriving)
    weight = trace_back(log_transitions, densities, edges, arriving, path)
    if not weight > -np.inf:
        raise InputError("No path of states can explain these rows. Check the model's parameters.")
    return path, weight


@kernel
def _walk(odds: Floats, draws: Floats, path: Integers) -> None:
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
