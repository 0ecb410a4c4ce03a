"""Fisher's discriminant, from one product of the table with itself."""

from typing import Self

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, solve_triangular
from scipy.special import softmax
from sklearn.base import BaseEstimator

from regimes.arrays import Floats, Integers


class FisherAxes(BaseEstimator):
    """scikit-learn's eigen LDA with `ShrunkTowardsUnit`, for columns with a mean of zero.

    That copies the rows class by class, takes two covariances and finds an axis for every column.
    Here the covariance within classes is the total less that between them, and only the axes
    that part the classes are found.
    """

    def __init__(self, shrinkage: float) -> None:
        self.shrinkage = shrinkage

    def fit(self, X: Floats, y: Integers) -> Self:
        rows, columns = X.shape
        self.classes_, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
        if rows <= len(sizes):
            raise ValueError("There must be more rows than classes.")
        means = sparse.csc_array((1 / sizes[codes], (codes, np.arange(rows)))) @ X
        weighted = means.T * np.sqrt(sizes / rows)
        within = X.T @ X / rows - weighted @ weighted.T
        root = cholesky((1 - self.shrinkage) * within + self.shrinkage * np.eye(columns))
        turn, spread, _ = np.linalg.svd(solve_triangular(root, weighted, "T"), full_matrices=False)
        count = max(len(sizes) - 1, 1)
        self.axes_: Floats = solve_triangular(root, turn[:, :count])
        self.shares_: Floats = spread[:count] ** 2 / (spread @ spread or 1.0)
        self.centres_: Floats = means @ self.axes_
        self.offsets_: Floats = np.log(sizes / rows) - np.sum(self.centres_**2, axis=1) / 2
        return self

    def transform(self, X: Floats) -> Floats:
        return X @ self.axes_

    def predict_proba(self, X: Floats) -> Floats:
        return np.asarray(softmax(self.transform(X) @ self.centres_.T + self.offsets_, axis=1))
