"""How well a fitted model describes its own history."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from regimes.arrays import Floats
from regimes.covariances import correlations_of
from regimes.hmm.contract import Fit, Model
from regimes.market.features.feature import Feature
from regimes.market.fit.detection import Detection
from regimes.market.fit.labelling import runs_of
from regimes.market.fit.training import train
from regimes.market.risk.chances import chances_after

LAGS = 30
MOST_ROWS = 20_000
_QUANTILES = 400


@dataclass(frozen=True, eq=False)
class Shapes:
    """Each state's mean and covariance of the features that were fitted, from complete rows."""

    features: tuple[Feature, ...]
    columns: Floats  # (features, rows)
    means: Floats  # (states, features)
    covariances: Floats  # (states, features, features)

    @property
    def correlations(self) -> Floats:
        """(states, features, features)."""
        return correlations_of(self.covariances)


def shapes(detection: Detection) -> Shapes:
    """Rows count by their probabilities, so this suits every model family."""
    features, used = detection.study.features, detection.states.used
    columns = features.columns[used]
    complete = np.isfinite(columns).all(axis=0)
    rows, weights = columns[:, complete], detection.smoothed[:, complete] + 1e-12
    return Shapes(
        tuple(compress(features.members, used)),
        columns,
        weights @ rows.T / weights.sum(axis=1, keepdims=True),
        np.array([np.atleast_2d(np.cov(rows, aweights=share, ddof=0)) for share in weights]),
    )


@dataclass(frozen=True, eq=False)
class Residuals:
    """Each return's rank in the forecast made a bar earlier, as a standard normal value."""

    values: Floats

    @property
    def quantiles(self) -> tuple[Floats, Floats]:
        """Expected and observed quantiles, evenly spaced on the normal scale."""
        from scipy.special import ndtr, ndtri

        n = len(self.values)
        reach = -ndtri(0.5 / n)
        ranks = np.unique(ndtr(np.linspace(-reach, reach, _QUANTILES)) * n // 1).astype(np.int64)
        return ndtri((ranks + 0.5) / n), np.sort(self.values)[ranks]

    def autocorrelations(self, squared: bool) -> Floats:
        """For lags from 1 to LAGS."""
        series = self.values**2 if squared else self.values
        series = series - series.mean()
        products = [(series[lag:] * series[:-lag]).sum() for lag in range(1, LAGS + 1)]
        return np.asarray(np.array(products) / np.square(series).sum())

    @property
    def noise_band(self) -> float:
        """95% of the autocorrelations of independent values lie within this of zero."""
        return float(1.96 / np.sqrt(len(self.values)))


def residuals(detection: Detection) -> Residuals:
    """Of one-bar returns, since overlapping windows would be correlated by construction."""
    from scipy.special import ndtri

    states, study = detection.states, detection.study
    expected = chances_after(states.model.transitions, detection.filtered[:, :-1], 1)
    ranks = states.returns.chance_below(expected, study.returns[1:])
    return Residuals(ndtri(ranks[np.isfinite(ranks)].clip(1e-12, 1 - 1e-12)))


def episode_survival(detection: Detection) -> list[pd.DataFrame]:
    """For each state, the `observed` and `implied` shares of episodes that reach each `length`."""
    firsts, stops = runs_of(detection.labels)
    tables = []
    for state, stay in enumerate(np.diag(detection.states.model.transitions)):
        lengths = np.sort((stops - firsts)[detection.labels[firsts] == state])
        steps = np.unique(np.append(lengths, 1))
        observed = 1.0 - lengths.searchsorted(steps) / max(len(lengths), 1)
        tables.append(
            pd.DataFrame({"length": steps, "observed": observed, "implied": stay ** (steps - 1)})
        )
    return tables


def full_search(detection: Detection) -> Fit[Model]:
    """The same starts, each run to its end, on at most the last MOST_ROWS rows."""
    study = detection.study
    return train(study.rows[-MOST_ROWS:], study.settings, finish_all=True).states.fit
