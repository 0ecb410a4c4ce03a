"""Filtered and smoothed state probabilities."""

import numpy as np

from regimes.arrays import Floats, Integers
from regimes.hmm.compiler.kernels import as_floats
from regimes.hmm.contract import Filtered, Smoothed
from regimes.hmm.inference.recursions import chain_of, log_lattice
from regimes.hmm.observations import sequence_edges

#: While every state stays this likely to come next, nothing lost to underflow can ever matter.
_SAFE_PROBABILITY = 1e-100


def log_of(probabilities: Floats) -> Floats:
    """Logarithms, with minus infinity for what is forbidden."""
    with np.errstate(divide="ignore"):
        return as_floats(np.log(probabilities))


def softmax(log_weights: Floats) -> Floats:
    """Probabilities over the first axis."""
    weights = np.exp(log_weights - log_weights.max(axis=0))
    return weights / weights.sum(axis=0)  # type: ignore[no-any-return]


def alarmed(densities: Floats, alarms: Floats | None) -> Floats:
    """The densities, changed in place so that every state but the last loses each row's alarm."""
    if alarms is not None:
        densities[:-1] -= alarms
    return densities


def filter_states(
    start: Floats, transitions: Floats, densities: Floats, edges: Integers | None = None
) -> Filtered:
    """State probabilities given each row and the rows before it. It may overwrite `densities`."""
    edges = sequence_edges(densities.shape[1]) if edges is None else edges
    if _scaling_is_safe(start, transitions, densities, edges):
        return Filtered(*_scaled_passes(start, transitions, densities, edges, smooth=False))
    weights = weights_to(log_of(start), log_of(transitions), densities, edges, best_only=False)
    return Filtered(softmax(weights), _log_likelihood(weights, edges))


def smooth_states(
    start: Floats, transitions: Floats, densities: Floats, edges: Integers | None = None
) -> Smoothed:
    """State probabilities given all rows, later ones included. It may overwrite `densities`."""
    edges = sequence_edges(densities.shape[1]) if edges is None else edges
    if _scaling_is_safe(start, transitions, densities, edges):
        return Smoothed(*_scaled_passes(start, transitions, densities, edges, smooth=True))
    weights = weights_through(log_of(start), log_of(transitions), densities, edges, best_only=False)
    return Smoothed(softmax(weights), _log_likelihood(weights, edges))


def weights_to(
    log_start: Floats,
    log_transitions: Floats,
    densities: Floats,
    edges: Integers,
    *,
    best_only: bool,
) -> Floats:
    """The log weight of the paths (or the best path) that end in each state at each row."""
    return _arriving(log_start, log_transitions, densities, edges, best_only) + densities


def weights_through(
    log_start: Floats,
    log_transitions: Floats,
    densities: Floats,
    edges: Integers,
    *,
    best_only: bool,
) -> Floats:
    """The log weight of the whole paths (or the best one) through each state at each row."""
    behind = _arriving(log_start, log_transitions, densities, edges, best_only)
    # Looking ahead is the same recursion with time and the transitions reversed.
    mirrored = (log_transitions.T, densities[:, ::-1], edges[-1] - edges[::-1])
    ahead = _arriving(np.zeros_like(log_start), *mirrored, best_only)[:, ::-1]
    return behind + ahead + densities


def _arriving(
    log_start: Floats, log_transitions: Floats, densities: Floats, edges: Integers, best_only: bool
) -> Floats:
    weights = np.empty(densities.shape)
    log_lattice(
        log_start, as_floats(log_transitions), as_floats(densities), edges, best_only, weights
    )
    return weights


def _log_likelihood(weights: Floats, edges: Integers) -> float:
    return float(np.logaddexp.reduce(weights[:, edges[1:] - 1], axis=0).sum())


def _scaling_is_safe(
    start: Floats, transitions: Floats, densities: Floats, edges: Integers
) -> bool:
    """Whether the fast passes will do. Those in logarithms are slower, but never underflow."""
    if min(start.min(), transitions.min()) > _SAFE_PROBABILITY:
        return True
    if not (start @ softmax(densities[:, edges[:-1]])).min() > _SAFE_PROBABILITY:
        return False
    if transitions.min() > _SAFE_PROBABILITY:
        return True
    filtered, _ = _scaled_passes(start, transitions, densities.copy(), edges, smooth=False)
    return bool((transitions.T @ filtered).min() > _SAFE_PROBABILITY)


def _scaled_passes(
    start: Floats, transitions: Floats, densities: Floats, edges: Integers, smooth: bool
) -> tuple[Floats, float]:
    start, transitions = as_floats(start), as_floats(transitions)
    densities = as_floats(densities)
    weights, counts = np.empty_like(densities), np.zeros_like(transitions)
    total = chain_of(len(start))(start, transitions, densities, edges, weights, counts, smooth)
    if not smooth:
        weights /= weights.sum(axis=0)
    return weights, total
