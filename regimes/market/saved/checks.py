"""Whether prices are those of a saved model, and whether they still fit it."""

import math
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from regimes.arrays import Floats
from regimes.data.files.documents import UNNAMED
from regimes.data.history.prices import Prices
from regimes.data.history.rolling import trailing_mean
from regimes.data.history.spacing import Spacing
from regimes.errors import InputError, Notice
from regimes.market.features.volume import VolumeGrowth
from regimes.market.fit.labelling import Labelling
from regimes.market.fit.study import Study
from regimes.market.saved.model import SavedModel

_LIKE_SPACING = 1.5  # a ratio of bars a year
_SAME_MOVE, _FEWEST_SAMPLES = 0.1, 5  # the first is in standard deviations
_RECENT_BARS = 60
_LARGEST_MOVE = 6.0  # in its regime's deviations: one crash is no lasting misfit
_MARGIN = 1.1
_ALWAYS_FITS = (0.5, 1.6)  # times the usual size: a short training shows too narrow a range
_SAME_PROBABILITY = 1e-6


def require_spacing(prices: Prices, saved: SavedModel) -> None:
    """Refuse bars of another length."""
    own, given = saved.spacing, prices.spacing
    ratios = [given.bars_per_year / own.bars_per_year]
    if (
        own.intraday and len(prices.frame) > 1
    ):  # a few hours of bars do not show how many a year has
        samples = pd.to_datetime(list(saved.training.sample_returns), format="ISO8601")
        ratios.append(np.diff(prices.frame.index).min() / np.diff(samples).min())
    if given.intraday != own.intraday or np.abs(np.log(ratios)).min() > math.log(_LIKE_SPACING):
        raise InputError(
            f"The saved model is for {_bars(own)}, and these prices have {_bars(given)}. "
            "Use bars of the same length, or fit a new model."
        )


def _bars(spacing: Spacing) -> str:
    return f"{spacing.bars_per_year:,.10g} bars a year"


def _named(saved: SavedModel) -> str:
    return "" if saved.training.source == UNNAMED else f" ({saved.training.source})"


def require_same_market(study: Study, saved: SavedModel) -> None:
    """Refuse prices that moved otherwise on the training dates, or that lack a feature."""
    samples = pd.Series(saved.training.sample_returns)
    rows = study.bars.dates.get_indexer(pd.to_datetime(samples.index, format="ISO8601"))
    apart = np.abs(study.bars.real.settled[rows] - samples.to_numpy())[rows > 0]
    limit = _SAME_MOVE * math.sqrt(saved.states.long_run_variance)
    if len(apart) >= _FEWEST_SAMPLES and (apart > limit).mean() > 0.5:
        raise InputError(
            f"These are not the prices that the saved model was trained on{_named(saved)}: their "
            "returns differ on the same dates. Use that market's prices, or fit a new model."
        )
    needed = any(
        isinstance(one, VolumeGrowth) for one in compress(saved.features, saved.states.used)
    )
    if needed and np.isnan(study.bars.volume).all():
        raise InputError(
            "The saved model sees volume, and these prices have none. Use prices with volume, or "
            "fit a new model."
        )


def other_training(applied: Labelling, saved: SavedModel) -> Notice | None:
    """If the calls on the training dates may not be those that the model first gave."""
    data, prices = saved.training, applied.study.prices
    dates, first, last = prices.frame.index, *map(pd.Timestamp, (data.first_date, data.last_date))
    if dates[0] > last:
        message = (
            f"These prices start after those that the model was trained on{_named(saved)}, so "
            "nothing shows that they are of the same market. Their first calls lack earlier bars."
        )
    elif dates[0] != first:
        message = (
            f"The model was trained on prices from {data.first_date}, and these start on another "
            "date. Early calls may differ from those that it gave then."
        )
    elif dates[-1] < last:
        return None
    elif replace(prices, frame=prices.frame[dates <= last]).digest != data.digest:
        message = (
            "The prices that the model was trained on have since been revised, as by a dividend or "
            "a correction. Its calls on those dates may differ from those that it gave then."
        )
    elif not _repeats_last_call(applied, saved):
        message = (
            f"The model no longer gives the probabilities that it gave on {data.last_date}. Other "
            "answers about splits, other columns or another version have changed its input."
        )
    else:
        return None
    return Notice("model_input", message)


def _repeats_last_call(applied: Labelling, saved: SavedModel) -> bool:
    marks = saved.benchmarks
    (row,) = applied.dates.get_indexer([pd.Timestamp(marks.last_call)])
    now = applied.filtered_by_latest[:, row]
    return bool(row >= 0 and np.abs(now - marks.probabilities).max() < _SAME_PROBABILITY)


def move_sizes(labelling: Labelling) -> Floats:
    """At each row, the mean size of recent returns, in deviations of the regime called on each."""
    deviations = labelling.states.returns.deviation[labelling.calls]
    sizes = (np.abs(labelling.study.returns) / deviations).clip(max=_LARGEST_MOVE)
    return trailing_mean(sizes, _RECENT_BARS, at_least=min(_RECENT_BARS, len(sizes)) * 2 // 3)


def drift(applied: Labelling, saved: SavedModel) -> Notice | None:
    """If no regime accounts for recent moves as well as the regimes always did in training."""
    low, usual, high = saved.benchmarks.move_sizes
    size, spacing = float(move_sizes(applied)[-1]), applied.study.spacing
    lowest, highest = (bound * usual for bound in _ALWAYS_FITS)
    if not (size < min(low / _MARGIN, lowest) or size > max(high * _MARGIN, highest)):
        return None
    span = spacing.count(min(_RECENT_BARS, len(applied.dates)))
    message = (
        f"Recent prices no longer fit the saved model. Over the last {span}, moves were "
        f"{size / usual:.2f} times their usual size for the regimes called; in training, that "
        f"stayed between {low / usual:.2f} and {high / usual:.2f}. Fit a new model."
    )
    return Notice("model_drift", message, spacing.iso(applied.dates[-1:]))
