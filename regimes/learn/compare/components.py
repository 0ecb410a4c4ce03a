"""The leading principal components of scaled columns, by the cheapest route for their shape."""

import numpy as np
from scipy.linalg import eigh
from sklearn.utils.extmath import randomized_svd

from regimes.arrays import Floats

#: A matrix of products costs the cube of its side to decompose: past this, sketching is quicker.
_LONGEST_SIDE = 1200
_ROUNDING = 1e-12  # of the largest variance


def leading_components(X: Floats, count: int) -> Floats:
    """(components, columns), for an `X` whose columns have a mean of zero."""
    rows, columns = X.shape
    if min(rows, columns) > _LONGEST_SIDE:
        # The sketch's own error is far above that of single precision.
        sketched = randomized_svd(X.astype(np.float32), count, random_state=0)[2]
        return np.asarray(sketched, np.float64)
    variances, vectors = eigh(X.T @ X if rows > columns else X @ X.T, driver="evd")
    variances, vectors = variances[::-1][:count], vectors.T[::-1][:count].copy()
    if rows > columns:
        return np.asarray(vectors)
    # Beyond the rank of the rows there is no direction, and such a component stays zero.
    lengths = np.sqrt(np.where(variances > _ROUNDING * variances[0], variances, np.inf))
    return np.asarray(vectors @ X / lengths[:, None])
