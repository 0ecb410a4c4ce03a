"""Well-spread centres, from which both searches start."""

import numpy as np
from numpy.random import Generator

from regimes.arrays import Floats


def spread_centres(rows: Floats, shape: tuple[int, int], rng: Generator) -> Floats:
    """k-means++ seeds among `rows`, for several starts at once."""
    centres = np.empty((*shape, rows.shape[1]))
    columns, nearest = np.ascontiguousarray(rows.T), np.ones((shape[0], len(rows)))
    for k in range(shape[1]):
        odds = nearest.cumsum(axis=1)
        draws = rng.random((shape[0], 1)) * odds[:, -1:]
        centres[:, k] = rows[np.count_nonzero(odds < draws, axis=1)]  # a search of each row of odds
        offsets = columns - centres[:, k, :, None]
        distances = np.einsum("sit,sit->st", offsets, offsets)
        nearest = np.minimum(nearest, distances) if k > 0 else distances
    return centres
