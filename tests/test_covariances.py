import numpy as np
import pytest

from regimes.covariances import centred, observed_rows


@pytest.mark.parametrize("share_missing", [0.0, 0.3])
def test_features_are_centred_on_their_observed_rows(share_missing):
    random = np.random.default_rng(0)
    columns = random.normal(5, 2, (3, 200))
    columns[random.random(columns.shape) < share_missing] = np.nan
    offsets, means, missing = centred(columns)
    np.testing.assert_allclose(means, np.nanmean(columns, axis=1))
    np.testing.assert_allclose(offsets, np.nan_to_num(columns - means[:, None]))
    np.testing.assert_array_equal(observed_rows(missing), np.isfinite(columns).sum(axis=1))
