"""The ladder of risk: the names of its rungs, and the prior that holds a fit's states to them."""

import numpy as np

from regimes.arrays import Flags, Floats
from regimes.covariances import correlations_of
from regimes.hmm.contract import Prior

_RUNGS = ("Calm", "Steady", "Normal", "Unsettled", "Stressed", "Turbulent")
_RUNGS_USED = {2: (0, 5), 3: (0, 2, 5), 4: (0, 2, 3, 5), 5: (0, 1, 2, 3, 5), 6: range(6)}

_LOCAL_BARS = 10  # the deviation of the bell that averages squared returns into local variance
_BELL = np.exp(-0.5 * (np.arange(-4 * _LOCAL_BARS, 4 * _LOCAL_BARS + 1) / _LOCAL_BARS) ** 2)
_PRIOR_ROWS = 3.0  # for each real row
_BARS_BETWEEN_CROSSINGS = 500  # of each border between two rungs, each way
_CHANCE_OF_A_SKIP = 0.02


def regime_names(n_states: int) -> tuple[str, ...]:
    """Calmest first. A name means the same rank in every fit and market."""
    return tuple(_RUNGS[rung] for rung in _RUNGS_USED[n_states])


def ladder_prior(columns: Floats, returns: Floats, tells_risk: Flags, n_states: int) -> Prior:
    """Each state starts as, and is drawn toward, a band of the rows ranked by local volatility.

    Features that do not tell of risk get the same prior in every band.
    """
    n_rows, states = len(returns), np.arange(n_states)
    reach = len(_BELL) // 2
    local = np.convolve(np.pad(np.nan_to_num(returns) ** 2, reach, "symmetric"), _BELL, "valid")
    # Wide bands at the foot and narrow ones at the top: half, 37% and 13% for three states.
    cuts = np.sin(np.pi / 2 * np.arange(n_states + 1) / n_states)
    borders = (cuts[1:-1] * n_rows).astype(np.int64)
    band = np.partition(local, borders)[borders].searchsorted(local, side="right")
    member = (band[:, None] == states).astype(np.float64)

    seen = np.isfinite(columns)
    centre = np.where(seen, columns, 0.0).sum(axis=1) / seen.sum(axis=1)
    offsets = np.where(seen, columns - centre[:, None], 0.0)
    products = offsets @ offsets.T
    variance = products.diagonal() / seen.sum(axis=1)
    counts = seen @ member + 1.0  # one row of the whole history keeps every band defined
    means = np.where(tells_risk, (offsets @ member / counts).T, 0.0)
    squares = ((offsets**2 @ member + variance[:, None]) / counts).T
    deviations = np.sqrt(np.where(tells_risk, squares - means**2, variance))
    correlations = correlations_of(products + np.diag(variance))

    rows, apart = np.diff(cuts) * n_rows, np.abs(states[:, None] - states)
    moves = np.where(
        apart, n_rows / _BARS_BETWEEN_CROSSINGS * _CHANCE_OF_A_SKIP ** (apart - 1.0), 0
    )
    return Prior(
        moves=_PRIOR_ROWS * (moves + np.diag(rows - moves.sum(axis=1))),
        means=centre + means,
        covariances=correlations * deviations[:, :, None] * deviations[:, None, :],
    )
