import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from known_states import FAMILIES, STATES, X, truth
from regimes import InputError, threads


@pytest.mark.parametrize("family", FAMILIES)
class TestEveryFamily:
    def test_finds_the_states(self, family):
        model = family(3).fit(X)
        assert model.converged_
        assert (model.predict(X) == STATES).mean() > 0.9
        np.testing.assert_allclose(model.means_, truth().means_, atol=0.6)

    def test_units_change_nothing(self, family):
        scale, shift = np.array([1e-6, 1e7]), np.array([3e-4, -1e9])
        plain, scaled = family(3).fit(X), family(3).fit(X * scale + shift)
        np.testing.assert_array_equal(plain.predict(X), scaled.predict(X * scale + shift))
        np.testing.assert_allclose((scaled.means_ - shift) / scale, plain.means_, atol=1e-3)

    def test_cores_change_nothing(self, family, monkeypatch):
        fits = []
        for cores in (1, 2, 5):
            monkeypatch.setattr(threads, "core_count", lambda cores=cores: cores)
            fits.append(family(3, random_state=7).fit(X).means_)
        np.testing.assert_array_equal(fits[0], fits[1])
        np.testing.assert_array_equal(fits[0], fits[2])

    def test_filtering_ignores_later_rows(self, family):
        model = family(3).fit(X)
        np.testing.assert_allclose(
            model.filter_proba(X)[:777], model.filter_proba(X[:777]), atol=1e-12
        )
        np.testing.assert_allclose(model.filter_proba(X)[-1], model.predict_proba(X)[-1], atol=1e-9)

    def test_rows_with_gaps_still_count(self, family):
        gappy = X.copy()
        gappy[np.random.default_rng(0).random(len(X)) < 0.4, 1] = np.nan
        np.testing.assert_allclose(family(3).fit(gappy).means_, truth().means_, atol=0.6)

    def test_scikit_learn_conventions(self, family):
        model = clone(family(n_components=2).set_params(n_components=3))
        with pytest.raises(NotFittedError):
            model.predict(X)
        frame = pd.DataFrame(X, columns=["a", "b"])
        restored = pickle.loads(pickle.dumps(model.fit(frame)))
        assert list(restored.feature_names_in_) == ["a", "b"]
        pipeline = make_pipeline(StandardScaler(), clone(model)).fit(X)
        np.testing.assert_array_equal(pipeline.predict(X), restored.predict(frame))

    @pytest.mark.parametrize(
        ("rows", "cause"),
        [
            (X[:10], "at least 24 rows"),
            (np.c_[X[:, 0], np.full(len(X), 0.1)], "never changes"),
            (np.where(X > 9, np.inf, X), "infinity"),
            (np.where(X > 9, 1e300, X), "values beyond"),
            (X[:, 0], "2D"),
        ],
    )
    def test_unusable_rows_are_refused(self, family, rows, cause):
        with pytest.raises(InputError, match=cause):
            family(3).fit(rows)
