"""The default fit beside the textbook's, on the same features."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from regimes.data.history.rolling import trailing_mean
from regimes.market.fit.detection import Detection, fit_in_hindsight
from regimes.market.risk.forecast import FORECAST_BARS


@dataclass(frozen=True, eq=False)
class SideBySide:
    """Both are fitted to the whole history."""

    default: Detection
    plain: Detection

    @property
    def table(self) -> pd.DataFrame:
        """A row for each, about its filtered calls."""
        return pd.DataFrame([_figures(self.default), _figures(self.plain)], ["default", "plain"])


def side_by_side(detection: Detection) -> SideBySide:
    """Fits whichever of the two `detection` is not."""
    settings = detection.study.settings
    other = fit_in_hindsight(detection.study.prices, replace(settings, plain=not settings.plain))
    return SideBySide(other, detection) if settings.plain else SideBySide(detection, other)


def _figures(detection: Detection) -> dict[str, float]:
    study, filtered = detection.study, detection.filtered
    calls = filtered.argmax(axis=0)
    variance = trailing_mean(study.returns**2, FORECAST_BARS)[FORECAST_BARS:]
    risk, before = np.log(variance[variance > 0]), filtered[:, :-FORECAST_BARS].T[variance > 0]
    left = risk - before @ np.linalg.lstsq(before, risk)[0]
    return {
        "changes_a_year": float(np.mean(np.diff(calls) != 0) * study.spacing.bars_per_year),
        "risk_explained": float(1 - left.var() / risk.var()),
        "calls_kept": float(np.mean(calls == detection.labels)),
        "log_likelihood": detection.log_likelihood or np.nan,
    }
