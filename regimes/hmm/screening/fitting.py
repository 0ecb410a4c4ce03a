"""A fit that repeated features and a few outliers cannot spoil."""

from dataclasses import dataclass
from typing import Generic

import numpy as np

from regimes.arrays import Flags, Floats, Integers
from regimes.errors import InputError
from regimes.hmm.contract import Fit, Model_co, Recipe, Search, Stop
from regimes.hmm.observations import check_shape
from regimes.hmm.screening.outliers import dominate_a_state, find_outliers, same_states
from regimes.hmm.screening.repeats import Repeats, find_repeats


@dataclass(frozen=True, eq=False)
class Screened(Generic[Model_co]):
    """A fit to the features `repeats.kept`, and what it left out."""

    fit: Fit[Model_co]
    repeats: Repeats
    outliers: Flags  # (features, rows), true where a value was treated as missing


def fit_screened(
    search: Search[Model_co], columns: Floats, recipe: Recipe, edges: Integers
) -> Screened[Model_co]:
    """The plain fit, unless features repeat others or outliers decide its states."""
    check_shape(recipe.n_states, *columns.shape)
    outliers = find_outliers(columns)
    tamed = np.where(outliers, np.nan, columns) if outliers.any() else columns
    repeats = find_repeats(tamed)
    outliers[repeats.repeated] = False
    suspects, none = outliers[repeats.kept], np.zeros_like(outliers)
    if len(repeats.repeated):
        columns, tamed = columns[repeats.kept], tamed[repeats.kept]
    if not suspects.any():
        return Screened(search.fit(columns, recipe, edges), repeats, none)

    plain = _sound_fit(search, columns, recipe, edges)
    if plain is None:
        return Screened(search.fit(tamed, recipe, edges), repeats, outliers)
    path = plain.model.best_path(columns, edges)[0]
    if dominate_a_state(suspects, columns, path):
        # Heavy tails can hold an outlier at no cost to the states, and then the plain fit stands.
        without = search.fit(tamed, recipe, edges)
        if not same_states(path, without.model.best_path(tamed, edges)[0]):
            return Screened(without, repeats, outliers)
    return Screened(plain, repeats, none)


def _sound_fit(
    search: Search[Model_co], columns: Floats, recipe: Recipe, edges: Integers
) -> Fit[Model_co] | None:
    try:
        fit = search.fit(columns, recipe, edges)
    except InputError:
        return None
    return None if fit.floored or fit.stop is Stop.COLLAPSE else fit
