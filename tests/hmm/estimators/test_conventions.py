import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from known_states import FAMILIES, STATES, X
from regimes import InputError

pytestmark = pytest.mark.parametrize("family", FAMILIES)
LENGTHS = [3, 997, 1000]
NOT_KEPT = {
    "check_n_features_in_after_fitting": "too few rows for the states",
    "check_estimators_dtypes": "too few rows for the states",
    "check_fit2d_1sample": "the message speaks of rows, not samples",
    "check_dtype_object": "a cell that is no number raises InputError, not TypeError",
    "check_methods_sample_order_invariance": "the order of rows matters",
    "check_methods_subset_invariance": "a row's neighbours matter",
}


def pipeline(family):
    return Pipeline([("scale", StandardScaler()), ("states", family(3))])


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_own_checks(family):
    check_estimator(family(2), expected_failed_checks=NOT_KEPT)


@pytest.mark.parametrize("y", [STATES, STATES.astype(str), X, np.zeros(len(X))])
def test_a_pipeline_ignores_y(family, y):
    with_y, without = pipeline(family).fit(X, y), pipeline(family).fit(X)
    np.testing.assert_array_equal(with_y.predict_proba(X), without.predict_proba(X))
    assert with_y.score(X, y) == without.score(X)


def test_a_pipeline_passes_lengths_on(family):
    piped = pipeline(family).fit(X, STATES, states__lengths=LENGTHS)
    direct = family(3).fit(StandardScaler().fit_transform(X), lengths=LENGTHS)
    np.testing.assert_array_equal(piped[-1].transmat_, direct.transmat_)


def test_a_grid_search_finds_the_number_of_states(family):
    search = GridSearchCV(family(), {"n_components": [1, 3]}, cv=TimeSeriesSplit(2))
    assert search.fit(X, STATES).best_params_ == {"n_components": 3}


def test_lengths_by_position_are_still_lengths(family):
    pieces = [10] * 200
    by_position, by_name = family(3).fit(X, pieces), family(3).fit(X, lengths=pieces)
    np.testing.assert_array_equal(by_position.transmat_, by_name.transmat_)
    assert not np.array_equal(by_name.transmat_, family(3).fit(X).transmat_)
    assert by_name.score(X, pieces) == by_name.score(X, lengths=pieces) != by_name.score(X)


@pytest.mark.parametrize(
    ("second", "named", "cause"),
    [
        (np.ones(len(X), int), None, "could be y or lengths"),
        ([1000, 999], None, "add up to 2000"),
        (STATES[:-1].astype(str), None, "add up to 2000"),
        (LENGTHS, LENGTHS, "y must have a value for each"),
    ],
)
def test_a_doubtful_second_argument_is_refused(family, second, named, cause):
    for method in (family(3).fit, family(3).fit(X).score):
        with pytest.raises(InputError, match=cause):
            method(X, second, lengths=named)
