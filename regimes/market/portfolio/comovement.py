"""How holdings move together over some bars, allowing for markets that close at different hours."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regimes.arrays import Flags, Floats, Integers

FEWEST_BARS = 60
_GROUPS = 20
_T_95 = 2.093  # Student's t with one degree of freedom fewer than the groups
_SMALLEST_LEAD, _CLEAR_FROM = 0.1, 4.5  # as a correlation, and in standard errors
_CLIPPED_AT = 2.0  # mean absolute returns: a few crash days must not make a lead


def late_closers(returns: Floats) -> Flags:
    """Whether each row's holding closes after each column's, (holdings, holdings).

    Dates cannot tell, but returns do: part of the later close's news reaches the earlier market
    only in its next bar, and adds to their correlation.
    """
    size = np.abs(returns).mean(axis=0).clip(1e-300)
    scores = (returns / size).clip(-_CLIPPED_AT, _CLIPPED_AT)
    scores -= scores.mean(axis=0)
    scores /= np.linalg.norm(scores, axis=0).clip(1e-300)
    same, ahead = scores.T @ scores, scores[:-1].T @ scores[1:]
    # Two holdings that share a trend lead each other alike, which says nothing of their hours.
    lead = ahead - same * np.diag(ahead)[:, None]
    gain = np.minimum(np.abs(same + lead), np.abs(same + ahead)) - np.abs(same)
    return np.asarray(gain > max(_SMALLEST_LEAD, _CLEAR_FROM / math.sqrt(len(returns))))


@dataclass(frozen=True, eq=False)
class Figures:
    """A value for each holding; `correlation`, for each pair. Rates are annual."""

    mean: Floats
    volatility: Floats
    beta: Floats  # to the portfolio
    risk_share: Floats
    correlation_with_rest: Floats  # of the position, so a short's has the other sign
    correlation: Floats
    portfolio_volatility: Floats


@dataclass(frozen=True, eq=False)
class Comovement:
    """`returns` are simple, (bars, holdings)."""

    returns: Floats
    weights: Floats
    bars_per_year: float

    @cached_property
    def late(self) -> Flags:
        """Judged on all the bars."""
        return late_closers(self.returns)

    def figures(self, rows: Integers) -> Figures:
        """Over those bars. What they cannot show is NaN."""
        weights = self.weights
        with np.errstate(invalid="ignore", divide="ignore"):
            covariance = self._covariance(rows) * self.bars_per_year
            variance, with_all = np.diag(covariance), covariance @ weights
            total = weights @ with_all
            rest = total - 2 * weights * with_all + weights**2 * variance
            rest = np.where(rest > 1e-9 * total, rest, np.nan)
            with_rest = (with_all - weights * variance) / np.sqrt(variance * rest)
            return Figures(
                mean=self.returns[rows].sum(axis=0) / len(rows) * self.bars_per_year,
                volatility=np.sqrt(variance),
                beta=with_all / total,
                risk_share=weights * with_all / total,
                correlation_with_rest=(np.where(weights < 0, -1, 1) * with_rest).clip(-1, 1),
                correlation=covariance / np.sqrt(np.outer(variance, variance)),
                portfolio_volatility=np.sqrt(total),
            )

    def margins(self, rows: Integers) -> Figures:
        """Half of each figure's 95% interval; NaN with too few bars.

        A jackknife that leaves out a twentieth of the bars at a time, so that bars of one storm
        do not count as independent.
        """
        if len(rows) < FEWEST_BARS:
            return self.figures(rows[:0])
        groups = np.array_split(np.arange(len(rows)), _GROUPS)
        without = [vars(self.figures(np.delete(rows, group))) for group in groups]
        scale = _T_95 * math.sqrt(_GROUPS - 1)
        return Figures(**{n: scale * np.std([f[n] for f in without], axis=0) for n in without[0]})

    def _covariance(self, rows: Integers) -> Floats:
        """Hayashi and Yoshida's: a pair's bars are matched wherever their hours overlap."""
        if len(rows) < 3:
            return np.full((len(self.weights),) * 2, np.nan)
        centred = self.returns[rows] - self.returns[rows].mean(axis=0)
        covariance = centred.T @ centred / (len(rows) - 1)
        if not self.late.any():
            return np.asarray(covariance)
        followed = rows + 1 < len(self.returns)
        ahead = centred[followed].T @ self.returns[rows[followed] + 1] * self.late / (len(rows) - 1)
        most = np.sqrt(np.outer(np.diag(covariance), np.diag(covariance)))
        return np.asarray((covariance + ahead + ahead.T).clip(-most, most))
