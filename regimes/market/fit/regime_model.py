"""One fit: a model whose states are ordered by volatility, named, and given return laws.

A hindsight fit, each walk-forward step and each shuffle of the reality check all come here.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regimes.arrays import Flags, Floats, Integers
from regimes.errors import InputError, Notice
from regimes.hmm.contract import Fit, Model, Recipe, Stop
from regimes.market.fit.return_laws import ReturnLaws, fit_return_laws
from regimes.market.settings import Settings

_CALM_BELOW, _TURBULENT_ABOVE = 0.8, 1.25  # times the whole history's volatility
_TRENDING_SHARPE = 0.3
_NUMERALS = ("I", "II", "III", "IV", "V", "VI")


@dataclass(frozen=True, eq=False)
class RegimeModel:
    """State 0 is the calmest. Methods take (features, rows) values."""

    model: Model
    used: Flags  # the features that varied in training
    returns: ReturnLaws
    names: tuple[str, ...]
    long_run_variance: float  # the mean squared return of all the training rows
    fit: Fit[Model]

    def filtered(self, columns: Floats) -> Floats:
        """(states, rows) probabilities given each row and the rows before it."""
        return self.model.filter(columns[self.used]).filtered

    def best_path(self, columns: Floats) -> Integers:
        """The single most likely path, given all rows."""
        return self.model.best_path(columns[self.used])[0]

    @property
    def usual_lengths(self) -> Floats:
        """The mean length of a stay in each state, in bars, that the transitions imply."""
        return 1.0 / (1.0 - np.diag(self.model.transitions))

    def notices(self) -> tuple[Notice, ...]:
        """What the user should know about how the fit went."""
        messages = [] if self.fit.stop is Stop.CONVERGED else [self.fit.stop.explanation]
        messages += self.fit.remedies
        return tuple(Notice("fit", message) for message in messages)


@dataclass(frozen=True, eq=False)
class Training:
    """States, and what they say of their own training rows in hindsight."""

    states: RegimeModel
    smoothed: Floats  # (states, rows)
    log_likelihood: float  # NaN for the jump model


def train(
    columns: Floats,
    returns: Floats,
    settings: Settings,
    bars_per_year: float,
    *,
    warm: Sequence[RegimeModel] = (),
    n_starts: int | None = None,
    finish_all: bool = False,
    edges: Integers | None = None,
) -> Training:
    """Fit features and the one-bar returns of the same rows. `warm` states join the starts."""
    enough = np.isfinite(columns).sum(axis=1) >= settings.rows_to_fit / 4
    used = enough & (np.fmax.reduce(columns, axis=1) - np.fmin.reduce(columns, axis=1) > 1e-10)
    if not used.any():
        raise InputError(
            "These features never change over this history, so they show no regimes. "
            "Check the price column, or choose other features."
        )
    columns = columns[used]
    models = [states.model for states in warm if (states.used == used).all()]
    recipe = Recipe(
        settings.states,
        n_starts=n_starts if models or n_starts else None,
        min_rows=min(max(8.0, 0.01 * len(returns)), 200.0),
        seed=settings.seed,
        finish_all=finish_all,
        min_variance_ratio=1e-3,
        jump_penalty=settings.jump_penalty,
    )
    fit = settings.family.search().fit(columns, recipe, edges, models)

    smoothed, log_likelihood = fit.model.smooth(columns, edges)
    laws = fit_return_laws(returns, smoothed)
    order = np.argsort(laws.deviation, kind="stable")
    laws = laws.reordered(order)
    variance = float(np.nanmean(returns**2))
    names = name_states(laws, math.sqrt(variance), bars_per_year)
    states = RegimeModel(fit.model.reordered(order), used, laws, names, variance, fit)
    return Training(states, smoothed[order], log_likelihood)


def name_states(
    laws: ReturnLaws, overall_deviation: float, bars_per_year: float
) -> tuple[str, ...]:
    """Distinct names from each state's own volatility and direction, never from its rank."""
    names = []
    for mean, deviation in zip(laws.mean, laws.deviation, strict=True):
        ratio, sharpe = (
            deviation / overall_deviation,
            mean / deviation * math.sqrt(min(bars_per_year, 365)),
        )
        mood = (
            "Calm"
            if ratio < _CALM_BELOW
            else "Turbulent"
            if ratio > _TURBULENT_ABOVE
            else "Moderate"
        )
        trend = (
            "rise"
            if sharpe > _TRENDING_SHARPE
            else "fall"
            if sharpe < -_TRENDING_SHARPE
            else "drift"
        )
        names.append(f"{mood} {trend}")
    repeats = Counter(names)
    return tuple(
        f"{name} {_NUMERALS[names[:k].count(name)]}" if repeats[name] > 1 else name
        for k, name in enumerate(names)
    )
