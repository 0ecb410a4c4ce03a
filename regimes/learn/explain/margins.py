"""The geometry of a fitted support vector classifier."""

from copy import copy
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.svm import SVC, LinearSVC, NuSVC

from regimes.arrays import Floats, Integers

THE_REST = -1


def is_svm(estimator: Any) -> bool:
    return isinstance(estimator, SVC | NuSVC | LinearSVC)


def boundaries(svm: Any) -> list[tuple[int, int]]:
    """The two sides of each boundary, as positions in `classes_`. The first is the positive one."""
    n_classes = len(svm.classes_)
    if n_classes == 2:
        return [(1, 0)]
    if isinstance(svm, LinearSVC):
        return [(k, THE_REST) for k in range(n_classes)]
    return list(combinations(range(n_classes), 2))


def decisions(svm: Any, X: Floats) -> Floats:
    """(rows, boundaries) values that are zero on a boundary, and 1 or -1 on its margins."""
    if not isinstance(svm, LinearSVC):
        svm = copy(svm).set_params(decision_function_shape="ovo")
    return np.asarray(svm.decision_function(X)).reshape(len(X), -1)


def weight_norms(svm: Any, learned: Floats) -> Floats:
    """A decision divided by its boundary's norm is a distance, in the kernel's own space.

    `learned` are the rows that it was trained on. NaN where a sigmoid kernel has no such space.
    """
    if isinstance(svm, LinearSVC):
        squares = np.sum(svm.coef_**2, axis=1)
    else:
        # |w|² is the sum over support vectors of their coefficient times w·x.
        products = decisions(svm, learned[svm.support_]) - svm.intercept_
        owner = np.repeat(np.arange(len(svm.classes_)), svm.n_support_)
        squares = np.array(
            [
                svm.dual_coef_[high - 1, owner == low] @ products[owner == low, k]
                + svm.dual_coef_[low, owner == high] @ products[owner == high, k]
                for k, (low, high) in enumerate(map(sorted, boundaries(svm)))
            ]
        )
    return np.sqrt(np.where(squares > 0, squares, np.nan))


def clearance(svm: Any, X: Floats, winners: Integers) -> Floats:
    """Each row's smallest decision in favour of its winning class. It is 1 on a margin."""
    values, least = decisions(svm, X), np.full(len(X), np.inf)
    for column, (positive, negative) in zip(values.T, boundaries(svm), strict=True):
        favour = np.select([winners == positive, winners == negative], [column, -column], np.inf)
        least = np.minimum(least, favour)
    return least


def support_vectors(svm: Any, X: Floats, y: Integers) -> Integers:
    """The training rows that hold a boundary in place: on a margin, or on its wrong side."""
    if not isinstance(svm, LinearSVC):
        return np.asarray(svm.support_, np.int64)
    positives = svm.classes_[[positive for positive, _ in boundaries(svm)]]
    sides = np.where(y[:, None] == positives, 1, -1)
    return np.flatnonzero((sides * decisions(svm, X) <= 1).any(axis=1))
