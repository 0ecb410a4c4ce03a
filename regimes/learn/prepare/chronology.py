"""Whether a table's rows are in time, and how far apart two must be to share nothing."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
from scipy.signal import fftconvolve

from regimes.arrays import Floats, Integers
from regimes.data.parsing.vocabulary import Role, fold, meaning
from regimes.errors import Notice
from regimes.learn.prepare.cells import FEW_VALUES
from regimes.learn.prepare.columns import Feature, Flaw, words_of
from regimes.learn.prepare.target import Target

#: Values of the `time` option, beside None and the name of a column.
AUTOMATIC, ROW_ORDER = "<automatic>", "<row order>"
_TIME_ROLES = (Role.DATE, Role.TIME, Role.YEAR)
_LONGEST_WINDOW = 500
_FORGOTTEN = 0.1  # autocorrelation
_LARGEST_SHARE_OF_STEPS = 0.1
_BEYOND_CHANCE = 3  # standard errors of an autocorrelation
_MOST_JUDGED = 20  # classes, and columns
_QUOTES = (Role.CLOSE, Role.ADJUSTED, Role.SETTLEMENT)
_MARKET_NAME = re.compile(
    r"\b(?:returns?|ret|logret|volatility|drawdown|momentum|vix|rsi|macd|[se]ma|rendite"
    r"|rendement|ticker|symbol|isin|cusip|permno)\b|收益率|涨跌|漲跌|波动率|騰落"
)
# A number is a window only after a statistic (return_20, sma200) or before a unit of time (20d).
_WINDOW = re.compile(
    r"\b(?:returns?|ret|logret|r|[sew]?ma|ewm|ewma|mean|avg|average|median|sum|min|max|high|low"
    r"|std|stdev|sd|var|vol|volatility|rv|volume|skew|kurt|corr|beta|z|zscore|rsi|atr|adx|cci|roc"
    r"|mom|momentum|trend|slope|change|chg|diff|growth|drawdown|lag|lead|fwd|forward|ahead|last"
    r"|past|next|rolling|roll|window) (\d{1,3})\b"
    r"|\b(\d{1,3}) (?:(?:[dwh]|days?|weeks?|months?|hours?|bars?|periods?|steps?|tage?)\b|[日天周])"
)


@dataclass(frozen=True)
class Order:
    """`column` says when each row happened. `reason` is why folds must follow it, if they must."""

    column: str | None = None
    reason: str = ""

    @property
    def notices(self) -> tuple[Notice, ...]:
        if self.column is None:
            return ()
        message = (
            f"Folds follow {self.column}, because {self.reason}."
            if self.reason
            else f"Folds are shuffled: rows that are close in {self.column} are not clearly alike."
        )
        return (Notice("order", message),)


def likely_order(features: Collection[Feature], target: Target) -> Order:
    """Dates alone are no reason for time order, which costs training rows and whole classes."""
    time = _likely_time(features)
    if time is None:
        return Order()
    names = [target.name, *(feature.name for feature in features)]
    if any(meaning(n).role in _QUOTES or _MARKET_NAME.search(words_of(n)) for n in names):
        return Order(time.name, "this is market data")
    if time.flaw is Flaw.DATE and _are_trading_days(time.values):
        return Order(time.name, "its dates are trading days")
    signals = [target.values]
    if target.classes:
        labelled = np.isfinite(target.values)
        largest = np.argsort(-np.bincount(target.values[labelled].astype(np.int64)))[:_MOST_JUDGED]
        signals = [np.where(labelled, target.values == code, np.nan) for code in largest]
    if _persists(signals, time.values):
        return Order(time.name, f"rows that are close in time are alike in {target.name}")
    numbers = [f for f in features if f.levels is None and not f.flaw and not _counts_time(f)]
    # Returns have no memory, but their sizes do.
    lasting = [
        _persists([f.values], time.values)
        or _persists([np.abs(f.values - np.nanmean(f.values))], time.values)
        for f in numbers[:: len(numbers) // _MOST_JUDGED + 1]
    ]
    if 2 * sum(lasting) > len(lasting):
        return Order(time.name, "rows that are close in time are alike in their columns")
    return Order(time.name)


def _are_trading_days(moments: Floats) -> bool:
    """Nearly every weekday, and no other day."""
    known = moments[np.isfinite(moments)].astype(np.int64)
    days = np.unique(known.astype("datetime64[us]").astype("datetime64[D]"))
    weekdays = np.busday_count(days[0], days[-1])
    return bool(np.is_busday(days).all() and len(days) >= 0.9 * weekdays > FEW_VALUES)


def _persists(signals: list[Floats], times: Floats) -> bool:
    """Whether the signals' means at one time go with those at the next. They share their gaps."""
    known = np.isfinite(signals[0]) & np.isfinite(times)
    _, steps, sizes = np.unique(times[known], return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return False
    means = np.array([np.bincount(steps, signal[known]) / sizes for signal in signals])
    means -= means.mean(axis=1, keepdims=True)
    least = max(_BEYOND_CHANCE / np.sqrt(len(sizes)), _FORGOTTEN)
    return bool(abs(np.sum(means[:, 1:] * means[:, :-1])) > least * np.sum(means**2))


def _likely_time(features: Iterable[Feature]) -> Feature | None:
    """Times that the rows are sorted by, or else dates that say when they happened."""
    dated = [
        feature
        for feature in features
        if (feature.flaw is Flaw.DATE or _counts_time(feature))
        and np.isfinite(feature.values).mean() >= 0.9
        and len(np.unique(feature.values)) > FEW_VALUES
        and not re.search(r"birth|\bdob\b|\bborn\b|geburt|出生", fold(feature.name))
    ]
    for feature in dated:
        steps = np.diff(feature.values)
        if not ((steps > 0).any() and (steps < 0).any()):
            return feature
    named = (f for f in dated if f.flaw is Flaw.DATE and meaning(f.name).role in _TIME_ROLES)
    return next(named, None)


def _counts_time(feature: Feature) -> bool:
    """Numbers called year, time and the like."""
    name = meaning(feature.name)
    return feature.levels is None and name.plain and name.role in _TIME_ROLES


def likely_gap(names: Iterable[str], y: Floats | Integers, times: Floats) -> int:
    """The longest window in a name such as return_20, or the target's memory if that is longer."""
    numbers = [int("".join(found)) for name in names for found in _WINDOW.findall(words_of(name))]
    window = max((number for number in numbers if number <= _LONGEST_WINDOW), default=0)
    _, steps, sizes = np.unique(times, return_inverse=True, return_counts=True)
    signal = y if y.dtype.kind == "f" else y == np.bincount(y.astype(np.int64)).argmax()
    series = np.bincount(steps, signal) / sizes
    series -= series.mean()
    longest = int(_LARGEST_SHARE_OF_STEPS * len(series))
    covariances = fftconvolve(series, series[::-1])[len(series) - 1 :][: longest + 1]
    forgotten = np.flatnonzero(covariances <= _FORGOTTEN * covariances[0])
    memory = int(forgotten[0]) if len(forgotten) else longest
    return max(min(window, len(series) // 2), memory)
