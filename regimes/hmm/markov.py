"""A hidden Markov model of continuous features, with known parameters."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.random import Generator

from regimes.arrays import Floats, Integers
from regimes.hmm.contract import Filtered, Smoothed
from regimes.hmm.emissions.gaussian import Gaussian
from regimes.hmm.inference.paths import sample_path, viterbi
from regimes.hmm.inference.probabilities import filter_states, log_of, smooth_states, softmax


@dataclass(frozen=True, eq=False)
class HiddenMarkov:
    """A chain of states and their emissions. `contract.Model` describes the methods."""

    start: Floats  # (states,)
    transitions: Floats  # (from, to)
    emissions: Gaussian

    @property
    def means(self) -> Floats:
        return self.emissions.means

    def log_densities(self, columns: Floats) -> Floats:
        """The evidence of each row for each state, (states, rows). All inference starts here."""
        return self.emissions.log_densities(columns)

    def filter(self, columns: Floats, edges: Integers | None = None) -> Filtered:
        return filter_states(self.start, self.transitions, self.log_densities(columns), edges)

    def smooth(self, columns: Floats, edges: Integers | None = None) -> Smoothed:
        return smooth_states(self.start, self.transitions, self.log_densities(columns), edges)

    def filter_next(self, columns: Floats, candidates: Floats) -> Floats:
        expected = self.filter(columns).filtered[:, -1] @ self.transitions
        return softmax(log_of(expected)[:, None] + self.log_densities(candidates))

    def best_path(self, columns: Floats, edges: Integers | None = None) -> tuple[Integers, float]:
        densities = self.log_densities(columns)
        return viterbi(log_of(self.start), log_of(self.transitions), densities, edges)

    def feature_fits(self, columns: Floats) -> Floats:
        return self.emissions.feature_fits(columns)

    def free_parameters(self, covariance: str = "full") -> int:
        n = len(self.start)
        return (n - 1) + n * (n - 1) + self.emissions.free_parameters(covariance)

    def reordered(self, order: Integers) -> Self:
        transitions = np.ascontiguousarray(self.transitions[np.ix_(order, order)])
        emissions = self.emissions.reordered(order)
        return replace(self, start=self.start[order], transitions=transitions, emissions=emissions)

    def sample(self, n_rows: int, rng: Generator) -> tuple[Floats, Integers]:
        """Random rows, (rows, features), and their states."""
        path = sample_path(self.start, self.transitions, n_rows, rng)
        return self.emissions.sample(path, rng), path
