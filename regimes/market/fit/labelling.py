"""A regime for each row, whether from hindsight or as known at the time."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from regimes.arrays import Floats, Integers
from regimes.errors import Notice
from regimes.market.fit.noise import tells_of_next_move
from regimes.market.fit.regime_model import RegimeModel
from regimes.market.fit.study import Study

RECENT_BARS = 20
_FILTER_MEMORY = 60  # bars
_WEEK = pd.Timedelta(weeks=1)
_FIRMNESS = (0.6, 0.75, 0.9)
NO_CLEAR_REGIMES = "No clear regimes"
NOISE = Notice(
    "noise",
    "These regimes differ by no more than chance: the calls say nothing of the next move's size.",
)


@dataclass(frozen=True)
class Reading:
    """The regime of the last bar. `age` counts the bars that it has lasted, that one included.

    The age and the `previous` regime are those of the calls, which no later bar revises.
    Where the regimes are `noise`, the probability is at most the regime's share of the time.
    """

    date: str
    state: int
    name: str
    probability: float
    age: int
    since: str  # the date of its first bar
    previous: str | None
    recent_change: float  # of the price, over RECENT_BARS
    noise: bool
    open_jump: str | None = None  # the date of a recent move that it takes as real, unconfirmed


def firmness_of(probabilities: Floats) -> Integers:
    """Calls in the same band of probability count as equally firm."""
    return np.asarray(np.searchsorted(_FIRMNESS, probabilities))


def runs_of(labels: Integers) -> tuple[Integers, Integers]:
    """The first row of each run of equal labels, and the row after its last."""
    firsts = np.flatnonzero(np.diff(labels, prepend=labels[0] - 1))
    return firsts, np.append(firsts[1:], len(labels))


@dataclass(frozen=True, eq=False, repr=False)
class Labelling(ABC):
    """It covers the study's rows from `first` on. `states` is the latest fit."""

    study: Study
    states: RegimeModel
    first: int

    view: ClassVar[str]  # what its labels knew, in a few words

    @property
    @abstractmethod
    def labelled_by(self) -> Floats:
        """The (states, rows) probabilities behind the labels: smoothed or filtered ones."""

    @property
    @abstractmethod
    def filtered_throughout(self) -> Floats:
        """Filtered probabilities for every row of the study, those that only trained included."""

    @property
    @abstractmethod
    def first_model(self) -> RegimeModel:
        """The earliest fit."""

    @property
    def source(self) -> "Labelling":
        """The labelling of the market whose rows the model saw: itself, unless it is borrowed."""
        return self

    @cached_property
    def filtered_by_latest(self) -> Floats:
        """The latest fit's filtered probabilities, for every row of the study."""
        return self.states.filtered(self.study.rows)

    @cached_property
    def is_noise(self) -> bool:
        """Whether the calls say no more about the size of the next move than chance would."""
        return not tells_of_next_move(self.filtered_by_latest, self.study.returns)

    @property
    def today(self) -> Floats:
        """The last row's probabilities, which use no hindsight in any labelling."""
        return self.filtered_throughout[:, -1]

    @property
    def notices(self) -> tuple[Notice, ...]:
        """About the data, then about the latest fit."""
        return self.study.notices + self.states.notices() + ((NOISE,) if self.is_noise else ())

    @cached_property
    def labels(self) -> Integers:
        """Each row's most probable state."""
        return np.asarray(self.labelled_by.argmax(axis=0))

    @cached_property
    def calls(self) -> Integers:
        """Each row's most probable state, given that row and those before it."""
        return np.asarray(self.filtered_throughout[:, self.first :].argmax(axis=0))

    @property
    def bars_in_last_week(self) -> int:
        """How far back the last bar of a week earlier is, or the first if there is none."""
        later = len(self.dates) - self.dates.searchsorted(self.dates[-1] - _WEEK, "right")
        return min(int(later), len(self.dates) - 1)

    @property
    def dates(self) -> pd.DatetimeIndex:
        """The date of each labelled row."""
        return self.study.dates[self.first :]

    @cached_property
    def current(self) -> Reading:
        """The reading on the last traded bar."""
        state, began = int(self.calls[-1]), int(runs_of(self.calls)[0][-1])
        probability = float(self.today[state])
        if self.is_noise:
            probability = min(probability, float(self.filtered_by_latest[state].mean()))
        earlier, last = self.study.price_on(self.study.bars.dates[[-1 - RECENT_BARS, -1]])
        return Reading(
            date=self.study.spacing.iso(self.dates[-1:])[0],
            state=state,
            name=self.states.names[state],
            probability=probability,
            age=len(self.calls) - began,
            since=self.study.spacing.iso(self.dates[[began]])[0],
            previous=self.states.names[self.calls[began - 1]] if began else None,
            recent_change=float(last / earlier - 1),
            noise=self.is_noise,
            open_jump=self._open_jump(),
        )

    def _open_jump(self) -> str | None:
        """The latest, if the features or the filter's memory of them still hold it."""
        study, traded = self.study, self.study.prices.traded
        earliest = len(traded.dates) - study.features.reach - _FILTER_MEMORY
        rows = [jump.row for jump in traded.moves.open_jumps if jump.row >= earliest]
        return study.spacing.iso(traded.dates[rows])[-1] if rows else None

    def names_at(self, rows: Integers) -> pd.Index:
        """The name of each row's regime."""
        return pd.Index(self.states.names)[self.labels[rows]]

    def state_columns(self, first: int = 0) -> dict[str, object]:
        """The `state`, `regime` and `p0`, `p1`, ... columns of a table, from row `first` on."""
        return {
            "state": self.labels[first:],
            "regime": self.names_at(np.arange(first, len(self.labels))),
            **{f"p{k}": row[first:] for k, row in enumerate(self.labelled_by)},
        }
