"""Quantiles of returns over their forecast, from a market's own past and a fat-tailed prior."""

from dataclasses import dataclass

import numpy as np

from regimes.arrays import Floats, Integers
from regimes.market.risk.refits import WARM_UP, refit_edges

_PRIOR_PERIODS = 1000
_WIDEST = 20.0  # a broken peg, at a thousand deviations, must not set the shortfall for ever


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Standardised returns in rising order, each with the first row that may know of it."""

    scores: Floats
    known_from: Integers
    rows: int

    def tail(self, chance: float, first: int = 0) -> tuple[Floats, Floats]:
        """For each row from `first` on, the score with that chance of a lower, and their mean."""
        edges = refit_edges(self.rows)
        edges = edges[edges.searchsorted(first, "right") - 1 :]
        found = np.empty((2, len(edges) - 1))
        for stretch, edge in enumerate(edges[:-1]):
            known = np.flatnonzero(self.known_from <= edge)
            # The k-th lowest of n is undercut with a chance of k / (n + 1).
            lowest = self.scores[known[: int(chance * (len(known) + 1))]]
            found[:, stretch] = lowest[-1], lowest.mean()
        cut, mean = found.repeat(np.diff(edges), axis=1)[:, first - edges[0] :]
        return cut, mean


def outcomes_of(scores: Floats, bars: int) -> Outcomes:
    """Each of `scores` is the return of the next `bars` bars over its forecast deviation."""
    rows = WARM_UP + np.flatnonzero(np.isfinite(scores[WARM_UP:]))
    # Overlapping returns repeat each other, so the prior is repeated as often.
    prior = _student_t4(_PRIOR_PERIODS * bars)
    pooled = np.append(prior, scores[rows]).clip(-_WIDEST, _WIDEST)
    known_from = np.append(np.zeros(len(prior), np.int64), rows + bars + 1)  # once it has settled
    order = pooled.argsort()
    return Outcomes(pooled[order], known_from[order], len(scores))


def _student_t4(count: int) -> Floats:
    """Evenly spaced quantiles at unit variance. Four degrees of freedom have a closed form."""
    chances = (np.arange(count) + 0.5) / count
    root = 2 * np.sqrt(chances * (1 - chances))
    return np.asarray(np.sign(chances - 0.5) * np.sqrt(2 * np.cos(np.arccos(root) / 3) / root - 2))
