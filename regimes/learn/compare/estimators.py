"""Small additions to scikit-learn's estimators, for what ordinary tables do to them."""

import threading
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.covariance import empirical_covariance
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

from regimes.arrays import Floats

_ROWS_FOR_STEPS = 1000
_LEAST_SHRINKAGE = 1e-8
_DUAL_SOLVER = threading.Lock()


class StepAwareGaussianNB(GaussianNB):
    """No class's variance falls below that of rounding to the column's own step, step² / 12.

    Otherwise a category or a count that is constant within a class overrules every other column.
    """

    def fit(self, X: Floats, y: Any) -> Self:
        super().fit(X, y)
        sample = X[:: len(X) // _ROWS_FOR_STEPS + 1]
        steps = np.diff(np.sort(np.vstack([sample, X.min(axis=0), X.max(axis=0)]), axis=0), axis=0)
        steps = np.sort(np.where(steps > 0, steps, np.inf), axis=0)
        middle = np.maximum(np.isfinite(steps).sum(axis=0) - 1, 0) // 2
        usual = np.nan_to_num(steps[middle, np.arange(X.shape[1])], posinf=1.0)
        self.var_: Floats = np.maximum(self.var_, usual**2 / 12)
        return self


class ShrunkTowardsUnit(BaseEstimator):
    """A covariance of scaled columns, mixed with the identity so that it always has an inverse.

    scikit-learn's own target is the class's mean variance, which can itself be zero.
    """

    def __init__(self, shrinkage: float) -> None:
        self.shrinkage = shrinkage

    def fit(self, X: Floats) -> Self:
        share = max(self.shrinkage, _LEAST_SHRINKAGE)
        self.covariance_ = (1 - share) * empirical_covariance(X) + share * np.eye(X.shape[1])
        return self


class OneAtATimeLinearSVC(LinearSVC):
    """The dual solver has one random state for the whole process, so threads must take turns."""

    def fit(self, X: Any, y: Any) -> Self:
        with _DUAL_SOLVER:
            super().fit(X, y)
        return self


class OnComponents(TransformerMixin, BaseEstimator):
    """Scaled rows on components that are already found, so that models can share them."""

    def __init__(self, components: Floats) -> None:
        self.components = components

    def fit(self, X: Floats, y: Any = None) -> Self:
        self.n_features_in_ = X.shape[1]
        return self

    def transform(self, X: Floats) -> Floats:
        return X @ self.components.T


class Threshold(TransformerMixin, BaseEstimator):
    """1 where a scaled column is above the threshold. One with two values is yes or no already."""

    def __init__(self, threshold: float) -> None:
        self.threshold = threshold

    def fit(self, X: Floats, y: Any = None) -> Self:
        low, high = X.min(axis=0), X.max(axis=0)
        two_valued = ((low == X) | (high == X)).all(axis=0)
        self.cuts_ = np.where(two_valued, (low + high) / 2, self.threshold)
        return self

    def transform(self, X: Floats) -> Floats:
        return np.asarray(self.cuts_ < X, np.float64)
