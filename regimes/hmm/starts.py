"""Starting points for EM, on standardised features.

States can differ in level, in spread or in both, and no one guess finds every kind of optimum.
Each guesser returns means (starts, states, features) and their covariances.
"""

import numpy as np
from numpy.random import Generator

from regimes.hmm.compiled import Floats
from regimes.hmm.packing import pack

Guess = tuple[Floats, Floats]
_STAY = 0.9
_TAIL = 1.0 / 8.0


def _by_spread(rows: Floats, pooled: Floats, shape: tuple[int, int], rng: Generator) -> Guess:
    """States around the centre, from narrow to wide."""
    means = 0.3 * rows[rng.integers(len(rows), size=shape)]
    ladder = np.linspace(-0.5, 0.5, shape[1])[:, None]
    spread = np.exp(ladder + 0.25 * rng.standard_normal(means.shape))
    return means, pooled * spread[..., None] * spread[..., None, :]


def _by_period(rows: Floats, pooled: Floats, shape: tuple[int, int], rng: Generator) -> Guess:
    """Each state copies one stretch of the history."""
    lengths = np.minimum(16.0 * 16.0 ** rng.random((*shape, 1)), len(rows) - 1)
    firsts = rng.random((*shape, 1)) * (len(rows) - lengths)
    periods = rows[(firsts + lengths * np.arange(32) / 32).astype(np.int64)]
    means = periods.mean(axis=2)
    centred = periods - means[:, :, None]
    return means, 0.8 * centred.swapaxes(2, 3) @ centred / 32 + 0.2 * pooled


def _by_direction(rows: Floats, pooled: Floats, shape: tuple[int, int], rng: Generator) -> Guess:
    """States in a line, along a few features."""
    size = (shape[0], 1, rows.shape[1])
    loadings = rng.standard_normal(size) * np.where(rng.random(size) < 0.5, 1.0, 0.01)
    line = loadings @ pooled
    line /= np.sqrt((line * loadings).sum(axis=2, keepdims=True))
    across = pooled - 0.5 * line[..., None] * line[..., None, :]
    spread = np.exp(0.7 * rng.standard_normal((*shape, 1, 1)))
    return np.linspace(-1.0, 1.0, shape[1])[:, None] * line, spread * across


def spread_centres(rows: Floats, shape: tuple[int, int], rng: Generator) -> Floats:
    """k-means++ seeds among `rows`, for several starts at once."""
    centres = np.empty((*shape, rows.shape[1]))
    nearest = np.ones((shape[0], len(rows)))
    for k in range(shape[1]):
        odds = nearest.cumsum(axis=1)
        centres[:, k] = rows[(odds < rng.random((shape[0], 1)) * odds[:, -1:]).sum(axis=1)]
        distances = ((rows.T - centres[:, k, :, None]) ** 2).sum(axis=1)
        nearest = np.minimum(nearest, distances) if k else distances
    return centres


def _by_cluster(rows: Floats, pooled: Floats, shape: tuple[int, int], rng: Generator) -> Guess:
    """A few rounds of k-means on a sample."""
    sample = rows[rng.integers(len(rows), size=64 * shape[1])]
    means = spread_centres(sample, shape, rng)
    for _ in range(2):
        closeness = means @ sample.T - 0.5 * (means**2).sum(axis=2, keepdims=True)
        members = closeness == closeness.max(axis=1, keepdims=True)
        means = members @ sample / np.maximum(members.sum(axis=2, keepdims=True), 1)
    return means, np.broadcast_to(0.5 * pooled, (*shape, *pooled.shape))


def random_starts(
    columns: Floats, n_states: int, count: int, covariance: str, heavy_tails: bool, rng: Generator
) -> Floats:
    """`count` packed parameter vectors for (features, rows) values with zero in their gaps."""
    d = len(columns)
    pooled = np.einsum("it,jt->ij", columns, columns) / columns.shape[1] + 1e-6 * np.eye(d)
    guessers = (_by_spread, _by_cluster, _by_period, _by_direction)
    guesses = [
        guesser(columns.T, pooled, (len(range(turn, count, len(guessers))), n_states), rng)
        for turn, guesser in enumerate(guessers[:count])
    ]
    means, covariances = (np.concatenate(parts) for parts in zip(*guesses, strict=True))
    if covariance == "diag":
        covariances *= np.eye(d)
    elif covariance == "tied":
        covariances[:] = covariances.mean(axis=1, keepdims=True)
    even = np.full((count, n_states), 1.0 / n_states)
    transitions = _STAY * np.eye(n_states) + (1.0 - _STAY) * even[:, :, None]
    return pack(even, transitions, means, covariances, np.full_like(even, _TAIL * heavy_tails))
