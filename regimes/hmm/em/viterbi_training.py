"""Viterbi training: EM's expectation step with all the weight on the single best path."""

from functools import cache

import numpy as np

from regimes.arrays import Floats
from regimes.hmm.compiler.kernels import callback
from regimes.hmm.inference.recursions import CHAIN_SIGNATURE, Chain, log_lattice, trace_back


def _best_path_passes(
    first: int,
    stop: int,
    start: Floats,
    transitions: Floats,
    likelihoods: Floats,
    weights: Floats,
    counts: Floats,
    _backward: bool,
) -> float:
    densities, log_transitions = np.log(likelihoods[:, first:stop]), np.log(transitions)
    edges = np.array([0, stop - first])
    arriving, path = np.empty_like(densities), np.empty(stop - first, np.int64)
    log_lattice(np.log(start), log_transitions, densities, edges, True, arriving)
    weight = trace_back(log_transitions, densities, edges, arriving, path)
    for t in range(len(path)):
        for k in range(len(start)):
            weights[k, first + t] = 1.0 if k == path[t] else 0.0
        if t > 0:
            counts[path[t - 1], path[t]] += 1.0
    return weight


@cache
def hard_chain() -> Chain:
    """Stands in for `chain_of(n)`, for any number of states."""
    return callback(_best_path_passes, CHAIN_SIGNATURE, variant=0)
