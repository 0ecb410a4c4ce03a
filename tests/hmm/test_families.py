"""What every registered family owes to the rest of the product."""

import subprocess
import sys
from dataclasses import fields, replace

import numpy as np
import pytest

from known_states import STATES, X
from regimes.hmm.contract import Recipe
from regimes.hmm.families import FAMILIES

COLUMNS = X.T
RECIPE = Recipe(3, jump_penalty=5.0)


@pytest.fixture(params=FAMILIES)
def family(request):
    return FAMILIES[request.param]


@pytest.fixture
def model(family):
    return family.search().fit(COLUMNS, RECIPE).model


def test_the_next_row_is_filtered_like_any_other(model):
    candidates = model.filter_next(COLUMNS[:, :500], COLUMNS[:, 500:502])
    np.testing.assert_allclose(candidates[:, 0], model.filter(COLUMNS).filtered[:, 500], atol=1e-9)


def test_reordering_only_renumbers(model):
    order = np.array([2, 0, 1])
    renumbered, smoothed = model.reordered(order), model.smooth(COLUMNS).smoothed
    np.testing.assert_allclose(renumbered.smooth(COLUMNS).smoothed, smoothed[order], atol=1e-9)
    np.testing.assert_array_equal(renumbered.transitions, model.transitions[order][:, order])


def test_a_given_start_can_stand_alone(family, model):
    ordered = model.reordered(np.argsort(model.means[:, 0]))
    fit = family.search().fit(COLUMNS, replace(RECIPE, n_starts=0), warm=[ordered])
    assert len(fit.objectives) == 1
    assert (fit.model.best_path(COLUMNS)[0] == STATES).mean() > 0.9
    assert family.search().is_compiled()


def test_options_are_fields_of_the_recipe(family):
    assert set(family.options) <= {field.name for field in fields(Recipe)}


@pytest.mark.parametrize(("name", "count"), [("gaussian", 23), ("student-t", 26), ("jump", 15)])
def test_parameters_are_counted(name, count):
    assert FAMILIES[name].search().fit(COLUMNS, RECIPE).model.free_parameters() == count


def test_help_names_the_families_without_loading_the_compiler():
    command = [sys.executable, "-X", "importtime", "-m", "regimes", "fit", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in run.stdout for name in FAMILIES)
    imported = run.stderr.split()
    assert "regimes.hmm.families" in imported
    assert "numba" not in imported
