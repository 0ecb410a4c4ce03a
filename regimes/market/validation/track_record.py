"""How the calls made at the time compare with what came next."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regimes.arrays import Floats
from regimes.data.history.rolling import lagged, trailing_mean
from regimes.market.fit.description import mean_by_state
from regimes.market.fit.detection import Detection
from regimes.market.fit.labelling import Labelling, firmness_of, runs_of
from regimes.market.fit.walk_forward import WalkForward
from regimes.market.risk.chances import HORIZONS, Calls, calls_of
from regimes.market.risk.forecast import FORECAST_BARS
from regimes.market.validation.resampling import interval, resampled_sums
from regimes.market.validation.risk_record import RiskRecord

_SHORTEST_EPISODE = 5
_BLOCK = 3 * FORECAST_BARS
_FEWEST_BLOCKS = 5
_CALIBRATION_BINS = 5
_FEWEST_CALLS = 30


@dataclass(frozen=True)
class Revisions:
    """Episodes are hindsight's stays of five bars or more in the most turbulent regime."""

    share_revised: float
    episodes: int
    missed: int
    median_bars_late: float | None


def revisions(walked: WalkForward, hindsight: Detection) -> Revisions:
    """Compare the two labellings on the dates that both cover."""
    rows = hindsight.dates.get_indexer(walked.dates)
    then, now = walked.labels[rows >= 0], hindsight.labels[rows[rows >= 0]]
    if not len(now):
        return Revisions(0.0, 0, 0, None)
    worst = len(walked.filtered) - 1
    caught = [
        then[first:stop] == worst
        for first, stop in zip(*runs_of(now), strict=True)
        if first and now[first] == worst and stop - first >= _SHORTEST_EPISODE
    ]
    delays = [int(calls.argmax()) for calls in caught if calls.any()]
    late = float(np.median(delays)) if delays else None
    return Revisions(float((then != now).mean()), len(caught), len(caught) - len(delays), late)


@dataclass(frozen=True)
class HeldUp:
    """Earlier calls about as firm as a given one, and the share of them that hindsight kept."""

    calls: int
    stated: float
    kept: float


def held_up(labelling: Labelling, hindsight: Detection, probability: float) -> HeldUp | None:
    """None if there are too few. The latest bars do not count: hindsight has no lead on them."""
    filtered = labelling.filtered_throughout[:, labelling.first :]
    stated, rows = filtered.max(axis=0), hindsight.dates.get_indexer(labelling.dates)
    alike = (firmness_of(stated) == firmness_of(np.array(probability))) & (rows >= 0)
    alike[-FORECAST_BARS:] = False
    if alike.sum() < _FEWEST_CALLS:
        return None
    kept = filtered.argmax(axis=0)[alike] == hindsight.hindsight_labels[rows[alike]]
    return HeldUp(int(alike.sum()), float(stated[alike].mean()), float(kept.mean()))


def _ahead(trailing: Floats) -> Floats:
    """A statistic of the bars up to each row, moved to the row before those bars."""
    return np.append(trailing[FORECAST_BARS:], np.full(min(FORECAST_BARS, len(trailing)), np.nan))


def _variance_ahead(walked: WalkForward) -> Floats:
    return _ahead(trailing_mean(walked.study.returns[walked.first :] ** 2, FORECAST_BARS))


def what_followed(walked: WalkForward) -> pd.DataFrame:
    """The mean return and annualised volatility of the 20 bars after each call, by regime.

    Intervals are 95%, by block bootstrap, and empty for a regime seen in too few separate blocks.
    """
    n, labels = len(walked.filtered), walked.labels
    price = walked.study.price_on(walked.dates)
    outcomes = {
        "return": _ahead(price / lagged(price, FORECAST_BARS) - 1),
        "volatility": np.sqrt(_variance_ahead(walked) * walked.study.spacing.bars_per_year),
    }
    members = (labels == np.arange(n)[:, None]) & np.isfinite(outcomes["volatility"])
    table = pd.DataFrame({"regime": walked.states.names, "calls": members.sum(axis=1)})
    enough = np.array(
        [len(np.unique(np.flatnonzero(row) // _BLOCK)) >= _FEWEST_BLOCKS for row in members]
    )
    counts = resampled_sums(members[enough].astype(np.float64), _BLOCK)
    for name, values in outcomes.items():
        sums = resampled_sums(np.where(members[enough], values, 0.0), _BLOCK)
        bounds = np.full((2, n), np.nan)
        if enough.any():
            bounds[:, enough] = interval(sums / np.where(counts > 0, counts, np.nan))
        table[name] = mean_by_state(values, labels, n)
        table[f"{name}_low"], table[f"{name}_high"] = bounds
    return table


@dataclass(frozen=True, eq=False)
class OutlookRecord:
    """The regime that "happened" on a bar is the call made at that bar's close."""

    calibration: pd.DataFrame  # horizon, forecast, observed, count
    risk: RiskRecord

    @property
    def breaches(self) -> pd.DataFrame:
        """How often each value at risk was breached."""
        return self.risk.breaches


def outlook_record(walked: WalkForward, risk: RiskRecord, first: int = 0) -> OutlookRecord:
    """Scored on the labelled rows from `first` on."""
    calls = calls_of(walked)
    tables = [_calibration(calls, walked.first + first, bars) for bars in HORIZONS]
    return OutlookRecord(pd.concat(tables, ignore_index=True), risk)


def _calibration(calls: Calls, first: int, horizon: int) -> pd.DataFrame:
    forecast = calls.chances(horizon)[:, first:-horizon].ravel()
    happened = calls.happened(horizon)[:, first:].ravel()
    bins = np.minimum(forecast * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(np.int64)
    table = pd.DataFrame(
        {
            "horizon": horizon,
            "forecast": mean_by_state(forecast, bins, _CALIBRATION_BINS),
            "observed": mean_by_state(happened, bins, _CALIBRATION_BINS),
            "count": np.bincount(bins, minlength=_CALIBRATION_BINS),
        }
    )
    return table.dropna()
