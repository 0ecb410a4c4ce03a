"""Choosing states, model and features by how well each predicts returns that it has not seen."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from regimes.arrays import Floats
from regimes.covariances import covariance_of_sums
from regimes.data.history.prices import Prices
from regimes.errors import InputError
from regimes.market.fit.return_laws import fit_return_laws
from regimes.market.fit.study import Study, hindsight_study, study_of
from regimes.market.fit.training import train
from regimes.market.risk.chances import chances_after
from regimes.market.settings import FEATURE_SETS, MODELS, STATE_COUNTS, Settings
from regimes.threads import Progress, map_on_cores

MOST_ROWS = 20_000
HELD_OUT_SHARE = 0.4
_NOISE_IN_ERRORS = 2.0
_BLOCK = 20


@dataclass(frozen=True, eq=False)
class Comparison:
    """`table` has a row per model, the best first.

    Its `score` is the mean log density of the next return on the held-out rows, less that of one
    distribution with no regimes. `noise` is the margin within which a score ties with the best.
    """

    table: pd.DataFrame
    held_out: pd.DatetimeIndex
    beats_no_regimes: bool  # whether the best does so by more than noise

    @property
    def recommended(self) -> dict[str, Any] | None:
        """The `states`, `model` and `features` of the simplest model that ties with the best.

        None if no model beats having no regimes.
        """
        if not self.beats_no_regimes:
            return None
        row = self.table[self.table["recommended"]].iloc[0]
        return {"states": int(row["states"]), "model": row["model"], "features": row["features"]}

    def rows_of(self, settings: Settings) -> pd.Series:
        """Whether each row of the table is that model."""
        choices = ["states", "model", "features"]
        return (self.table[choices] == [getattr(settings, name) for name in choices]).all(axis=1)


def rank_models(
    prices: Prices,
    settings: Settings,
    state_counts: Iterable[int] = STATE_COUNTS,
    models: Iterable[str] = MODELS,
    feature_sets: Iterable[str] = FEATURE_SETS,
    progress: Progress | None = None,
) -> Comparison:
    """Fit on the earlier rows and score on the later. `settings` holds what they all share."""
    base = hindsight_study(prices, replace(settings, states=2), MOST_ROWS)
    bars = base.bars
    held_out = round(HELD_OUT_SHARE * len(bars.dates))
    studies = (
        study_of(base.prices, replace(base.settings, features=name), base.spacing, bars, -held_out)
        for name in feature_sets
    )
    distinct = {study.settings.features: study for study in studies}.values()
    candidates = [
        replace(study, settings=replace(study.settings, states=states, model=model))
        for states, model, study in product(state_counts, models, distinct)
    ]
    trials = map_on_cores(lambda study: _trial(study, held_out), candidates, progress)
    if not any(trials):
        raise InputError(
            f"{len(bars.dates):,} rows are too few to fit on some and score on the rest. "
            "Use a longer history or wider dates."
        )
    rows, scores = zip(*filter(None, trials), strict=True)

    earlier, later = np.split(bars.evened.settled, [-held_out])
    plain = fit_return_laws(earlier, np.ones((1, len(earlier))))
    gains = (np.array(scores) - plain.log_density(np.ones((1, 1)), later))[:, np.isfinite(later)]
    best = gains[gains.mean(axis=1).argmax()]
    table = pd.DataFrame(rows).assign(score=gains.mean(axis=1), noise=_noise(best - gains))
    table["ties"] = table["score"] + table["noise"] >= table["score"].max()
    by_simplicity = table[table["ties"]].sort_values(
        ["states", "parameters", "score"], ascending=[True, True, False]
    )
    beats_no_regimes = bool(best.mean() > _noise(best[None])[0])
    table["recommended"] = beats_no_regimes & (table.index == by_simplicity.index[0])
    table = table.sort_values("score", ascending=False, ignore_index=True)
    return Comparison(table, bars.dates[-held_out:], beats_no_regimes)


def _trial(study: Study, held_out: int) -> tuple[dict[str, Any], Floats] | None:
    """A row of the table and each held-out return's log density, unless the rows are too few."""
    settings, returns = study.settings, study.returns
    rows = len(returns) - held_out
    if rows < settings.rows_to_fit:
        return None
    try:
        trained = train(study.rows[:rows], settings)
    except InputError:
        return None
    states = trained.states
    expected = chances_after(
        states.model.transitions, states.filtered(study.rows)[:, rows - 1 : -1], 1
    )
    labels, model = trained.smoothed.argmax(axis=0), states.model
    size = model.free_parameters()
    log_likelihood = states.log_likelihood(study.rows[:rows])
    row = {
        "states": settings.states,
        "model": settings.model,
        "features": settings.features,
        "parameters": size,
        "mean_episode": rows / (1 + np.count_nonzero(np.diff(labels))),
        "smallest_state": np.bincount(labels, minlength=settings.states).min() / rows,
        "aic": 2 * size - 2 * log_likelihood,
        "bic": size * math.log(rows) - 2 * log_likelihood,
    }
    return row, states.returns.log_density(expected, returns[rows:])


def _noise(series: Floats) -> Floats:
    """Two standard errors of each row's mean, from sums over blocks, as neighbours are alike."""
    centred = series - series.mean(axis=1, keepdims=True)
    block = max(1, min(_BLOCK, series.shape[1] // 20))
    errors = np.sqrt(covariance_of_sums(centred, block).diagonal()) / series.shape[1]
    return np.asarray(_NOISE_IN_ERRORS * errors)
