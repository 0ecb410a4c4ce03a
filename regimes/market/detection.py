"""Regimes in hindsight: one fit to the whole history."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from regimes.arrays import Integers
from regimes.data.history import Prices
from regimes.market.labelling import Labelling
from regimes.market.settings import Settings
from regimes.market.states import train
from regimes.market.study import hindsight_study


@dataclass(frozen=True, eq=False)
class Detection(Labelling):
    """`probabilities` are smoothed: each row's use later rows too. Only the last row's do not."""

    log_likelihood: float | None  # None for the jump model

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


def detect(
    prices: Prices,
    states: int = 3,
    features: str = "classic",
    model: str = "gaussian",
    **options: Any,
) -> Detection:
    """Fit regimes to a whole history. `options` are the other fields of `Settings`."""
    study = hindsight_study(prices, Settings(states, features, model, **options))
    trained = train(
        study.features.columns, study.returns, study.settings, study.spacing.bars_per_year
    )
    log_likelihood = None if math.isnan(trained.log_likelihood) else trained.log_likelihood
    return Detection(study, trained.states, trained.smoothed, 0, log_likelihood)
