"""A model's parameters as one vector, which EM can extrapolate."""

import numpy as np

from regimes.arrays import Floats
from regimes.hmm.compiler.views import view_at
from regimes.hmm.markov import HiddenMarkov


def unpack(vector: Floats, n: int, d: int) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """Views of a packed vector: start, transitions, means, covariances and tails (1 / dof)."""
    means = n + n * n
    covariances = means + n * d
    tails = covariances + n * d * d
    return (
        view_at(vector, 0, (n,)),
        view_at(vector, n, (n, n)),
        view_at(vector, means, (n, d)),
        view_at(vector, covariances, (n, d, d)),
        view_at(vector, tails, (n,)),
    )


def emissions_of(vectors: Floats, n: int, d: int) -> tuple[Floats, Floats]:
    """The means and covariances of many packed vectors, with a leading axis over them."""
    means, covariances = np.split(vectors[:, n + n * n : -n], [n * d], axis=1)
    return means.reshape(-1, n, d), covariances.reshape(-1, n, d, d)


def pack(
    start: Floats, transitions: Floats, means: Floats, covariances: Floats, tails: Floats
) -> Floats:
    """One vector per model. Arrays may carry a leading axis over models."""
    pieces = (start, transitions, means, covariances, tails)
    return np.concatenate([piece.reshape(*start.shape[:-1], -1) for piece in pieces], axis=-1)


def pack_model(model: HiddenMarkov, centre: Floats, scale: Floats) -> Floats:
    """The vector of a model, for the features `(x - centre) / scale`."""
    emissions = model.emissions.rescaled(-centre / scale, 1.0 / scale)
    return pack(
        model.start, model.transitions, emissions.means, emissions.covariances, emissions.tails
    )
