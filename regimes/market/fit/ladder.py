"""The ladder of risk: the names of its rungs, and the prior that holds a fit's states to them."""

from functools import cache

import numpy as np

from regimes.arrays import Flags, Floats
from regimes.covariances import centred, correlations_of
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
    member = _bands(returns, n_states)
    offsets, centre, missing = centred(columns)
    seen = member @ (1.0 - missing).T
    products = offsets @ offsets.T
    variance = products.diagonal() / seen.sum(axis=0)
    counts = seen + 1.0  # one row of the whole history keeps every band defined
    means = member @ offsets.T / counts * tells_risk
    squares = (member @ (offsets**2).T + variance) / counts
    deviations = np.sqrt(np.where(tells_risk, squares - means**2, variance))
    correlations = correlations_of(products + np.diag(variance))
    return Prior(
        moves=_PRIOR_ROWS * len(returns) * _moves_per_row(n_states),
        means=centre + means,
        covariances=correlations * deviations[:, :, None] * deviations[:, None, :],
    )


def _bands(returns: Floats, n_states: int) -> Floats:
    """(states, rows): 1 in the band of each row's local volatility."""
    squares, reach = np.fmax(returns**2, 0.0), len(_BELL) // 2
    mirrored = np.concatenate([squares[:reach][::-1], squares, squares[::-1][:reach]])
    local = np.correlate(mirrored, _BELL)
    borders = (_cuts(n_states)[:-1] * len(local)).astype(np.int64)
    member = local >= np.sort(local)[borders, None]
    member[:-1] &= ~member[1:]
    return member.astype(np.float64)


@cache
def _cuts(n_states: int) -> Floats:
    """Wide bands at the foot and narrow ones at the top: half, 37% and 13% for three states."""
    return np.sin(np.pi / 2 * np.arange(n_states + 1) / n_states)


@cache
def _moves_per_row(n_states: int) -> Floats:
    apart = np.abs(np.arange(n_states)[:, None] - np.arange(n_states))
    moves = np.where(apart, _CHANCE_OF_A_SKIP ** (apart - 1.0) / _BARS_BETWEEN_CROSSINGS, 0.0)
    return np.asarray(moves + np.diag(np.diff(_cuts(n_states)) - moves.sum(axis=1)))
