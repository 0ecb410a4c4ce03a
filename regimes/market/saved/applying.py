"""Labelling prices with a saved model, and making one from a fit."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from regimes.arrays import Flags, Floats
from regimes.data.history.answers import Answers
from regimes.data.history.prices import Prices
from regimes.data.history.traded import traded_rows
from regimes.errors import InputError, Notice
from regimes.market.features.bars import Limits, bars_of
from regimes.market.features.sets import Features
from regimes.market.fit.detection import Detection
from regimes.market.fit.labelling import RECENT_BARS
from regimes.market.fit.study import Study, prices_under_study, require_rows
from regimes.market.fit.walk_forward import DECIMALS
from regimes.market.saved import checks
from regimes.market.saved.jumps import answered_moves, answers_used, still_standing
from regimes.market.saved.model import Benchmarks, SavedModel, TrainingData
from regimes.market.settings import Settings

PRICES_ALONE = (
    "A saved model works from one history's prices alone. Leave out the outside series or the "
    "other market's regimes, or refit each time."
)
_SAMPLES_THROUGHOUT, _SAMPLES_AT_END = 24, 8


@dataclass(frozen=True, eq=False, repr=False)
class Applied(Detection):
    """Each row's label is its call, which no later row changes."""

    saved: SavedModel

    view = "saved model"

    @cached_property
    def labelled_by(self) -> Floats:
        return self.filtered.round(DECIMALS)

    @property
    def trained(self) -> Flags:
        """Whether each row is within the dates of the training data."""
        first, last = self.saved.training.first_date, self.saved.training.last_date
        return np.asarray((self.dates >= first) & (self.dates <= last))

    @property
    def later_bars(self) -> int:
        """How many rows follow the training data."""
        return int((self.dates > self.saved.training.last_date).sum())

    @cached_property
    def drift(self) -> Notice | None:
        """If recent prices no longer fit the model."""
        return checks.drift(self, self.saved) if self.later_bars else None

    @property
    def notices(self) -> tuple[Notice, ...]:
        about_model = (self.drift, checks.other_training(self, self.saved))
        return (*filter(None, about_model), *super().notices)

    @property
    def table(self) -> pd.DataFrame:
        """As that of a fit, with whether each bar was `trained` on."""
        return super().table.assign(trained=self.trained)


def settings_under(saved: SavedModel, prices: Prices, chosen: Settings) -> Settings:
    """The model's own, but for the dates and the answers about jumps in `chosen`."""
    start = chosen.start or saved.settings.start
    dated = replace(saved.settings, start=start, end=chosen.end, splits=None)
    old, new = Answers.parse(saved.settings.splits), Answers.parse(chosen.splits)
    if old.by_date:
        old = still_standing(old, saved.answered_moves, prices_under_study(prices, dated))
    by_date = dict(old.by_date) | dict(new.by_date)
    return replace(dated, splits=Answers(tuple(sorted(by_date.items())), new.others).text)


def apply_model(saved: SavedModel, prices: Prices, chosen: Settings) -> Applied:
    """Refuses prices that are not the model's kind."""
    settings = settings_under(saved, prices, chosen)
    prices = prices_under_study(prices, settings)
    checks.require_spacing(prices, saved)
    study = _study(saved, prices, settings)
    checks.require_same_market(study, saved)
    return Applied(study, saved.states, 0, saved.states.smoothed(study.rows), saved)


def saved_model(detection: Detection) -> SavedModel:
    """What has to be kept of a fit."""
    if isinstance(detection, Applied):
        return detection.saved
    study = detection.study
    if study.prices.extras:
        raise InputError(PRICES_ALONE)
    answers = answers_used(study.prices)
    prices, settings = (
        replace(study.prices, answers=answers),
        replace(study.settings, splits=answers.text),
    )
    saved = SavedModel(
        settings,
        study.spacing,
        Limits(),
        study.features.members,
        study.features.first,
        detection.states,
        _training_data(study),
        answered_moves(prices, answers),
        Benchmarks("", detection.today, (0.0, 0.0, 0.0)),
    )
    # Measured as a later run will, which cleans the prices without hindsight.
    again = replace(detection, study=_study(saved, prices, settings))
    sizes = checks.move_sizes(again)
    low, usual, high = (float(measure(sizes)) for measure in (np.nanmin, np.nanmean, np.nanmax))
    (date,) = study.spacing.iso(again.dates[-1:])
    return replace(saved, benchmarks=Benchmarks(date, again.filtered[:, -1], (low, usual, high)))


def _study(saved: SavedModel, prices: Prices, settings: Settings) -> Study:
    """No row uses a later one, and the spacing is not measured again."""
    spacing, first = saved.spacing, saved.warm_up
    traded = traded_rows(prices.frame, spacing, prices.evidence, prices.answers, hindsight=False)
    bars = bars_of(traded, spacing, saved.limits)
    require_rows(prices, bars, first + RECENT_BARS + 4, "The saved model needs")
    columns = np.array([feature.fitted(bars)[first:] for feature in saved.features])
    return Study(prices, settings, spacing, bars, Features(saved.features, columns, first), ())


def _training_data(study: Study) -> TrainingData:
    prices, returns = study.prices, study.bars.real.settled
    known = np.flatnonzero(np.isfinite(returns))
    spread = np.linspace(0, len(known) - 1, _SAMPLES_THROUGHOUT).astype(np.int64)
    rows = np.union1d(known[spread], known[-_SAMPLES_AT_END:])
    samples = zip(study.spacing.iso(study.bars.dates[rows]), returns[rows].round(8), strict=True)
    first, last = study.spacing.iso(prices.frame.index[[0, -1]])
    return TrainingData(
        prices.origin.title,
        first,
        last,
        len(prices.frame),
        prices.digest,
        {date: float(value) for date, value in samples},
    )
