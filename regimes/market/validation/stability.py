"""How much the regimes move when the history is resampled, or another model family is used."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from regimes.arrays import Floats, Integers
from regimes.errors import InputError
from regimes.market.fit.detection import Detection
from regimes.market.fit.regime_model import RegimeModel
from regimes.market.fit.training import cores_for_refits, train
from regimes.market.settings import MODELS
from regimes.market.validation.diagnostics import MOST_ROWS
from regimes.market.validation.resampling import interval
from regimes.threads import Progress, map_on_cores

RESAMPLES = 100
_BLOCK = 250
_FRESH_STARTS = 4  # beside the fit itself, so that a rival optimum can show


@dataclass(frozen=True, eq=False)
class Stability:
    """States are matched by volatility rank. It covers at most the last MOST_ROWS rows."""

    dates: pd.DatetimeIndex
    #: A row per regime: `return`, `volatility` and `usual_length`, each with `_low` and `_high`.
    table: pd.DataFrame
    disagreement: Floats  # the share of resamples whose model gives a row another label
    family_labels: dict[str, Integers]
    agreement: dict[str, float]  # the share of rows on which each other family agrees


def stability(detection: Detection, progress: Progress | None = None) -> Stability:
    """Refit on blocks of rows drawn with replacement, each block a sequence of its own."""
    study, labels = detection.study, detection.hindsight_labels[-MOST_ROWS:]
    rows = study.rows[-MOST_ROWS:]
    settings, per_year = study.settings, study.spacing.bars_per_year
    block = min(_BLOCK, len(rows) // 8)
    edges = block * np.arange(len(rows) // block + 1)

    def figures(states: RegimeModel) -> Floats:
        laws = states.returns
        volatility = laws.deviation * math.sqrt(per_year)
        return np.array([np.expm1(laws.mean * per_year), volatility, states.usual_lengths])

    def resample(draw: int) -> tuple[Floats, Floats] | None:
        rng = np.random.default_rng([settings.seed, draw])
        firsts = rng.integers(len(rows) - block + 1, size=(len(edges) - 1, 1))
        drawn = (firsts + np.arange(block)).ravel()
        with suppress(InputError):  # a resample can miss a rare regime altogether
            states = train(
                rows[drawn],
                replace(settings, seed=draw),
                warm=[detection.states],
                n_starts=_FRESH_STARTS,
                edges=edges,
            ).states
            return figures(states), states.smoothed(rows).argmax(axis=0) != labels
        return None

    with cores_for_refits(rows, settings):
        draws = list(filter(None, map_on_cores(resample, range(RESAMPLES), progress)))
    if not draws:
        raise InputError("No resample could fill every state. Use fewer states or more rows.")
    estimates, differing = (np.array(part) for part in zip(*draws, strict=True))
    table = pd.DataFrame({"regime": detection.states.names})
    bounds = interval(np.moveaxis(estimates, 0, -1))
    for row, name in enumerate(("return", "volatility", "usual_length")):
        table[name] = figures(detection.states)[row]
        table[f"{name}_low"], table[f"{name}_high"] = bounds[:, row]

    others = {}
    for model in (model for model in MODELS if model != settings.model):
        with suppress(InputError):
            trained = train(rows, replace(settings, model=model))
            others[model] = trained.smoothed.argmax(axis=0)
    return Stability(
        detection.dates[-MOST_ROWS:],
        table,
        differing.mean(axis=0),
        {settings.model: labels, **others},
        {model: float((other == labels).mean()) for model, other in others.items()},
    )
