"""How the risk forecasts made at the time compare with what came next."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regimes.arrays import Floats
from regimes.data.history.rolling import lagged, trailing_mean
from regimes.market.fit.walk_forward import WalkForward
from regimes.market.risk.ahead import TAIL_CHANCES, blend, regime_variance
from regimes.market.risk.chances import chances_after
from regimes.market.risk.forecast import FORECAST_BARS
from regimes.market.risk.recent import recent_variance


def variance_forecasts(walked: WalkForward) -> dict[str, Floats]:
    """For each labelled row, forecasts of the next 20 bars' mean squared return."""
    beliefs, recent = walked.filtered, recent_variance(walked.study)[walked.first :]
    regimes = walked.by_refit(lambda states, rows: regime_variance(states, beliefs[:, rows]))
    long_run = walked.by_refit(
        lambda states, rows: np.full(rows.stop - rows.start, states.long_run_variance)
    )
    return {
        "with_regimes": blend(recent, regimes),
        "without_regimes": blend(recent, long_run),
        "exponential": recent,
    }


def qlike(realised: Floats, forecast: Floats) -> float:
    """The mean QLIKE loss of variance forecasts: zero when exact, and harder on too low a one."""
    ratios = (realised / forecast)[realised > 0]
    return float(np.mean(ratios - np.log(ratios) - 1.0)) if len(ratios) else np.nan


@dataclass(frozen=True, eq=False)
class RiskRecord:
    """Of the scored bars."""

    volatility_losses: dict[str, float]  # mean QLIKE of each of `variance_forecasts`
    breaches: pd.DataFrame  # chance, rate, breaches, bars


def risk_record(walked: WalkForward, first: int = 0) -> RiskRecord:
    """Scored on the labelled rows from `first` on."""
    squares = trailing_mean(walked.study.returns[walked.first :] ** 2, FORECAST_BARS)
    beliefs, realised = walked.filtered, lagged(squares[::-1], FORECAST_BARS)[::-1][first:]
    losses = {
        name: qlike(realised, values[first:]) for name, values in variance_forecasts(walked).items()
    }

    following = np.append(walked.study.returns[walked.first + 1 :], np.nan)
    ranks = walked.by_refit(
        lambda states, rows: states.returns.chance_below(
            chances_after(states.model.transitions, beliefs[:, rows], 1), following[rows]
        )
    )[first:]
    bars = int(np.isfinite(ranks).sum())
    breaches = pd.DataFrame(
        {"chance": TAIL_CHANCES, "breaches": [(ranks < c).sum() for c in TAIL_CHANCES]}
    )
    breaches = breaches.assign(bars=bars, rate=breaches["breaches"] / max(bars, 1))
    return RiskRecord(losses, breaches)
