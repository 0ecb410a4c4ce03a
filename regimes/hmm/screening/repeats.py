"""Features that only repeat others, such as a return and the same return in percent.

They say nothing more about the states. With them, the likelihood has no maximum, and a distance
counts the same evidence twice.
"""

from dataclasses import dataclass

import numpy as np

from regimes.arrays import Floats, Integers
from regimes.hmm.observations import standardise

# Shares of a feature's variance that a regression on other features leaves unexplained.
_CLOSE = 0.05  # worth a closer look
_EXACT = 1e-6  # any more, and EM can tell what is left from its own priors
_LEAST = 1e-10  # keeps a covariance matrix that includes the repeat positive definite

_TRIMMED = 0.05  # of the rows may differ, as dividends make two series of returns do
_MOST_ROWS, _GLANCE_ROWS = 2000, 100
_SPARE_ROWS = 10  # beyond one for each slope; on fewer, a regression fits by chance


@dataclass(frozen=True, eq=False)
class Repeats:
    """All the features, as `intercepts + slopes @ kept features`, give or take some noise."""

    kept: Integers
    intercepts: Floats  # (features,)
    slopes: Floats  # (features, kept)
    noise: Floats  # (features,) variances; zero for a kept feature

    @property
    def repeated(self) -> Integers:
        """The features that are not kept."""
        return np.flatnonzero(self.noise)

    def all_means(self, means: Floats) -> Floats:
        """(states, features) means, from those of the kept features."""
        return self.intercepts + means @ self.slopes.T

    def all_covariances(self, covariances: Floats) -> Floats:
        """(states, features, features) covariances, from those of the kept features."""
        return self.slopes @ covariances @ self.slopes.T + np.diag(self.noise)


def find_repeats(columns: Floats) -> Repeats:
    """Of features that repeat each other, the one with the fewest gaps is kept, or the first."""
    d = len(columns)
    slopes, intercepts, noise = np.eye(d), np.zeros(d), np.zeros(d)
    if d == 1 or _clearly_distinct(columns):
        return Repeats(np.arange(d), intercepts, slopes, noise)
    scaled, centre, scale = standardise(columns)
    kept: list[int] = []
    for feature in np.argsort(np.isnan(scaled).sum(axis=1), kind="stable"):
        # Pairs come last: they share enough rows where gaps leave too few that are complete.
        groups = [kept, *([source] for source in kept)] if len(kept) > 1 else [kept]
        for sources in groups:
            if line := _repeating_line(scaled[feature], scaled[sources]):
                slopes[feature] = 0.0
                slopes[feature, sources], intercepts[feature], noise[feature] = line
                break
        else:
            kept.append(feature)
    # Back to the features' own units. A kept feature keeps exactly a slope of 1 and no intercept.
    slopes *= scale[:, None] / scale
    intercepts = centre + scale * intercepts - slopes @ centre
    distinct = np.flatnonzero(noise == 0.0)
    return Repeats(distinct, intercepts, slopes[:, distinct], noise * scale**2)


def _complete_sample(columns: Floats) -> Floats:
    rows = np.flatnonzero(~np.isnan(columns).any(axis=0))
    return columns.take(rows[:: 1 + len(rows) // _MOST_ROWS], axis=1)


def _clearly_distinct(columns: Floats) -> bool:
    """A quick test that ordinary features pass: no mix of them is nearly constant."""
    sample = _complete_sample(columns)
    if sample.shape[1] < len(sample) + _SPARE_ROWS:
        return False
    centred = sample - sample.mean(axis=1, keepdims=True)
    sizes = np.linalg.norm(centred, axis=1, keepdims=True)
    if not sizes.all():
        return False
    centred /= sizes
    return bool(np.linalg.eigvalsh(centred @ centred.T)[0] > _CLOSE)


def _repeating_line(target: Floats, sources: Floats) -> tuple[Floats, float, float] | None:
    """Slopes, intercept and the variance left over, if the target only repeats the sources."""
    sample = _complete_sample(np.vstack([target, sources]))
    if len(sources) == 0 or sample.shape[1] < len(sample) + _SPARE_ROWS:
        return None
    values, design = sample[0], np.column_stack([*sample[1:], np.ones(sample.shape[1])])
    line = np.linalg.lstsq(design, values)[0]
    errors = values - design @ line
    if not errors.var() < _CLOSE * values.var():
        return None
    repeats = (
        errors.var() < _EXACT * values.var()
        or (len(sources) == 1 and _only_rescales(values, sample[1] * np.sign(line[0])))
        or _is_exact_on_most_rows(values, design, errors)
    )
    return (line[:-1], float(line[-1]), max(float(errors.var()), _LEAST)) if repeats else None


def _only_rescales(values: Floats, source: Floats) -> bool:
    """Whether values rise with the source, as a rounded copy or a simple and a log return do."""
    for rows in (slice(_GLANCE_ROWS), slice(None)):
        in_order = values[rows][np.lexsort((values[rows], source[rows]))]
        if (np.diff(in_order) < 0.0).any():
            return False
    # A much coarser source, such as a flag, cannot stand in for the values.
    return 2 * len(np.unique(source)) >= len(np.unique(values))


def _is_exact_on_most_rows(values: Floats, design: Floats, errors: Floats) -> bool:
    """Regress again without the worst rows, for as long as that removes most of the error."""
    count, left = round((1.0 - _TRIMMED) * len(values)), errors.var()
    while True:
        usual = np.argpartition(np.abs(errors), count - 1)[:count]
        before, left = left, errors[usual].var()
        if left < _EXACT * values[usual].var():
            return True
        if not left < 0.5 * before:
            return False
        errors = values - design @ np.linalg.lstsq(design[usual], values[usual])[0]
