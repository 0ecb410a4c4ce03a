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

ROUNDS = 2  # the second takes a series' means from labels that it has itself sharpened
_LEAST_SHARE = 1e-6
_SHARES_ALONE = (0.1, 0.9)
_LEAST_SPREAD = 0.01  # of a series' variance, so that a 0/1 flag leaves room for doubt


def fresh_share(values: Floats) -> float:
    """The share of the variance that the row before leaves unexplained: 1 - autocorrelation²."""
    steps = np.diff(values)
    if not np.isfinite(steps).any():
        return 1.0
    correlation = max(1 - np.nanmean(steps**2) / (2 * np.nanvar(values) + 1e-300), 0.0)
    return float(max(1 - correlation**2, _LEAST_SHARE))


def measured(rows: Rows) -> Rows:
    """For a fit to outside series alone, which share one weight."""
    shares = (np.clip(fresh_share(values), *_SHARES_ALONE) for values in rows.columns)
    features = tuple(
        replace(cast("Outside", feature), measured_share=float(share))
        for feature, share in zip(rows.features, shares, strict=True)
    )
    return replace(rows, features=features)


def joined(model: Model, outside: Floats, smoothed: Floats) -> Model:
    """`outside` is (series, rows), and `smoothed` what the model says of those rows."""
    laws = [_law(values, smoothed) for values in outside]
    means, variances, shares = (np.array(part) for part in zip(*laws, strict=True))
    return cast("Extensible", model).extended(means.T, variances, shares)


def _law(values: Floats, smoothed: Floats) -> tuple[Floats, float, float]:
    """Each state's mean, the variance around them, and the weight of a row."""
    known = np.isfinite(values)
    centre, weights = values[known].mean(), smoothed * known
    offsets, counts = np.where(known, values - centre, 0.0), weights.sum(axis=1) + 1e-9
    means, total = weights @ offsets / counts, offsets[known].var()
    within = max(total - counts @ means**2 / counts.sum(), _LEAST_SPREAD * total)
    share = fresh_share(values)
    # The means of a slow series lie apart by chance alone, so they shrink by chance's part.
    independent_rows = counts * share / (1 + np.sqrt(1 - share)) ** 2
    seen, by_chance = independent_rows @ means**2, (len(means) - 1) * within
    return centre + means * seen / (seen + by_chance), within, share
