"""Emissions that are symbols, such as characters, and training where the states are known."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regimes.arrays import Flags, Floats, Integers
from regimes.hmm.inference.paths import transition_counts, viterbi
from regimes.hmm.inference.probabilities import log_of


@dataclass(frozen=True, eq=False)
class CategoricalMarkov:
    """A probability of zero forbids a start, a move or an emission."""

    start: Floats  # (states,)
    transitions: Floats  # (from, to)
    emissions: Floats  # (states, symbols)

    @cached_property
    def _logs(self) -> tuple[Floats, Floats, Floats]:
        return log_of(self.start), log_of(self.transitions), log_of(self.emissions)

    def log_densities(self, symbols: Integers) -> Floats:
        """The log probability of each symbol under each state, (states, rows)."""
        return self._logs[2].take(symbols, axis=1)

    def best_path(self, symbols: Integers, edges: Integers | None = None) -> tuple[Integers, float]:
        """The Viterbi path and its log probability."""
        return viterbi(*self._logs[:2], self.log_densities(symbols), edges)


@dataclass(frozen=True, eq=False)
class Allowed:
    """What may happen at all, in the shapes of a model's parameters."""

    start: Flags
    transitions: Flags
    emissions: Flags


def count_model(
    symbols: Integers, path: Integers, edges: Integers, allowed: Allowed, smoothing: float
) -> CategoricalMarkov:
    """Relative frequencies, with `smoothing` added to the count of all that is allowed."""
    n_states, n_symbols = allowed.emissions.shape

    def shares(counts: Floats | Integers, possible: Flags) -> Floats:
        weights = np.where(possible, counts.reshape(possible.shape) + smoothing, 0.0)
        return np.asarray(weights / weights.sum(axis=-1, keepdims=True))

    emitted = np.bincount(path * n_symbols + symbols, minlength=n_states * n_symbols)
    return CategoricalMarkov(
        shares(np.bincount(path[edges[:-1]], minlength=n_states), allowed.start),
        shares(transition_counts(path, n_states, edges), allowed.transitions),
        shares(emitted, allowed.emissions),
    )
