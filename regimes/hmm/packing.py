"""A model's parameters as one vector, which EM can extrapolate."""

import numpy as np
from numba.extending import register_jitable

from regimes.hmm.compiled import Floats


@register_jitable
def unpack(vector: Floats, n: int, d: int) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """Views of a packed vector: start, transitions, means, covariances and tails (1 / dof)."""
    means = n + n * n
    covariances = means + n * d
    tails = covariances + n * d * d
    return (
        vector[:n],
        vector[n:means].reshape((n, n)),
        vector[means:covariances].reshape((n, d)),
        vector[covariances:tails].reshape((n, d, d)),
        vector[tails:],
    )


def pack(
    start: Floats, transitions: Floats, means: Floats, covariances: Floats, tails: Floats
) -> Floats:
    """One vector per model. Arrays may carry a leading axis over models."""
    parts = (start, transitions, means, covariances, tails)
    return np.concatenate([part.reshape(*start.shape[:-1], -1) for part in parts], axis=-1)
