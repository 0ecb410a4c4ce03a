"""Fitting a Gaussian or Student-t hidden Markov model by EM from many starts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regimes.errors import InputError
from regimes.hmm.compiled import Floats, Integers
from regimes.hmm.hard import hard_chain
from regimes.hmm.model import HiddenMarkov
from regimes.hmm.observations import Observations, check_shape, observe, standardise
from regimes.hmm.outcome import Fit, Stop
from regimes.hmm.packing import pack, unpack
from regimes.hmm.race import Race
from regimes.hmm.recursions import chain_of
from regimes.hmm.starts import random_starts
from regimes.hmm.steps import COLLAPSING, CONVERGED, RUNNING, Rules

COVARIANCE_TYPES = ("full", "diag", "tied")

#: (steps so far, share of the starts that go on). SQUAREM works in threes.
_ROUNDS = ((6, 1 / 2), (12, 1 / 6), (21, 1 / 12))
#: Here leaders emerge later.
_ROUNDS_FROM_FOUR_STATES = ((6, 2 / 3), (15, 1 / 4), (27, 1 / 8), (60, 1 / 16))
_SCREEN_BLOCKS, _SCREEN_BLOCK_ROWS = 100, 400
_MOST_STARTS = 64
_FAINT_RIDGE = 1e-6
_FLOOR = 0.03  # of each feature's variance, for data on which every start collapses
_STOPS = {CONVERGED: Stop.CONVERGED, RUNNING: Stop.STEP_LIMIT, COLLAPSING: Stop.COLLAPSE}


@dataclass(frozen=True)
class Recipe:
    """The model to fit, and how hard to search for it."""

    n_states: int = 3
    covariance: str = "full"
    heavy_tails: bool = False
    hard: bool = False  # Viterbi training
    n_starts: int | None = None  # by default, more for more states and for fewer rows
    finish_all: bool = False  # run every start to its end instead of dropping those behind
    max_steps: int = 1000
    tolerance: float = 2e-3
    min_rows: float = 0.0  # a state with fewer has collapsed; never below features + 2
    min_variance_ratio: float = 1e-5
    seed: int = 0


def fit_hmm(
    columns: Floats,
    recipe: Recipe,
    edges: Integers | None = None,
    warm: Sequence[HiddenMarkov] = (),
) -> Fit[HiddenMarkov]:
    """Fit (features, rows) values, in which NaN means missing. `warm` models join the starts."""
    if recipe.covariance not in COVARIANCE_TYPES:
        raise InputError(f"The covariance type must be one of: {', '.join(COVARIANCE_TYPES)}.")
    check_shape(recipe.n_states, *columns.shape)
    scaled, centre, scale = standardise(columns)
    data = observe(scaled, edges)
    n, (d, n_rows) = recipe.n_states, columns.shape
    starts = [_packed(model.rescaled(-centre / scale, 1.0 / scale)) for model in warm]
    count = _default_starts(n, n_rows) if recipe.n_starts is None else recipe.n_starts
    if count:
        rng = np.random.default_rng(recipe.seed)
        starts += list(
            random_starts(data.columns, n, count, recipe.covariance, recipe.heavy_tails, rng)
        )
    vectors = np.array(starts)
    if n_rows > 2 * _SCREEN_BLOCKS * _SCREEN_BLOCK_ROWS and count and not recipe.finish_all:
        vectors = _screen_on_sample(scaled, recipe, vectors)

    race = _race(data, recipe, vectors, floored=False)
    floored = bool(race.statuses[race.standing[0]] == COLLAPSING)
    if floored:
        race = _race(data, recipe, vectors, floored=True)
    best = int(race.standing[0])
    if not np.isfinite(race.objectives[best]):
        raise InputError(f"The data cannot fill {n} states. Use fewer states or more rows.")
    start, transitions, means, covariances, tails = unpack(race.vectors[best].copy(), n, d)
    dof = 1.0 / tails if recipe.heavy_tails else None
    units = float(np.log(scale) @ (n_rows - np.isnan(columns).sum(axis=1)))
    return Fit(
        HiddenMarkov(start, transitions, means, covariances, dof).rescaled(centre, scale),
        _STOPS[int(race.statuses[best])],
        race.trace(best) - units,
        np.where(race.statuses == COLLAPSING, np.nan, race.objectives - units),
        floored,
    )


def _packed(model: HiddenMarkov) -> Floats:
    tails = np.zeros(len(model.start)) if model.dof is None else 1.0 / model.dof
    return pack(model.start, model.transitions, model.means, model.covariances, tails)


def _default_starts(n_states: int, n_rows: int) -> int:
    """More states and fewer rows both mean more local optima; short fits are also cheap."""
    shortness = min(max(math.sqrt(4000 / n_rows), 1.0), 2.0)
    return min(4 * round(shortness * {1: 1, 2: 3, 3: 6, 4: 10}.get(n_states, 16)), _MOST_STARTS)


def _race(data: Observations, recipe: Recipe, vectors: Floats, floored: bool) -> Race:
    n, (d, n_rows) = recipe.n_states, data.columns.shape
    rules = Rules(
        n_states=int(n),
        diagonal=recipe.covariance == "diag",
        tied=recipe.covariance == "tied",
        tolerance=float(recipe.tolerance),
        pseudo_count=0.2 / n**2,  # costs at most 0.2 of log-likelihood in all
        ridge=_FLOOR * n_rows / n if floored else _FAINT_RIDGE,
        min_rows=float(max(recipe.min_rows, d + 2)),
        min_variance_ratio=float(recipe.min_variance_ratio),
    )
    race = Race(chain_of(n), data, rules, vectors, recipe.heavy_tails)
    if recipe.hard:
        race.run_to(_ROUNDS[0][0])  # the best path through a raw guess tends to skip a state
        race = Race(hard_chain(), data, rules, race.vectors, recipe.heavy_tails)
    if not recipe.finish_all and len(vectors) > 1:
        for steps, share in _ROUNDS if n < 4 else _ROUNDS_FROM_FOUR_STATES:
            race.run_to(min(steps, recipe.max_steps))
            race.keep(max(2, math.ceil(share * len(vectors))))
    race.run_to(recipe.max_steps)
    return race


def _screen_on_sample(scaled: Floats, recipe: Recipe, vectors: Floats) -> Floats:
    """The few best optima on blocks spread over a long history."""
    firsts = np.linspace(0, scaled.shape[1] - _SCREEN_BLOCK_ROWS, _SCREEN_BLOCKS).astype(np.int64)
    rows = (firsts[:, None] + np.arange(_SCREEN_BLOCK_ROWS)).ravel()
    sample = observe(scaled[:, rows], np.arange(_SCREEN_BLOCKS + 1) * _SCREEN_BLOCK_ROWS)
    race = _race(sample, recipe, vectors, floored=False)
    race.reopen()
    race.keep(recipe.n_states + 1)
    sound = race.standing[race.statuses[race.standing] != COLLAPSING]
    return race.vectors[sound] if len(sound) else vectors
