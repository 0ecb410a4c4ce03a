"""A hidden Markov model of continuous features, with known parameters."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.random import Generator

from regimes.arrays import Floats, Integers
from regimes.hmm.contract import Filtered, Smoothed
from regimes.hmm.emissions.gaussian import Gaussian
from regimes.hmm.inference.paths import sample_path, viterbi
from regimes.hmm.inference.probabilities import (
    alarmed,
    filter_states,
    log_of,
    smooth_states,
    softmax,
)


@dataclass(frozen=True, eq=False)
class HiddenMarkov:
    """A chain of states and their emissions. `contract.Model` describes the methods."""

    start: Floats  # (states,)
    transitions: Floats  # (from, to)
    emissions: Gaussian
    row_weight: float = 1.0

    @property
    def means(self) -> Floats:
        return self.emissions.means

    def evidence(self, columns: Floats, alarms: Floats | None) -> Floats:
        """Each row's log weight for each state, (states, rows). All inference starts here."""
        densities = self.emissions.log_densities(columns)
        if self.row_weight != 1.0:
            densities *= self.row_weight
        return alarmed(densities, alarms)

    def filter(
        self, columns: Floats, edges: Integers | None = None, alarms: Floats | None = None
    ) -> Filtered:
        return filter_states(self.start, self.transitions, self.evidence(columns, alarms), edges)

    def smooth(
        self, columns: Floats, edges: Integers | None = None, alarms: Floats | None = None
    ) -> Smoothed:
        return smooth_states(self.start, self.transitions, self.evidence(columns, alarms), edges)

    def filter_next(
        self, columns: Floats, candidates: Floats, alarms: Floats | None = None
    ) -> Floats:
        densities = self.evidence(np.hstack([columns, candidates]), alarms)
        past, following = np.split(densities, [columns.shape[1]], axis=1)
        today = filter_states(self.start, self.transitions, past).filtered[:, -1]
        return softmax(log_of(today @ self.transitions)[:, None] + following)

    def log_likelihood(self, columns: Floats) -> float:
        return replace(self, row_weight=1.0).filter(columns).log_likelihood

    def best_path(
        self, columns: Floats, edges: Integers | None = None, alarms: Floats | None = None
    ) -> tuple[Integers, float]:
        densities = self.evidence(columns, alarms)
        return viterbi(log_of(self.start), log_of(self.transitions), densities, edges)

    def feature_fits(self, columns: Floats) -> Floats:
        return self.emissions.feature_fits(columns)

    def free_parameters(self, covariance: str = "full") -> int:
        n = len(self.start)
        return (n - 1) + n * (n - 1) + self.emissions.free_parameters(covariance)

    def reordered(self, order: Integers) -> Self:
        transitions = self.transitions.take(order, axis=0).take(order, axis=1)
        emissions = self.emissions.reordered(order)
        return replace(self, start=self.start[order], transitions=transitions, emissions=emissions)

    def extended(self, means: Floats, variances: Floats, weights: Floats) -> Self:
        emissions = self.emissions.extended(means, variances * self.row_weight / weights)
        return replace(self, emissions=emissions)

    def sample(self, n_rows: int, rng: Generator) -> tuple[Floats, Integers]:
        """Random rows, (rows, features), and their states."""
        path = sample_path(self.start, self.transitions, n_rows, rng)
        return self.emissions.sample(path, rng), path
