"""Student-t emissions: Gaussian ones in which each row's precision is a gamma variable."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.random import Generator

from regimes.arrays import Floats, Integers
from regimes.hmm.emissions.gaussian import Gaussian
from regimes.hmm.emissions.student_t_kernels import fatten_tails
from regimes.hmm.observations import observe


@dataclass(frozen=True, eq=False)
class StudentT(Gaussian):
    """`covariances` holds scale matrices: a state's covariance is larger by dof / (dof - 2)."""

    dof: Floats  # (states,) degrees of freedom

    first_tail: ClassVar[float] = 1.0 / 8.0

    @classmethod
    def with_tails(cls, means: Floats, covariances: Floats, tails: Floats) -> Self:
        return cls(means, covariances, 1.0 / tails)

    @property
    def tails(self) -> Floats:
        return 1.0 / self.dof

    def log_densities(self, columns: Floats) -> Floats:
        data = observe(columns)
        densities, peaks = self._densities_and_peaks(data)
        fatten_tails(data, peaks, self.tails, densities, np.empty_like(densities))
        return densities

    def free_parameters(self, covariance: str) -> int:
        return super().free_parameters(covariance) + len(self.dof)

    def _standard_rows(self, path: Integers, rng: Generator) -> Floats:
        rows, dof = super()._standard_rows(path, rng), self.dof[path]
        return rows * np.sqrt(dof / rng.chisquare(dof))[:, None]
