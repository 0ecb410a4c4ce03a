"""A quick test of whether regimes are more than noise. The reality check is the thorough one."""

import math

import numpy as np
import pandas as pd

from regimes.arrays import Floats

_CLEAR_FROM = 2.33  # standard errors, which chance passes once in a hundred


def tells_of_next_move(filtered: Floats, returns: Floats) -> bool:
    """Whether riskier calls precede larger moves, by the rank correlation of the two."""
    known = np.isfinite(returns[1:])
    level = (np.arange(len(filtered)) @ filtered[:, :-1])[known]
    sizes = pd.Series(np.abs(returns[1:][known])).rank().to_numpy()
    if np.ptp(level) < 1e-9 or np.ptp(sizes) == 0:
        return False
    return bool(np.corrcoef(level, sizes)[0, 1] * math.sqrt(len(sizes)) > _CLEAR_FROM)
