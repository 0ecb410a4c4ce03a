"""Which rows of a long series to send to the browser."""

import numpy as np

from regimes.arrays import Floats, Integers
from regimes.market.fit.labelling import runs_of

MOST_POINTS = 10_000
_BUCKETS = 1500
_MOST_EPISODES = 600


def outline_rows(values: Floats) -> Integers:
    """All rows of a short series; of a long one, the ends and extremes of each stretch."""
    n = len(values)
    if n <= MOST_POINTS:
        return np.arange(n)
    size = -(-n // _BUCKETS)
    stretches = np.pad(values, (0, -n % size), "edge").reshape(-1, size)
    firsts = np.arange(0, n, size)
    extremes = (firsts + stretches.argmin(axis=1), firsts + stretches.argmax(axis=1))
    return np.unique(np.concatenate([firsts, *extremes, [n - 1]]))


def rows_to_draw(price: Floats, labels: Integers, worst: int) -> Integers:
    """The outline, the edges of the longest turbulent episodes and halts, and the latest run."""
    rows = outline_rows(price)
    if len(rows) == len(price):
        return rows
    firsts, stops = runs_of(labels)
    kept = [np.array([len(firsts) - 1])]
    for label in (worst, -1):
        runs = np.flatnonzero(labels[firsts] == label)
        kept.append(runs[np.argsort((firsts - stops)[runs], kind="stable")[:_MOST_EPISODES]])
    runs = np.concatenate(kept)
    return np.unique(np.concatenate([rows, (firsts[runs] - 1).clip(0), stops[runs] - 1]))


def prevailing_labels(labels: Integers, rows: Integers, n_states: int) -> Integers:
    """The commonest label since the drawn row before.

    Extremes are mostly turbulent, so their own labels would paint a calm history red.
    """
    since = np.append(0, rows[:-1] + 1)
    counts = [
        np.add.reduceat(labels == label, since, dtype=np.int64) for label in range(-1, n_states)
    ]
    return np.asarray(np.argmax(counts, axis=0) - 1)
