"""Viterbi training: EM's expectation step with all the weight on the single best path."""

from functools import cache

import numpy as np

from regimes.arrays import Floats, Integers
from regimes.hmm.compiler.kernels import callback
from regimes.hmm.inference.recursions import CHAIN_SIGNATURE, Chain, log_lattice, trace_back


def _best_path_passes(
    start: Floats,
    transitions: Floats,
    densities: Floats,
    edges: Integers,
    weights: Floats,
    counts: Floats,
    _smooth: bool,
) -> float:
    log_transitions, path = np.log(transitions), np.empty(edges[-1], np.int64)
    log_lattice(np.log(start), log_transitions, densities, edges, True, weights)
    weight = trace_back(log_transitions, densities, edges, weights, path)
    for sequence in range(len(edges) - 1):
        for t in range(edges[sequence], edges[sequence + 1]):
            for k in range(len(start)):
                weights[k, t] = 1.0 if k == path[t] else 0.0
            if t > edges[sequence]:
                counts[path[t - 1], path[t]] += 1.0
    return weight


@cache
def hard_chain() -> Chain:
    """Stands in for `chain_of(n)`, for any number of states."""
    return callback(_best_path_passes, CHAIN_SIGNATURE, variant=0, allocates=True)
