"""A regime for each row, whether from hindsight or as known at the time."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regimes.arrays import Floats, Integers
from regimes.errors import Notice
from regimes.market.fit.regime_model import RegimeModel
from regimes.market.fit.study import Study

_FILTER_MEMORY = 60  # bars


@dataclass(frozen=True)
class Reading:
    """The regime of the last bar. `age` counts the bars that it has lasted, that one included."""

    date: str
    state: int
    name: str
    probability: float
    age: int
    open_jump: str | None = None  # the date of a recent move that it takes as real, unconfirmed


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

    @property
    @abstractmethod
    def labelled_by(self) -> Floats:
        """The (states, rows) probabilities behind the labels: smoothed or filtered ones."""

    @property
    def today(self) -> Floats:
        """The last row's probabilities, which use no hindsight in any labelling."""
        return self.labelled_by[:, -1]

    @property
    def notices(self) -> tuple[Notice, ...]:
        """About the data, then about the latest fit."""
        return self.study.notices + self.states.notices()

    @cached_property
    def labels(self) -> Integers:
        """Each row's most probable state."""
        return np.asarray(self.labelled_by.argmax(axis=0))

    @property
    def dates(self) -> pd.DatetimeIndex:
        """The date of each labelled row."""
        return self.study.dates[self.first :]

    @property
    def current(self) -> Reading:
        """The reading on the last traded bar."""
        state = int(self.labels[-1])
        return Reading(
            date=self.study.spacing.iso(self.dates[-1:])[0],
            state=state,
            name=self.states.names[state],
            probability=float(self.today[state]),
            age=int(len(self.labels) - runs_of(self.labels)[0][-1]),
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
