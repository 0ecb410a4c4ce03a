"""Covariance matrices that the market and the side pages both need."""

import numpy as np

from regimes.arrays import Floats


def correlations_of(covariances: Floats) -> Floats:
    """For one matrix or a stack of them. A constant has no correlation with anything."""
    deviations = np.sqrt(np.diagonal(covariances, axis1=-2, axis2=-1).clip(1e-300))
    return np.asarray(covariances / deviations[..., :, None] / deviations[..., None, :])


def covariance_of_sums(series: Floats, block: int) -> Floats:
    """Of the sums of centred series, (series, rows), whose nearby rows depend on each other."""
    sums = np.add.reduceat(series, np.arange(0, series.shape[1], block), axis=1)
    return np.asarray(sums @ sums.T)
