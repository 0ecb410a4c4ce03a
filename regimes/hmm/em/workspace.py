"""What the compiled EM step is given: its rules and working arrays."""

from typing import NamedTuple

import numpy as np

from regimes.arrays import Floats
from regimes.hmm.em.packing import unpack
from regimes.hmm.observations import Observations


class Rules(NamedTuple):
    """What one EM run holds fixed. Features are standardised."""

    n_states: int
    diagonal: bool
    tied: bool
    tolerance: float  # the gain of one plain step below which EM has converged
    row_weight: float
    alarms: Floats  # (1, rows), or empty
    pseudo_counts: Floats  # added to the start and transition counts, in their packed order
    prior_rows: Floats  # imagined rows of each state, which have these means and covariances
    prior_means: Floats
    prior_covariances: Floats
    ridge: float  # added to the diagonal of each state's scatter matrix
    min_rows: float  # a state with fewer has collapsed
    min_variance_ratio: float  # so has one this much narrower than the average state


class Room(NamedTuple):
    """One thread's working arrays."""

    densities: Floats
    smoothed: Floats
    swept: Floats
    peaks: Floats
    masses: Floats  # by pattern, then their total
    moments: Floats  # likewise
    points: Floats  # SQUAREM's packed vectors


def room_for(data: Observations, n: int, vector: Floats) -> tuple[Room, Floats | None]:
    """Room for models like the packed `vector`, and the `spreads` that their tails need.

    Gaussian tails need none. numba compiles the step apart for None, without the work on tails.
    """
    (d, n_rows), n_patterns = data.columns.shape, len(data.patterns)
    *_, tails = unpack(vector, n, d)
    # As one block, the long arrays go back to the system.
    densities, smoothed, *spreads = np.empty((3 if tails.any() else 2, n, n_rows))
    room = Room(
        densities=densities,
        smoothed=smoothed,
        swept=np.empty((n_patterns, n, d, d)),
        peaks=np.empty((n_patterns, n)),
        masses=np.empty((n_patterns + 1, n)),
        moments=np.empty((n_patterns + 1, n, d + 1, d + 1)),
        points=np.zeros((5, len(vector))),
    )
    return room, spreads[0] if spreads else None
