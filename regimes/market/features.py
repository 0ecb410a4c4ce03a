"""The feature sets. A row's features use that row and earlier ones only."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from regimes.arrays import Floats, Integers
from regimes.data.rolling import fading_mean, lagged, ordinary_size, trailing_max, trailing_sum
from regimes.errors import Notice
from regimes.market.bars import Bars
from regimes.market.settings import Settings

_TAME_AT_DEVIATIONS = 2.0
_VOLUME_MEMORY = 750
_CHANGE_OF_UNIT = math.log(20)
_RISK_WARM_UP = 20
HIGH_BARS = 250


@dataclass(frozen=True, eq=False)
class Features:
    """`values` is (features, bars). Bars before `first` are warm-up; later gaps are NaN."""

    names: tuple[str, ...]
    values: Floats
    first: int

    @property
    def columns(self) -> Floats:
        """The values after the warm-up."""
        return self.values[:, self.first :]


def feature_label(name: str, unit: str) -> str:
    """Plain words for a feature's column name."""
    kind, _, window = name.rpartition("_")
    return f"{window}-{unit} {kind.replace('_', ' ')}"


def warm_up_rows(settings: Settings) -> int:
    """How many bars pass before the first row of features."""
    return {"daily": 1, "risk": _RISK_WARM_UP}.get(settings.features, settings.windows[1])


def usable_feature_set(features: str, volume: Floats) -> tuple[str, tuple[Notice, ...]]:
    """The set to use, given the volume that the choice may know, and a notice if it differs."""
    known = volume[np.isfinite(volume)]
    if features != "classic" or (2 * len(known) >= len(volume) and np.ptp(known) > 0):
        return features, ()
    cause = (
        "Under half of the rows have volume"
        if 2 * len(known) < len(volume)
        else "Volume never changes"
    )
    return "price", (Notice("no_volume", f"{cause}, so regimes come from the two returns alone."),)


def build_features(bars: Bars, settings: Settings) -> Features:
    """The features that `settings` names."""
    columns = _columns(bars, settings, _Closes(slice(None), bars.live))
    return Features(tuple(columns), np.array(list(columns.values())), warm_up_rows(settings))


def features_after(bars: Bars, settings: Settings, returns: Floats) -> Floats:
    """The next bar's features, a column for each return that it might have, at ordinary volume."""
    recent = bars.volume[-20:][np.isfinite(bars.volume[-20:])]
    longer = replace(
        bars,
        settled=np.append(bars.settled, np.nan),
        volume=np.append(bars.volume, np.median(recent) if len(recent) else np.nan),
        split_like=np.append(bars.split_like, False),
    )
    closes = _Closes(np.full(len(returns), -1), returns)
    return np.array(list(_columns(longer, settings, closes).values()))


def fading_variance(bars: Bars, half_life: float) -> Floats:
    """Exponentially weighted squared returns, as known at each close."""
    return _fading(np.square, bars, _Closes(slice(None), bars.live), half_life).clip(1e-16)


class _Closes(NamedTuple):
    """Rows, and a live return for each. What came before a row is its settled returns."""

    rows: slice | Integers
    live: Floats


def _columns(bars: Bars, settings: Settings, closes: _Closes) -> dict[str, Floats]:
    if settings.features == "daily":
        return {"return_1": closes.live}
    if settings.features == "risk":
        return {f"drawdown_depth_{HIGH_BARS}": _depth_below_high(bars, closes)}
    columns = {
        f"return_{window}": _return_over(bars, closes, window) for window in settings.windows
    }
    if settings.features == "classic":
        for window in settings.windows:
            growth = _volume_growth(bars, window, settings.tame_volume)
            columns[f"volume_growth_{window}"] = growth[closes.rows]
    return columns


def _return_over(bars: Bars, closes: _Closes, window: int) -> Floats:
    earlier = lagged(trailing_sum(bars.settled, window - 1))[closes.rows] if window > 1 else 0.0
    return np.nan_to_num(closes.live) + earlier


def _volume_growth(bars: Bars, window: int, tame: bool) -> Floats:
    log_volume = np.log(bars.volume)
    growth = log_volume - lagged(log_volume, window)
    # Vendors differ on whether a split rescales volume, so growth across one is unknown.
    growth[trailing_sum(bars.split_like.astype(np.float64), window) > 0] = np.nan
    ordinary = ordinary_size(growth, _VOLUME_MEMORY)
    growth[np.abs(growth) > np.fmax(_CHANGE_OF_UNIT, 6 * ordinary)] = np.nan
    if tame:
        limit = np.where(ordinary > 0, _TAME_AT_DEVIATIONS * ordinary, np.inf)
        return growth.clip(-limit, limit)
    return growth


def _fading(
    measure: Callable[[Floats], Floats], bars: Bars, closes: _Closes, half_life: float
) -> Floats:
    """The exponentially weighted mean of a measure of each return."""
    before = lagged(fading_mean(measure(bars.settled), half_life))[closes.rows]
    live = measure(closes.live)
    updated = before + (1.0 - 0.5 ** (1.0 / half_life)) * (live - before)
    return np.where(np.isnan(live), before, np.where(np.isnan(before), live, updated))


def _depth_below_high(bars: Bars, closes: _Closes) -> Floats:
    """How far the price is below its recent high, in ordinary moves.

    The square root evens out the spread between shallow and deep falls, as Gaussian states assume.
    """
    level = np.nancumsum(bars.settled)
    below_high = lagged(trailing_max(level, HIGH_BARS - 1) - level)[closes.rows]
    fall = (below_high - np.nan_to_num(closes.live)).clip(0.0)
    ordinary = np.sqrt(_fading(np.square, bars, closes, 2 * HIGH_BARS).clip(1e-16))
    return np.asarray(np.sqrt(fall / ordinary))
