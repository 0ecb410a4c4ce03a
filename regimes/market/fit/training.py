"""One fit: a model whose states are ranked by risk, and given return laws.

A hindsight fit, each walk-forward step and each shuffle of the reality check all come here.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from regimes.arrays import Flags, Floats, Integers
from regimes.covariances import observed_rows
from regimes.errors import InputError
from regimes.hmm.contract import Model, Recipe
from regimes.market.fit.ladder import ladder_prior
from regimes.market.fit.outside_evidence import OutsideEvidence, measured
from regimes.market.fit.regime_model import AlarmedModel, RegimeModel, alarms_of, settled_news
from regimes.market.fit.return_laws import fit_return_laws
from regimes.market.fit.rows import Rows
from regimes.market.settings import Settings
from regimes.threads import one_core, worth_threads


@dataclass(frozen=True, eq=False)
class Training:
    """A model, and what it says of its own training rows in hindsight."""

    states: RegimeModel
    smoothed: Floats


def on_ladder(rows: Rows, settings: Settings) -> bool:
    """Whether the fit corrects for overlap. Where rows share nothing, the textbook's is sound."""
    own = rows.features[: rows.n_own] or rows.features
    overlapping = any(feature.fresh_share < 1 for feature in own)
    return overlapping and settings.family.takes_prior and not settings.plain


def cores_for_refits(rows: Rows, settings: Settings) -> AbstractContextManager[None]:
    """For many fits to rows like these. On the ladder, most of a fit's work is in NumPy."""
    short = on_ladder(rows, settings) and not worth_threads(len(rows) * settings.states)
    return one_core() if short else nullcontext()


def train(
    rows: Rows,
    settings: Settings,
    *,
    warm: Sequence[RegimeModel] = (),
    n_starts: int | None = None,
    finish_all: bool = False,
    edges: Integers | None = None,
) -> Training:
    """A fit on the ladder has one start. In any other, `warm` models join the random ones."""
    if rows.n_own and _weighs_outside(rows, settings):
        used = _varying(rows.columns, settings)
        warm = [replace(one, model=one.fit.model, used=one.used[: rows.n_own]) for one in warm]
        own = train(
            rows.own(), settings, warm=warm, n_starts=n_starts, finish_all=finish_all, edges=edges
        )
        return _with_outside(own, rows, used, edges)

    fitted = _fit(rows, settings, warm, n_starts, finish_all, edges)
    smoothed = fitted.smoothed(rows, edges)
    laws = fit_return_laws(rows.returns, smoothed)
    # Two low rungs can end up the wrong way round. The top one is held in place by the alarms.
    order = np.append(np.argsort(laws.deviation[:-1], kind="stable"), settings.states - 1)
    ranked = replace(fitted, model=fitted.model.reordered(order))
    return Training(RegimeModel(**vars(ranked), returns=laws.reordered(order)), smoothed[order])


def train_unnamed(rows: Rows, settings: Settings, n_starts: int) -> AlarmedModel:
    """The model of `train`, sooner, but with its lower states in any order."""
    if rows.n_own and _weighs_outside(rows, settings):
        return train(rows, settings, n_starts=n_starts).states
    return _fit(rows, settings, n_starts=n_starts)


def _weighs_outside(rows: Rows, settings: Settings) -> bool:
    return rows.n_own < len(rows.features) and settings.family.takes_prior and not settings.plain


def _fit(
    rows: Rows,
    settings: Settings,
    warm: Sequence[RegimeModel] = (),
    n_starts: int | None = None,
    finish_all: bool = False,
    edges: Integers | None = None,
) -> AlarmedModel:
    used = _varying(rows.columns, settings)
    rows = measured(rows) if _weighs_outside(rows, settings) else rows
    columns, ladder = rows.columns_of(used), on_ladder(rows, settings)
    variance = float(np.square(rows.returns[~np.isnan(rows.returns)]).mean())
    heeds_falls = ladder and rows.n_own > 0
    alarms = alarms_of(settled_news(rows), variance, heeds_falls)
    if ladder:
        features = list(compress(rows.features, used))
        tells_risk = np.array([feature.tells_risk for feature in features])
        recipe = Recipe(
            settings.states,
            row_weight=sum(feature.fresh_share for feature in features) / len(features),
            prior=ladder_prior(columns, rows.returns, tells_risk, settings.states),
            alarms=alarms,
        )
        fit = settings.family.search().fit(columns, recipe, edges)
        model = fit.model
    else:
        models = [states.model for states in warm if (states.used == used).all()]
        recipe = Recipe(
            settings.states,
            n_starts=n_starts if models or n_starts else None,
            min_rows=min(max(8.0, 0.01 * len(rows)), 200.0),
            seed=settings.seed,
            finish_all=finish_all,
            min_variance_ratio=1e-3,
            jump_penalty=settings.jump_penalty,
        )
        fit = settings.family.search().fit(columns, recipe, edges, models)
        model = _ranked(fit.model, columns, edges, np.where(alarms > 0, np.nan, rows.returns))
    return AlarmedModel(model, used, variance, heeds_falls, fit)


def _with_outside(own: Training, rows: Rows, used: Flags, edges: Integers | None) -> Training:
    states, smoothed = replace(own.states, used=used), own.smoothed
    if not used[rows.n_own :].any():
        return Training(states, smoothed)
    evidence = OutsideEvidence(rows.columns[rows.n_own :][used[rows.n_own :]])
    for _ in range(2 if evidence.sharpens(smoothed) else 1):
        states = replace(states, model=evidence.joined(own.states.model, smoothed))
        smoothed = states.smoothed(rows, edges)
    return Training(replace(states, returns=fit_return_laws(rows.returns, smoothed)), smoothed)


def _varying(columns: Floats, settings: Settings) -> Flags:
    enough = observed_rows(np.isnan(columns)) >= settings.rows_to_fit / 4
    used = enough & (np.fmax.reduce(columns, axis=1) - np.fmin.reduce(columns, axis=1) > 1e-10)
    if not used.any():
        raise InputError(
            "These features never change over this history, so they show no regimes. "
            "Check the price column, or choose other features."
        )
    return np.asarray(used)


def _ranked(model: Model, columns: Floats, edges: Integers | None, returns: Floats) -> Model:
    laws = fit_return_laws(returns, model.smooth(columns, edges).smoothed)
    return model.reordered(np.argsort(laws.deviation, kind="stable"))
