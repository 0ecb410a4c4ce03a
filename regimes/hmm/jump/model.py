"""The statistical jump model (Bemporad and others 2018; Nystrup, Lindström and Madsen 2020).

It minimises half the squared distance from each row to its state's centre, on standardised
features, plus a penalty for each switch. It has no likelihood.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from regimes.arrays import Floats, Integers
from regimes.hmm.compiler.kernels import as_floats, kernel
from regimes.hmm.contract import Filtered, Smoothed
from regimes.hmm.inference.paths import viterbi, without_plunges
from regimes.hmm.inference.probabilities import alarmed, softmax, weights_through, weights_to
from regimes.hmm.observations import sequence_edges


@kernel
def fill_closeness(columns: Floats, centres: Floats, out: Floats) -> None:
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
                out[k, t] -= 0.5 * square if square > 0.0 else 0.0  # NaN, for a gap, is not > 0


@dataclass(frozen=True, eq=False)
class Jump:
    """A fitted jump model. `contract.Model` describes the methods.

    Its probabilities are weights that fall with the extra cost of the best path to (or through)
    each state. They rank the states as the objective does, and are not frequencies. A state that
    is a whole switch behind has about 2% of the leader's weight.
    """

    means: Floats  # (states, features), in the features' own units; NaN for an unused state
    scale: Floats  # (features,)
    penalty: float
    transitions: Floats  # counted on the training path
    sharpness: float = 4.0  # the log odds against a state that is a whole switch behind

    def _weights(self, columns: Floats, alarms: Floats | None) -> tuple[Floats, Floats, Floats]:
        n = len(self.means)
        closeness = np.empty((n, columns.shape[1]))
        fill_closeness(as_floats(columns / self.scale[:, None]), self.means / self.scale, closeness)
        return np.zeros(n), switch_weights(n, self.penalty), alarmed(closeness, alarms)

    def _relative_weights(
        self, columns: Floats, alarms: Floats | None
    ) -> tuple[Floats, Floats, Floats]:
        start, moves, closeness = self._weights(columns, alarms)
        return start, moves, without_plunges(closeness)[0]

    def filter(
        self, columns: Floats, edges: Integers | None = None, alarms: Floats | None = None
    ) -> Filtered:
        edges = sequence_edges(columns.shape[1]) if edges is None else edges
        weights = weights_to(*self._relative_weights(columns, alarms), edges, best_only=True)
        return Filtered(self._shares(weights), math.nan)

    def smooth(
        self, columns: Floats, edges: Integers | None = None, alarms: Floats | None = None
    ) -> Smoothed:
        edges = sequence_edges(columns.shape[1]) if edges is None else edges
        weights = weights_through(*self._relative_weights(columns, alarms), edges, best_only=True)
        return Smoothed(self._shares(weights), math.nan)

    def filter_next(
        self, columns: Floats, candidates: Floats, alarms: Floats | None = None
    ) -> Floats:
        start, moves, closeness = self._relative_weights(np.hstack([columns, candidates]), alarms)
        past, following = np.split(closeness, [columns.shape[1]], axis=1)
        last = weights_to(start, moves, past, sequence_edges(past.shape[1]), best_only=True)[:, -1:]
        return self._shares((last + moves).max(axis=0)[:, None] + following)

    def log_likelihood(self, columns: Floats) -> float:
        return math.nan

    def _shares(self, weights: Floats) -> Floats:
        return softmax(weights / max(1.0, self.penalty / self.sharpness))

    def feature_fits(self, columns: Floats) -> Floats:
        """(states, features, rows): minus each feature's part of the cost."""
        return -0.5 * ((columns - self.means[:, :, None]) / self.scale[:, None]) ** 2

    def best_path(
        self, columns: Floats, edges: Integers | None = None, alarms: Floats | None = None
    ) -> tuple[Integers, float]:
        """The cheapest path, and minus its objective."""
        return viterbi(*self._weights(columns, alarms), edges)

    def free_parameters(self) -> int:
        """The counted transitions are used in forecasts, so they are charged for too."""
        return self.means.size + self.transitions.size

    def reordered(self, order: Integers) -> Self:
        transitions = self.transitions[np.ix_(order, order)]
        return replace(self, means=self.means[order], transitions=transitions)


def switch_weights(n_states: int, penalty: float) -> Floats:
    """The log weight of each move, for the recursions."""
    return -float(penalty) * (1.0 - np.eye(n_states))
