"""Each state's distribution of one-bar log returns, and mixtures of them."""

from dataclasses import dataclass

import numpy as np

from regimes.arrays import Floats, Integers

_MAX_DOF = 100.0


@dataclass(frozen=True, eq=False)
class ReturnLaws:
    """A Student-t per state, with the mean, variance and kurtosis of that state's returns.

    In the methods, `weights` is (states, rows) and mixes the states for each row.
    """

    mean: Floats
    deviation: Floats
    dof: Floats

    def reordered(self, order: Integers) -> "ReturnLaws":
        """The same laws, in which state k is what was state `order[k]`."""
        return ReturnLaws(self.mean[order], self.deviation[order], self.dof[order])

    @property
    def _scale(self) -> Floats:
        return self.deviation * np.sqrt(1.0 - 2.0 / self.dof)

    def _scores(self, returns: Floats) -> Floats:
        return (returns - self.mean[:, None]) / self._scale[:, None]

    def _standard_density(self, scores: Floats) -> Floats:
        from scipy.special import beta  # scipy is slow to import, and a plain fit needs none

        dof = self.dof[:, None]
        return np.asarray(
            (1 + scores**2 / dof) ** (-(dof + 1) / 2) / (np.sqrt(dof) * beta(dof / 2, 0.5))
        )

    def _standard_cdf(self, scores: Floats) -> Floats:
        from scipy.special import stdtr

        return np.asarray(stdtr(self.dof[:, None], scores))

    def log_density(self, weights: Floats, returns: Floats) -> Floats:
        """The log density of each row's return."""
        densities = self._standard_density(self._scores(returns)) / self._scale[:, None]
        return np.asarray(np.log((weights * densities).sum(axis=0).clip(1e-300)))

    def chance_below(self, weights: Floats, returns: Floats) -> Floats:
        """The chance of a return at or below each row's."""
        return np.asarray((weights * self._standard_cdf(self._scores(returns))).sum(axis=0))


def fit_return_laws(returns: Floats, probabilities: Floats) -> ReturnLaws:
    """Each row counts for its most probable state, as on the chart."""
    known = np.isfinite(returns)
    returns = np.where(known, returns, 0.0)
    # The faint share keeps a state defined even if it is never the most probable.
    weights = ((probabilities == probabilities.max(axis=0)) + 1e-9 * (probabilities + 1e-9)) * known
    weights /= weights.sum(axis=1, keepdims=True)
    mean = np.einsum("kt,t->k", weights, returns)
    squares = (returns - mean[:, None]) ** 2
    weights *= squares
    # A state of unchanged closes must not promise that the price cannot move.
    variance = weights.sum(axis=1).clip(1e-3 * returns.var() + 1e-20)
    excess_kurtosis = np.einsum("kt,kt->k", weights, squares) / variance**2 - 3.0
    dof = 4.0 + 6.0 / excess_kurtosis.clip(6.0 / (_MAX_DOF - 4.0))
    return ReturnLaws(mean, np.sqrt(variance), dof)
