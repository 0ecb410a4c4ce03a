"""Starting points for EM, on standardised features.

States can differ in level, in spread or in both, and no one guess finds every kind of optimum.
Each guesser returns means (starts, states, features) and their covariances.
"""

import numpy as np
from numpy.random import Generator

from regimes.arrays import Floats
from regimes.hmm.em.packing import pack
from regimes.hmm.seeding import spread_centres

Guess = tuple[Floats, Floats]
_STAY = 0.9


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
    columns: Floats, n_states: int, count: int, covariance: str, tail: float, rng: Generator
) -> Floats:
    """`count` packed parameter vectors for (features, rows) values with zero in their gaps."""
    d = len(columns)
    pooled = np.einsum("it,jt->ij", columns, columns) / columns.shape[1] + 1e-6 * np.eye(d)
    guessers = (_by_spread, _by_cluster, _by_period, _by_direction)
    shares = map(len, np.array_split(np.arange(count), len(guessers)))
    guesses = [
        guesser(columns.T, pooled, (share, n_states), rng)
        for guesser, share in zip(guessers, shares, strict=True)
        if share > 0
    ]
    means, covariances = (np.concatenate(parts) for parts in zip(*guesses, strict=True))
    if covariance == "diag":
        covariances *= np.eye(d)
    elif covariance == "tied":
        covariances[:] = covariances.mean(axis=1, keepdims=True)
    even = np.full((count, n_states), 1.0 / n_states)
    transitions = _STAY * np.eye(n_states) + (1.0 - _STAY) * even[:, :, None]
    return pack(even, transitions, means, covariances, np.full_like(even, tail))
