"""A Gaussian or Student-t hidden Markov model with known parameters."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from regimes.errors import InputError
from regimes.hmm.compiled import Floats, Integers
from regimes.hmm.gaussian import condition, log_densities, quadratic_of
from regimes.hmm.inference import Beliefs, infer, log_of, sample_path, softmax, viterbi
from regimes.hmm.observations import observe
from regimes.hmm.student_t import fatten_tails


@dataclass(frozen=True, eq=False)
class HiddenMarkov:
    """Methods take (features, rows) values, in which NaN means missing.

    With `dof`, the states are Student-t and `covariances` holds their scale matrices.
    """

    start: Floats  # (states,)
    transitions: Floats  # (from, to)
    means: Floats  # (states, features)
    covariances: Floats  # (states, features, features)
    dof: Floats | None = None  # (states,)

    def log_densities(self, columns: Floats) -> Floats:
        """The log density of each row under each state, (states, rows)."""
        data = observe(columns)
        n, d = self.means.shape
        swept, peaks = np.empty((len(data.patterns), n, d, d)), np.empty((len(data.patterns), n))
        if not condition(self.covariances, data.patterns, swept, peaks):
            raise InputError("Each covariance matrix must be positive definite.")
        densities = np.empty((n, columns.shape[1]))
        log_densities(quadratic_of(d), data, self.means, swept, peaks, np.empty((d, d)), densities)
        if self.dof is not None:
            fatten_tails(data, peaks, 1.0 / self.dof, densities, np.empty_like(densities))
        return densities

    def beliefs(self, columns: Floats, edges: Integers | None = None, *, smooth: bool) -> Beliefs:
        """State probabilities given all rows if `smooth`, and otherwise given the rows so far."""
        densities = self.log_densities(columns)
        return infer(self.start, self.transitions, densities, edges, smooth=smooth)

    def next_beliefs(self, columns: Floats, candidates: Floats) -> Floats:
        """The filtered probabilities that each candidate would give, were it the next row."""
        expected = self.beliefs(columns, smooth=False).probabilities[:, -1] @ self.transitions
        return softmax(log_of(expected)[:, None] + self.log_densities(candidates))

    def feature_fits(self, columns: Floats) -> Floats:
        """(states, features, rows) log densities of each feature alone, up to a constant."""
        variances = np.diagonal(self.covariances, axis1=1, axis2=2)[:, :, None]
        return -0.5 * ((columns - self.means[:, :, None]) ** 2 / variances + np.log(variances))

    def best_path(self, columns: Floats, edges: Integers | None = None) -> tuple[Integers, float]:
        """The Viterbi path and its log probability."""
        densities = self.log_densities(columns)
        return viterbi(log_of(self.start), log_of(self.transitions), densities, edges)

    def sample(self, n_rows: int, rng: Generator) -> tuple[Floats, Integers]:
        """Random rows, (rows, features), and their states."""
        path = sample_path(self.start, self.transitions, n_rows, rng)
        rows = rng.standard_normal((n_rows, self.means.shape[1]))
        if self.dof is not None:
            rows *= np.sqrt(self.dof[path] / rng.chisquare(self.dof[path]))[:, None]
        for state, root in enumerate(np.linalg.cholesky(self.covariances)):
            rows[path == state] = self.means[state] + rows[path == state] @ root.T
        return rows, path

    def free_parameters(self, covariance: str = "full") -> int:
        """The count that AIC and BIC charge for."""
        n, d = self.means.shape
        triangle = d * (d + 1) // 2
        spread = {"full": n * triangle, "diag": n * d, "tied": triangle}[covariance]
        return int(n * n - 1 + n * d + spread + (0 if self.dof is None else n))

    def reordered(self, order: Integers) -> "HiddenMarkov":
        """The same model, in which state k is what was state `order[k]`."""
        return HiddenMarkov(
            self.start[order],
            np.ascontiguousarray(self.transitions[np.ix_(order, order)]),
            self.means[order],
            self.covariances[order],
            None if self.dof is None else self.dof[order],
        )

    def rescaled(self, shift: Floats, scale: Floats) -> "HiddenMarkov":
        """The same model for the features `shift + scale * x`."""
        covariances = self.covariances * np.outer(scale, scale)
        return replace(self, means=shift + scale * self.means, covariances=covariances)
