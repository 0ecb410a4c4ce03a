"""Backward-looking statistics of a series with gaps. Row t uses rows up to t and none later."""

import numpy as np
import pandas as pd

from regimes.arrays import Floats


def lagged(values: Floats, bars: int = 1) -> Floats:
    """The value `bars` rows earlier, or NaN."""
    shifted = np.full(len(values), np.nan)
    shifted[bars:] = values[: max(len(values) - bars, 0)]
    return shifted


def trailing_sum(values: Floats, window: int) -> Floats:
    """The sum of the last `window` rows, or of all so far. Gaps count as zero."""
    return _less_earlier(np.where(np.isnan(values), 0.0, values).cumsum(), window)


def _less_earlier(running: Floats, window: int) -> Floats:
    running[window:] -= running[:-window].copy()
    return running


def trailing_mean(values: Floats, window: int, at_least: int = 1) -> Floats:
    """The mean of the last `window` rows, or NaN where fewer than `at_least` have a value."""
    counts = _less_earlier(np.isfinite(values).cumsum(), window)
    return trailing_sum(values, window) / np.where(counts >= at_least, counts, np.nan)


def trailing_max(values: Floats, window: int) -> Floats:
    """The highest of the last `window` rows, or of all so far."""
    return np.array(pd.Series(values).rolling(window, min_periods=1).max())


def fading_mean(values: Floats, half_life: float, at_least: int = 1) -> Floats:
    """The exponentially weighted mean, which stands still across gaps."""
    window = pd.Series(values).ewm(halflife=half_life, min_periods=at_least, ignore_na=True)
    return np.array(window.mean())


def ordinary_size(values: Floats, window: int, at_least: int = 20) -> Floats:
    """A standard deviation around zero, from earlier rows only, that outliers barely move."""
    sizes = np.abs(values)
    rough = lagged(trailing_mean(sizes, window, at_least))
    capped = np.where(sizes > 2.5 * rough, 2.5 * rough, sizes)
    return 1.25 * lagged(trailing_mean(capped, window, at_least))  # sd / mean size, if normal
