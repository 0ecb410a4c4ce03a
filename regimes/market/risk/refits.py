"""When what a market has taught so far is brought up to date."""

import numpy as np

from regimes.arrays import Integers

#: Until then the memories are too short to learn from.
WARM_UP = 60
_SHORTEST_STEP, _GROWTH = 20, 0.02


def refit_edges(rows: int) -> Integers:
    """The first row of each stretch, then `rows`. Cutting a history moves no earlier edge."""
    edges = [0]
    while edges[-1] < rows:
        edges.append(edges[-1] + max(_SHORTEST_STEP, int(_GROWTH * edges[-1])))
    return np.array([*edges[:-1], rows])
