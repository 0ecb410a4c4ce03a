"""Outside series join a fitted model as further evidence, each at a weight of its own.

A fit has one weight for all its features. At that weight, a slow level would repeat its evidence
hundreds of times, and the states would follow its eras instead of risk.
"""

from dataclasses import replace
from typing import cast

import numpy as np

from regimes.arrays import Floats
from regimes.hmm.contract import Extensible, Model
from regimes.market.features.outside import Outside
from regimes.market.fit.rows import Rows

_LEAST_SHARE = 1e-6
_SHARES_ALONE = (0.1, 0.9)  # any lower, and the calls would come months late
_LEAST_SPREAD = 0.01  # of a series' variance, so that a 0/1 flag leaves room for doubt
_QUICK_FROM, _TELLING_FROM = 0.3, 0.01  # shares of a series' variance: fresh, and between states


class OutsideEvidence:
    """Of (series, rows) values with gaps. Each series has at least one."""

    def __init__(self, columns: Floats) -> None:
        seen = np.isfinite(columns)
        self._seen, self._offsets = seen.astype(np.float64), np.where(seen, columns, 0.0)
        counts = self._seen.sum(axis=1)
        self._centres = self._offsets.sum(axis=1) / counts
        self._offsets -= self._centres[:, None] * self._seen
        self._variances = np.einsum("it,it->i", self._offsets, self._offsets) / counts
        pairs = seen[:, 1:] & seen[:, :-1]
        steps = np.diff(self._offsets) * pairs
        moved = np.einsum("it,it->i", steps, steps) / np.count_nonzero(pairs, axis=1).clip(1)
        correlations = (1 - moved / (2 * self._variances + 1e-300)).clip(0.0)
        #: Of each series' variance, what the row before leaves unexplained.
        self.fresh_shares = (1 - correlations**2).clip(_LEAST_SHARE)

    def sharpens(self, smoothed: Floats) -> bool:
        """Whether a series is quick and telling, so that its means are worth taking again."""
        explained = self._by_state(smoothed)[1] / (self._seen.sum(axis=1) * self._variances)
        return bool(np.any((self.fresh_shares > _QUICK_FROM) & (explained > _TELLING_FROM)))

    def joined(self, model: Model, smoothed: Floats) -> Model:
        """Each state's mean comes from `smoothed`. The spread around it is the same in all."""
        (means, between), shares = self._by_state(smoothed), self.fresh_shares
        within = self._variances - between / self._seen.sum(axis=1)
        within = np.fmax(within, _LEAST_SPREAD * self._variances)
        # The means of a slow series lie apart by chance alone, so they shrink by chance's part.
        independent = between * shares / (1 + np.sqrt(1 - shares)) ** 2
        means *= independent / (independent + (len(means) - 1) * within)
        return cast("Extensible", model).extended(self._centres + means, within, shares)

    def _by_state(self, smoothed: Floats) -> tuple[Floats, Floats]:
        """The mean offsets, (states, series), and the sum of squares that they explain."""
        counts = smoothed @ self._seen.T + 1e-9
        means = smoothed @ self._offsets.T / counts
        return means, (counts * means**2).sum(axis=0)


def measured(rows: Rows) -> Rows:
    """For a fit to outside series alone, which share one weight."""
    columns = np.where(np.isfinite(rows.columns).any(axis=1, keepdims=True), rows.columns, 0.0)
    shares = OutsideEvidence(columns).fresh_shares.clip(*_SHARES_ALONE)
    features = tuple(
        replace(cast("Outside", feature), measured_share=float(share))
        for feature, share in zip(rows.features, shares, strict=True)
    )
    return replace(rows, features=features)
