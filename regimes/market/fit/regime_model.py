"""One fit: a model whose states are ranked by risk, named, and given return laws.

A hindsight fit, each walk-forward step and each shuffle of the reality check all come here.
"""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from regimes.arrays import Flags, Floats, Integers
from regimes.covariances import observed_rows
from regimes.errors import InputError, Notice
from regimes.hmm.contract import Fit, Model, Recipe, Stop
from regimes.market.fit.ladder import ladder_prior, regime_names
from regimes.market.fit.outside_evidence import OutsideEvidence, measured
from regimes.market.fit.return_laws import ReturnLaws, fit_return_laws
from regimes.market.fit.rows import Rows
from regimes.market.settings import Settings
from regimes.threads import one_core, worth_threads

_ALARM_FROM = 3.0  # deviations
_RULED_OUT = 1e4


@dataclass(frozen=True, eq=False)
class RegimeModel:
    """State 0 is the calmest. Probabilities are (states, rows)."""

    model: Model
    used: Flags  # the features that varied in training
    returns: ReturnLaws
    long_run_variance: float  # the mean squared return of all the training rows
    heeds_falls: bool  # whether a sharp fall short of a crash raises an alarm
    fit: Fit[Model]
    alarm_from: float = _ALARM_FROM
    ruled_out: float = _RULED_OUT

    @property
    def names(self) -> tuple[str, ...]:
        """Calmest first."""
        return regime_names(len(self.model.transitions))

    def alarms(self, news: Floats) -> Floats:
        """The log odds that each bar's own return gives against every state but the last."""
        variance = self.long_run_variance
        return _alarms(news, variance, self.heeds_falls, self.alarm_from, self.ruled_out)

    def filtered(self, rows: Rows) -> Floats:
        """Given each row and the rows before it."""
        filtered = self.model.filter(rows.columns_of(self.used), None, self._lasting(rows)).filtered
        # A bad tick alarms on its own day, and is forgotten once the next bar undoes it.
        if (passing := np.isnan(rows.returns)).any():
            filtered[:-1, passing] *= np.exp(-self.alarms(rows.news[passing]).clip(max=700))
            filtered[:, passing] /= filtered[:, passing].sum(axis=0)
        return filtered

    def filtered_next(self, rows: Rows, candidates: Rows) -> Floats:
        """What each candidate would give, were it the next row."""
        return self.model.filter_next(
            rows.columns_of(self.used),
            candidates.columns_of(self.used),
            np.append(self._lasting(rows), self.alarms(candidates.news)),
        )

    def smoothed(self, rows: Rows, edges: Integers | None = None) -> Floats:
        """Given all rows."""
        return self.model.smooth(rows.columns_of(self.used), edges, self._lasting(rows)).smoothed

    def best_path(self, rows: Rows) -> Integers:
        """The single most likely path, given all rows."""
        return self.model.best_path(rows.columns_of(self.used), None, self._lasting(rows))[0]

    def log_likelihood(self, rows: Rows) -> float:
        """The textbook's, in which every row counts in full. NaN for a model that has none."""
        return self.model.log_likelihood(rows.columns_of(self.used))

    @property
    def usual_lengths(self) -> Floats:
        """The mean length of a stay in each state, in bars, that the transitions imply."""
        return 1.0 / (1.0 - np.diag(self.model.transitions))

    def notices(self) -> tuple[Notice, ...]:
        """What the user should know about how the fit went."""
        messages = [] if self.fit.stop is Stop.CONVERGED else [self.fit.stop.explanation]
        messages += self.fit.remedies
        return tuple(Notice("fit", message) for message in messages)

    def _lasting(self, rows: Rows) -> Floats:
        return self.alarms(_settled_news(rows))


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
    used = _varying(rows.columns, settings)
    if rows.n_own < len(used) and settings.family.takes_prior and not settings.plain:
        if rows.n_own:
            warm = [replace(one, model=one.fit.model, used=one.used[: rows.n_own]) for one in warm]
            own = train(
                rows.own(),
                settings,
                warm=warm,
                n_starts=n_starts,
                finish_all=finish_all,
                edges=edges,
            )
            return _with_outside(own, rows, used, edges)
        rows = measured(rows)
    columns, ladder = rows.columns_of(used), on_ladder(rows, settings)
    variance = float(np.square(rows.returns[~np.isnan(rows.returns)]).mean())
    heeds_falls = ladder and rows.n_own > 0
    alarms = _alarms(_settled_news(rows), variance, heeds_falls)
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

    smoothed = model.smooth(columns, edges, alarms).smoothed
    laws = fit_return_laws(rows.returns, smoothed)
    # Two low rungs can end up the wrong way round. The top one is held in place by the alarms.
    order = np.append(np.argsort(laws.deviation[:-1], kind="stable"), settings.states - 1)
    states = RegimeModel(
        model.reordered(order), used, laws.reordered(order), variance, heeds_falls, fit
    )
    return Training(states, smoothed[order])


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


def _settled_news(rows: Rows) -> Floats:
    return np.where(np.isnan(rows.returns), 0.0, rows.news)


def _alarms(
    news: Floats,
    variance: float,
    heeds_falls: bool,
    start: float = _ALARM_FROM,
    most: float = _RULED_OUT,
) -> Floats:
    """A bar's own fall is fresh evidence, which a window of many bars would dilute."""
    if not heeds_falls:
        return np.where(news == -math.inf, most, 0.0)
    squares = np.fmin(news, 0.0) ** 2 / max(variance, 1e-300)
    return np.asarray((squares - start**2).clip(0.0, most))
