"""Means and covariances that the engine, the market and the side pages share."""

import numpy as np

from regimes.arrays import Flags, Floats, Integers


def observed_rows(missing: Flags) -> Integers:
    """For each feature. NumPy counts several times as fast without an axis."""
    return np.array([len(gaps) - np.count_nonzero(gaps) for gaps in missing])


def centred(columns: Floats) -> tuple[Floats, Floats, Flags]:
    """(features, rows) distances from each mean, with zero in gaps; the means; and the gaps."""
    missing = np.isnan(columns)
    if not missing.any():
        means = columns.sum(axis=1) / columns.shape[1]
        return columns - means[:, None], means, missing
    means = np.where(missing, 0.0, columns).sum(axis=1) / observed_rows(missing).clip(1)
    return np.where(missing, 0.0, columns - means[:, None]), means, missing


def correlations_of(covariances: Floats) -> Floats:
    """For one matrix or a stack of them. A constant has no correlation with anything."""
    deviations = np.sqrt(np.diagonal(covariances, axis1=-2, axis2=-1).clip(1e-300))
    return np.asarray(covariances / deviations[..., :, None] / deviations[..., None, :])


def covariance_of_sums(series: Floats, block: int) -> Floats:
    """Of the sums of centred series, (series, rows), whose nearby rows depend on each other."""
    sums = np.add.reduceat(series, np.arange(0, series.shape[1], block), axis=1)
    return np.asarray(sums @ sums.T)
