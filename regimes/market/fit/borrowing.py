"""A series labelled by another market's regimes, as they were known at the time."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from regimes.arrays import Floats
from regimes.data.history.answers import FOR_ALL, Answers
from regimes.data.history.halts import traded_spacing
from regimes.data.history.prices import Prices
from regimes.data.history.traded import traded_rows
from regimes.errors import ChoiceNeeded, InputError, Notice
from regimes.market.features.bars import bars_of
from regimes.market.fit.carrying import Carried, carry_calls, dated_by_close
from regimes.market.fit.labelling import RECENT_BARS
from regimes.market.fit.study import Study, prices_under_study, study_of
from regimes.market.fit.walk_forward import Schedule, WalkForward, walk
from regimes.market.settings import Settings
from regimes.threads import Progress

FEWEST_BARS = RECENT_BARS + 4
_NO_NEWS = ("stale", "no_volume", "training_volume", "missing_volume")  # about the market
_BARS_TO_TELL_SPACING = 140


@dataclass(frozen=True, eq=False, repr=False)
class Borrowed(WalkForward):
    """`study` is of the series. The models are the market's, and never see the series' rows."""

    market: WalkForward
    carried: Carried  # for each labelled row
    lag: int | None = None  # as the user gave it

    @property
    def source(self) -> WalkForward:
        return self.market

    @cached_property
    def filtered_throughout(self) -> Floats:
        """Rows before the first call repeat it."""
        return np.pad(self.filtered, ((0, 0), (self.first, 0)), "edge")

    @cached_property
    def is_noise(self) -> bool:
        return self.market.is_noise

    @cached_property
    def filtered_by_latest(self) -> Floats:
        rows = np.pad(self.carried.rows, (self.first, 0), "edge")
        return self.market.filtered_by_latest[:, self.market.first + rows]


def labelled_rows(borrowed: Borrowed) -> pd.DataFrame:
    """Each labelled bar's price, with its call and the date on which that was made."""
    return pd.DataFrame(
        {
            "date": borrowed.dates,
            "price": borrowed.study.price_on(borrowed.dates),
            "called_on": borrowed.market.dates[borrowed.carried.rows],
            **borrowed.state_columns(),
        }
    )


def walk_borrowed(
    prices: Prices,
    market: Prices,
    settings: Settings,
    schedule: Schedule,
    lag: int | None = None,
    progress: Progress | None = None,
) -> Borrowed:
    """Walk the market forward, and label the series with its calls."""
    walked = walk(market, market_settings(settings), schedule, progress)
    return borrow(prices, walked, settings, lag)


def market_settings(settings: Settings) -> Settings:
    """The first date and any dated answers are the series'. All earlier rows may train."""
    return replace(settings, start=None, splits=Answers.parse(settings.splits).others)


def borrow(
    prices: Prices, market: WalkForward, settings: Settings, lag: int | None = None
) -> Borrowed:
    """Label the series from the market's first call to its last. For `lag`, see `carry_calls`."""
    settings = replace(settings, features="daily", states=market.study.settings.states)
    _require_answers(market)
    prices = dated_by_close(prices_under_study(prices, settings), market.study)
    study = _study(prices, settings)
    carried = carry_calls(market, study.bars, study.spacing, lag)
    called = np.flatnonzero((carried.rows >= 0) & ~carried.stale)
    called = called[called >= study.features.first]
    if len(called) < FEWEST_BARS:
        raise InputError(_too_few(prices, market, len(called)))
    first, stop = int(called[0]), int(called[-1]) + 1
    notices = _notices(study, market, carried, first, stop)
    if stop < len(study.bars.dates):
        study = _study(prices.between(None, study.bars.dates[stop - 1]), settings)
        carried = carry_calls(market, study.bars, study.spacing, lag)
    carried = carried[first:]
    return Borrowed(
        replace(study, own_notices=notices),
        market.states,
        first - study.features.first,
        market.filtered[:, carried.rows],
        market.schedule,
        market.refits,
        carried.rows.searchsorted(market.edges),
        market,
        carried,
        lag,
    )


def _require_answers(market: WalkForward) -> None:
    prices = market.study.prices
    dates = prices.traded.dates[[jump.row for jump in prices.traded.moves.open_jumps]]
    if listed := prices.spacing.iso(dates[dates > market.dates[0]]):
        question = (
            f"The jump of {prices.origin.title} on {', '.join(listed[:10])} may be an unadjusted "
            "split or a real move, and its regimes depend on which. In the dashboard, answer on "
            "that market's own page."
        )
        raise ChoiceNeeded(question, "splits", FOR_ALL)


def _study(prices: Prices, settings: Settings) -> Study:
    spacing = traded_spacing(prices.frame[:_BARS_TO_TELL_SPACING])
    traded = traded_rows(prices.frame, spacing, prices.evidence, prices.answers, hindsight=False)
    return study_of(prices, settings, spacing, bars_of(traded, spacing), judged_on=0)


def _too_few(prices: Prices, market: WalkForward, shared: int) -> str:
    theirs = market.study.spacing.iso(market.dates[[0, -1]])
    ours = prices.spacing.iso(prices.frame.index[[0, -1]])
    return (
        f"The other market has calls from {theirs[0]} to {theirs[1]}, after its first training "
        f"window, and this series runs from {ours[0]} to {ours[1]}. "
        f"They share {shared} bars, and {FEWEST_BARS} are needed. Use histories that overlap more."
    )


def _notices(
    study: Study, market: WalkForward, carried: Carried, first: int, stop: int
) -> tuple[Notice, ...]:
    name, dates = market.study.prices.origin.title, study.bars.dates
    notices = [
        replace(notice, kind=f"market_{notice.kind}", message=f"{name}: {notice.message}")
        for notice in market.study.notices
        if notice.kind not in _NO_NEWS
    ]
    if stop < len(dates):
        end = market.study.spacing.iso(market.dates[-1:])[0]
        later = study.spacing.count(len(dates) - stop)
        notices.append(Notice("market_ends", f"{name} ends on {end}, so {later} are left out."))
    if carried.stale[first:stop].any():
        stale = study.spacing.iso(dates[first:stop][carried.stale[first:stop]])
        message = f"{name} has a gap, so an old call stands for {study.spacing.count(len(stale))}."
        notices.append(Notice("market_gap", message, stale))
    return tuple(notices)
