"""The circular block bootstrap, which keeps the dependence between nearby rows."""

import math

import numpy as np

from regimes.arrays import Floats

_DRAWS = 2000
_MOST_BLOCKS = 300


def resampled_sums(series: Floats, block: int) -> Floats:
    """The sum of each series, (series, rows), over the same seeded resamples: (series, draws)."""
    n_rows = series.shape[1]
    block = min(max(block, n_rows // _MOST_BLOCKS), max(n_rows // 2, 1))
    blocks = math.ceil(n_rows / block)
    firsts = np.random.default_rng(0).integers(n_rows, size=(_DRAWS, blocks))
    sums = np.empty((len(series), _DRAWS))
    for row, values in enumerate(series):
        running = np.concatenate([[0.0], values, values[:block]]).cumsum()
        sums[row] = (running[block:] - running[:-block])[firsts].sum(axis=1)
    sums *= n_rows / (blocks * block)
    return sums


def interval(draws: Floats) -> Floats:
    """The central 95% of the draws along the last axis, as (2, ...)."""
    return np.asarray(np.nanquantile(draws, [0.025, 0.975], axis=-1))
