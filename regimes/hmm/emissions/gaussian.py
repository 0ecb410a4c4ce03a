"""Gaussian emissions."""

from dataclasses import dataclass, fields, replace
from typing import ClassVar, Self

import numpy as np
from numpy.random import Generator

from regimes.arrays import Floats, Integers
from regimes.errors import InputError
from regimes.hmm.emissions.gaussian_kernels import densities_of
from regimes.hmm.observations import Observations, observe


@dataclass(frozen=True, eq=False)
class Gaussian:
    """A mean and a covariance matrix for each state. Other shapes of tail extend this class.

    EM describes a state's tail by one number, 1 / degrees of freedom. Here it is zero.
    """

    means: Floats  # (states, features)
    covariances: Floats  # (states, features, features)

    #: The tail with which EM starts.
    first_tail: ClassVar[float] = 0.0

    @classmethod
    def with_tails(cls, means: Floats, covariances: Floats, tails: Floats) -> Self:
        """The emissions that EM's parameters describe."""
        return cls(means, covariances)

    @property
    def tails(self) -> Floats:
        """(states,)"""
        return np.zeros(len(self.means))

    def log_densities(self, columns: Floats) -> Floats:
        """The log density of each row's observed features under each state, (states, rows)."""
        return self._densities_and_peaks(observe(columns))[0]

    def feature_fits(self, columns: Floats) -> Floats:
        """(states, features, rows) log densities of each feature alone, up to a constant."""
        variances = np.diagonal(self.covariances, axis1=1, axis2=2)[:, :, None]
        return -0.5 * ((columns - self.means[:, :, None]) ** 2 / variances + np.log(variances))

    def sample(self, path: Integers, rng: Generator) -> Floats:
        """A random row for each state of the path, (rows, features)."""
        rows = self._standard_rows(path, rng)
        for state, root in enumerate(np.linalg.cholesky(self.covariances)):
            rows[path == state] = self.means[state] + rows[path == state] @ root.T
        return rows

    def free_parameters(self, covariance: str) -> int:
        """How many numbers were fitted, for this type of covariance."""
        n, d = self.means.shape
        triangle = d * (d + 1) // 2
        return int(n * d + {"full": n * triangle, "diag": n * d, "tied": triangle}[covariance])

    def reordered(self, order: Integers) -> Self:
        """The same emissions, in which state k is what was state `order[k]`."""
        return type(self)(*(getattr(self, field.name)[order] for field in fields(self)))

    def of_features(self, features: Integers) -> Self:
        """The emissions of these features alone."""
        covariances = self.covariances.take(features, axis=1).take(features, axis=2)
        return replace(self, means=self.means.take(features, axis=1), covariances=covariances)

    def extended(self, means: Floats, variances: Floats) -> Self:
        """With further, uncorrelated features. Their variances are the same in every state."""
        old, new = self.means.shape[1], means.shape[1]
        covariances = np.zeros((len(means), old + new, old + new))
        covariances[:, :old, :old] = self.covariances
        covariances[:, old:, old:] = np.diag(variances)
        means = np.ascontiguousarray(np.hstack([self.means, means]))  # as the kernels need
        return replace(self, means=means, covariances=covariances)

    def rescaled(self, shift: Floats, scale: Floats) -> Self:
        """The same emissions for the features `shift + scale * x`."""
        covariances = self.covariances * np.outer(scale, scale)
        return replace(self, means=shift + scale * self.means, covariances=covariances)

    def _standard_rows(self, path: Integers, rng: Generator) -> Floats:
        return rng.standard_normal((len(path), self.means.shape[1]))

    def _densities_and_peaks(self, data: Observations) -> tuple[Floats, Floats]:
        (n, d), n_patterns = self.means.shape, len(data.patterns)
        swept, peaks = np.empty((n_patterns, n, d, d)), np.empty((n_patterns, n))
        densities = np.empty((n, data.columns.shape[1]))
        if not densities_of(d)(data, self.means, self.covariances, swept, peaks, densities):
            raise InputError("Each covariance matrix must be positive definite.")
        return densities, peaks
