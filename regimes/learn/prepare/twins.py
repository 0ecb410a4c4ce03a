"""Rows so alike that one in training would give away the other in a test."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from regimes.arrays import Flags, Floats, Integers
from regimes.errors import Notice
from regimes.learn.prepare.cells import FEW_VALUES
from regimes.learn.prepare.columns import Feature
from regimes.learn.wording import counted

_SUBJECTS_PER_CLASS = 5


def fingerprints(data: Floats) -> Integers:
    """Equal for equal rows. Adding zero makes minus zero plain zero."""
    columns = pd.DataFrame(np.add(data, 0.0, order="F"), copy=False)
    hashes = pd.util.hash_pandas_object(columns, index=False)
    return np.asarray(hashes).view(np.int64)


def rows_coincide(features: Sequence[Feature]) -> bool:
    """Whether a few coarse columns leave so few kinds of row that different cases must look alike.

    Holding out every row of a kind would then test on nothing like the training rows.
    """
    kinds = 0.0
    for feature in features:
        levels = len(pd.unique(feature.values))
        kinds += math.log(levels)
        coarse = levels <= FEW_VALUES or feature.levels is not None
        if not coarse or kinds > math.log(len(feature.values)):
            return False
    return True


def with_subjects(
    twins: Integers, subjects: Iterable[tuple[str, Floats]], y: Floats | Integers
) -> tuple[Integers, str]:
    """Sets of twins joined by the first named identifier that leaves enough sets, and its name."""
    sets, n_rows = pd.factorize(twins)[0], len(y)
    classes = np.zeros(n_rows) if y.dtype.kind == "f" else y
    for name, values in subjects:
        codes = pd.factorize(values)[0]
        ends = (sets[codes >= 0], n_rows + codes[codes >= 0])
        links = sparse.coo_array((np.ones(len(ends[0])), ends), (2 * n_rows, 2 * n_rows))
        joined = connected_components(links, directed=False)[1][sets]
        spread = pd.Series(joined).groupby(classes).nunique()
        if spread.min() >= _SUBJECTS_PER_CLASS and 4 * np.bincount(joined).max() <= n_rows:
            return joined, name
    return twins, ""


def twins_in_test(train: Integers, test: Integers) -> tuple[Flags, tuple[Notice, ...]]:
    """Which test rows are new, given numbers that twins share, and a notice if some are not."""
    unseen = ~np.isin(test, train)
    message = (
        f"{np.sum(~unseen):,} of {counted(len(test), 'test row')} also appear in training, which "
        "flatters the scores."
    )
    if unseen.any():
        message += " The leaderboard also scores the others alone."
    return unseen, () if unseen.all() else (Notice("twins", message),)
