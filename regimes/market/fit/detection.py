"""Regimes in hindsight: one fit to the whole history."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from regimes.arrays import Floats, Integers
from regimes.data.history.prices import Prices
from regimes.market.fit.labelling import Labelling
from regimes.market.fit.regime_model import RegimeModel
from regimes.market.fit.study import hindsight_study
from regimes.market.fit.training import train
from regimes.market.settings import Settings


@dataclass(frozen=True, eq=False, repr=False)
class Detection(Labelling):
    """Each row's label uses later rows too."""

    smoothed: Floats  # (states, rows)

    view = "hindsight"

    @property
    def labelled_by(self) -> Floats:
        return self.smoothed

    @cached_property
    def hindsight_labels(self) -> Integers:
        """Each row's most probable state, given all rows."""
        return np.asarray(self.smoothed.argmax(axis=0))

    @property
    def filtered(self) -> Floats:
        """Given each row and those before it, though the model was fitted to all rows."""
        return self.filtered_by_latest

    @property
    def filtered_throughout(self) -> Floats:
        return self.filtered

    @property
    def first_model(self) -> RegimeModel:
        return self.states

    @cached_property
    def log_likelihood(self) -> float | None:
        """The textbook's, in which every row counts in full. None for the jump model."""
        value = self.states.log_likelihood(self.study.rows)
        return None if math.isnan(value) else value

    @cached_property
    def best_path(self) -> Integers:
        """The Viterbi path."""
        return self.states.best_path(self.study.rows)

    @property
    def table(self) -> pd.DataFrame:
        """A row per labelled bar: date, price, volume, features, state, regime, probabilities."""
        study = self.study
        traded, features = study.prices.traded, study.features.tabled(study.bars)
        return pd.DataFrame(
            {
                "date": self.dates,
                "price": (traded.price / traded.later_splits)[-len(self.dates) :],
                "volume": study.prices.frame["volume"][self.dates].to_numpy(),
                **{feature.name: values for feature, values in features.items()},
                **self.state_columns(),
                "bad_tick": study.bad_ticks_on(self.dates),
                "view": self.view,
            }
        )


def fit_in_hindsight(prices: Prices, settings: Settings) -> Detection:
    """Fit regimes to a whole history."""
    study = hindsight_study(prices, settings)
    trained = train(study.rows, study.settings)
    return Detection(study, trained.states, 0, trained.smoothed)
