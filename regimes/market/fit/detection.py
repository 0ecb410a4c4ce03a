"""Regimes in hindsight: one fit to the whole history."""

import math
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from regimes.arrays import Floats, Integers
from regimes.data.history.prices import Prices
from regimes.market.fit.labelling import Labelling
from regimes.market.fit.regime_model import train
from regimes.market.fit.study import hindsight_study
from regimes.market.settings import Settings


@dataclass(frozen=True, eq=False, repr=False)
class Detection(Labelling):
    """Each row's label uses later rows too."""

    smoothed: Floats  # (states, rows)
    log_likelihood: float | None  # None for the jump model

    @property
    def labelled_by(self) -> Floats:
        return self.smoothed

    @cached_property
    def filtered(self) -> Floats:
        """Given each row and those before it, though the model was fitted to all rows."""
        return self.states.filtered(self.study.features.columns)

    @cached_property
    def best_path(self) -> Integers:
        """The Viterbi path."""
        return self.states.best_path(self.study.features.columns)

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
            }
        )


def fit_in_hindsight(prices: Prices, settings: Settings) -> Detection:
    """Fit regimes to a whole history."""
    study = hindsight_study(prices, settings)
    trained = train(
        study.features.columns, study.returns, study.settings, study.spacing.bars_per_year
    )
    log_likelihood = None if math.isnan(trained.log_likelihood) else trained.log_likelihood
    return Detection(study, trained.states, 0, trained.smoothed, log_likelihood)
