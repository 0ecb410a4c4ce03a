"""How holdings move together over some bars, allowing for markets that close at different hours."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regimes.arrays import Flags, Floats, Integers

FEWEST_BARS = 60
_GROUPS = 20
_PIECE = 64  # rows
_T_95 = 2.093  # Student's t with one degree of freedom fewer than the groups
_SMALLEST_LEAD, _CLEAR_FROM = 0.1, 4.5  # as a correlation, and in standard errors
_CLIPPED_AT = 2.0  # mean absolute returns: a few crash days must not make a lead


def _products(left: Floats, right: Floats) -> Floats:
    """`left.T @ right`. A narrow one goes in pieces too small for BLAS to share among threads,
    which on a busy machine wait on each other far longer than they work.
    """
    if left.shape[1] > _PIECE or len(left) <= _PIECE:
        return np.asarray(left.T @ right)
    pieces = (slice(first, first + _PIECE) for first in range(0, len(left), _PIECE))
    return np.asarray(sum(left[rows].T @ right[rows] for rows in pieces))


def late_closers(returns: Floats) -> Flags:
    """Whether each row's holding closes after each column's, (holdings, holdings).

    Dates cannot tell, but returns do: part of the later close's news reaches the earlier market
    only in its next bar, and adds to their correlation.
    """
    size = np.abs(returns).mean(axis=0).clip(1e-300)
    scores = (returns / size).clip(-_CLIPPED_AT, _CLIPPED_AT)
    scores -= scores.mean(axis=0)
    scores /= np.linalg.norm(scores, axis=0).clip(1e-300)
    same, ahead = _products(scores, scores), _products(scores[:-1], scores[1:])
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
        return self._figures(self._sums(rows))

    def margins(self, rows: Integers) -> Figures:
        """Half of each figure's 95% interval; NaN with too few bars.

        A jackknife that leaves out a twentieth of the bars at a time, so that bars of one storm
        do not count as independent.
        """
        if len(rows) < FEWEST_BARS:
            return self.figures(rows[:0])
        whole = self._sums(rows)
        without = [
            vars(self._figures(whole - self._sums(group)))
            for group in np.array_split(rows, _GROUPS)
        ]
        scale = _T_95 * math.sqrt(_GROUPS - 1)
        return Figures(**{n: scale * np.std([f[n] for f in without], axis=0) for n in without[0]})

    @cached_property
    def _bars(self) -> Floats:
        """A column of ones, the returns, and the next returns of those that close early."""
        early = self.returns[:, self.late.any(axis=0)]
        following = np.vstack([early[1:], np.zeros_like(early[:1])])
        return np.column_stack([np.ones(len(early)), self.returns, following])

    def _sums(self, rows: Integers) -> Floats:
        """The products of those columns, which add up over bars."""
        bars = self._bars[rows]
        return _products(bars, bars)

    def _figures(self, sums: Floats) -> Figures:
        weights = self.weights
        with np.errstate(invalid="ignore", divide="ignore"):
            covariance = self._covariance(sums) * self.bars_per_year
            variance, with_all = np.diag(covariance), covariance @ weights
            total = weights @ with_all
            rest = total - 2 * weights * with_all + weights**2 * variance
            rest = np.where(rest > 1e-9 * total, rest, np.nan)
            with_rest = (with_all - weights * variance) / np.sqrt(variance * rest)
            return Figures(
                mean=sums[0, 1 : len(weights) + 1] / sums[0, 0] * self.bars_per_year,
                volatility=np.sqrt(variance),
                beta=with_all / total,
                risk_share=weights * with_all / total,
                correlation_with_rest=(np.where(weights < 0, -1, 1) * with_rest).clip(-1, 1),
                correlation=(covariance / np.sqrt(np.outer(variance, variance))).clip(-1, 1),
                portfolio_volatility=np.sqrt(total),
            )

    def _covariance(self, sums: Floats) -> Floats:
        """Hayashi and Yoshida's: a pair's bars are matched wherever their hours overlap."""
        count, size = sums[0, 0] if sums[0, 0] >= 3 else np.nan, len(self.weights)
        totals = sums[0, 1:]
        joint = (sums[1 : size + 1, 1:] - np.outer(totals[:size], totals) / count) / (count - 1)
        if joint.shape[1] == size:
            return np.asarray(joint)
        ahead = np.zeros((size, size))
        ahead[:, self.late.any(axis=0)] = joint[:, size:]
        ahead *= self.late
        most = np.sqrt(np.outer(np.diag(joint), np.diag(joint)))
        return np.asarray((joint[:, :size] + ahead + ahead.T).clip(-most, most))
