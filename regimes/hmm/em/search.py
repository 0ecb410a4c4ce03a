"""Fitting a hidden Markov model by EM from many starts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regimes.arrays import Floats, Integers
from regimes.covariances import observed_rows
from regimes.errors import InputError
from regimes.hmm.compiler.kernels import as_floats, is_compiled
from regimes.hmm.contract import Fit, Prior, Recipe, Stop
from regimes.hmm.em.packing import pack, pack_model, unpack
from regimes.hmm.em.race import Race
from regimes.hmm.em.rounds import thin_out
from regimes.hmm.em.squarem import COLLAPSING, CONVERGED, RUNNING, advance
from regimes.hmm.em.starts import random_starts
from regimes.hmm.em.viterbi_training import hard_chain
from regimes.hmm.em.workspace import Rules
from regimes.hmm.emissions.gaussian import Gaussian
from regimes.hmm.inference.recursions import chain_of
from regimes.hmm.markov import HiddenMarkov
from regimes.hmm.observations import Observations, check_shape, observe, standardise

COVARIANCE_TYPES = ("full", "diag", "tied")
MAX_STEPS = 1000

_SCREEN_BLOCKS, _SCREEN_BLOCK_ROWS = 100, 400
_MOST_STARTS = 64
_SOFT_STEPS = 6  # before Viterbi training: the best path through a raw guess tends to skip a state
_FAINT_RIDGE = 1e-6
_FLOOR = 0.03  # of each feature's variance, for data on which every start collapses
_HELD_UP = (
    "Every start shrank a state onto a few or repeated values, so variances were held up. "
    "Fewer states may suit this history better."
)
_STOPS = {CONVERGED: Stop.CONVERGED, RUNNING: Stop.STEP_LIMIT, COLLAPSING: Stop.COLLAPSE}


@dataclass(frozen=True)
class EMSearch:
    """Fits hidden Markov models with one kind of emissions."""

    emissions: type[Gaussian]

    def fit(
        self,
        columns: Floats,
        recipe: Recipe,
        edges: Integers | None = None,
        warm: Sequence[HiddenMarkov] = (),
    ) -> Fit[HiddenMarkov]:
        """The best of the random starts and the `warm` ones."""
        if recipe.covariance not in COVARIANCE_TYPES:
            raise InputError(f"The covariance type must be one of: {', '.join(COVARIANCE_TYPES)}.")
        n, (d, n_rows) = recipe.n_states, columns.shape
        check_shape(n, d, n_rows)
        scaled, centre, scale = standardise(columns)
        data = observe(scaled, edges)
        if recipe.prior:
            prior = _standardised(recipe.prior, centre, scale)
            recipe, vectors = replace(recipe, prior=prior), self._start_from(prior)
        else:
            if warm and recipe.n_starts is None:  # a stated number of starts are all run
                recipe = replace(recipe, n_starts=_default_starts(n, n_rows))
            given = [pack_model(model, centre, scale) for model in warm]
            vectors = self._starts(scaled, data, recipe, given)

        race = _race(data, recipe, vectors, floored=False)
        floored = bool(race.statuses[race.standing[0]] == COLLAPSING)
        if floored:
            race = _race(data, recipe, vectors, floored=True)
        best = int(race.standing[0])
        if not np.isfinite(race.objectives[best]):
            raise InputError(f"The data cannot fill {n} states. Use fewer states or more rows.")

        start, transitions, means, covariances, tails = unpack(race.vectors[best].copy(), n, d)
        emissions = self.emissions.with_tails(means, covariances, tails).rescaled(centre, scale)
        # Standardising raised the log density of each observed value by the log of its scale.
        units = float(np.log(scale) @ observed_rows(np.isnan(columns)))
        units *= recipe.row_weight
        return Fit(
            HiddenMarkov(start, transitions, emissions, recipe.row_weight),
            _STOPS[int(race.statuses[best])],
            race.trace(best) - units,
            np.where(race.statuses == COLLAPSING, np.nan, race.objectives - units)[race.entered],
            floored,
            remedies=(_HELD_UP,) if floored else (),
        )

    def is_compiled(self) -> bool:
        """Whether this process has compiled EM, or loaded it from disk."""
        return is_compiled(advance)

    def _start_from(self, prior: Prior) -> Floats:
        rows = prior.moves.sum(axis=1)
        tails = np.full(len(rows), self.emissions.first_tail)
        chain = (rows / rows.sum(), prior.moves / rows[:, None])
        return pack(*chain, prior.means, prior.covariances, tails)[None]

    def _starts(
        self, scaled: Floats, data: Observations, recipe: Recipe, given: list[Floats]
    ) -> Floats:
        n, n_rows = recipe.n_states, scaled.shape[1]
        count = _default_starts(n, n_rows) if recipe.n_starts is None else recipe.n_starts
        if count == 0:
            return np.array(given)
        rng, tail = np.random.default_rng(recipe.seed), self.emissions.first_tail
        guessed = random_starts(data.columns, n, count, recipe.covariance, tail, rng)
        vectors = np.array([*given, *guessed])
        if n_rows > 2 * _SCREEN_BLOCKS * _SCREEN_BLOCK_ROWS and not recipe.finish_all:
            return _screen_on_sample(scaled, recipe, vectors)
        return vectors


def _standardised(prior: Prior, centre: Floats, scale: Floats) -> Prior:
    return Prior(
        prior.moves, (prior.means - centre) / scale, prior.covariances / np.outer(scale, scale)
    )


def _default_starts(n_states: int, n_rows: int) -> int:
    """More states and fewer rows both mean more local optima; short fits are also cheap."""
    shortness = min(max(math.sqrt(4000 / n_rows), 1.0), 2.0)
    return min(4 * round(shortness * {1: 1, 2: 3, 3: 6, 4: 10}.get(n_states, 16)), _MOST_STARTS)


def _race(data: Observations, recipe: Recipe, vectors: Floats, floored: bool) -> Race:
    n, (d, n_rows) = recipe.n_states, data.columns.shape
    prior = recipe.prior or Prior(np.zeros((n, n)), np.zeros((n, d)), np.zeros((n, d, d)))
    prior_rows = prior.moves.sum(axis=1)
    faint = 0.2 / n**2  # costs at most 0.2 of log-likelihood in all
    rules = Rules(  # a prior's imagined rows keep any state from collapsing
        n_states=int(n),
        diagonal=recipe.covariance == "diag",
        tied=recipe.covariance == "tied",
        tolerance=float(recipe.tolerance),
        row_weight=float(recipe.row_weight),
        alarms=as_floats([[] if recipe.alarms is None else recipe.alarms]),
        pseudo_counts=np.append(prior_rows, prior.moves) + (0.0 if recipe.prior else faint),
        prior_rows=prior_rows,
        prior_means=as_floats(prior.means),
        prior_covariances=as_floats(prior.covariances),
        ridge=_FLOOR * n_rows / n if floored else _FAINT_RIDGE,
        min_rows=1e-100 if recipe.prior else float(max(recipe.min_rows, d + 2)),
        min_variance_ratio=0.0 if recipe.prior else float(recipe.min_variance_ratio),
    )
    max_steps = recipe.max_steps or MAX_STEPS
    race = Race(chain_of(n), data, rules, vectors)
    if recipe.hard:
        race.run_to(_SOFT_STEPS)
        race = Race(hard_chain(), data, rules, race.vectors)
    if not recipe.finish_all and len(vectors) > 1:
        thin_out(race, recipe, d * n_rows, max_steps)
    race.run_to(max_steps)
    return race


def _screen_on_sample(scaled: Floats, recipe: Recipe, vectors: Floats) -> Floats:
    """The few best optima on blocks spread over a long history."""
    firsts = np.linspace(0, scaled.shape[1] - _SCREEN_BLOCK_ROWS, _SCREEN_BLOCKS).astype(np.int64)
    rows = (firsts[:, None] + np.arange(_SCREEN_BLOCK_ROWS)).ravel()
    sample = observe(scaled[:, rows], np.arange(_SCREEN_BLOCKS + 1) * _SCREEN_BLOCK_ROWS)
    race = _race(sample, replace(recipe, alarms=None), vectors, floored=False)
    race.reopen()
    race.keep(recipe.n_states + 1)
    sound = race.standing[race.statuses[race.standing] != COLLAPSING]
    return race.vectors[sound] if len(sound) else vectors
