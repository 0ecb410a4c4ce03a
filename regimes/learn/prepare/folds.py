"""Which rows train a model, and which test it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import TimeSeriesSplit

from regimes.arrays import Floats, Integers
from regimes.errors import InputError
from regimes.learn.wording import counted
from regimes.options import require_whole

_MOST_ROWS_FOR_THREE_REPEATS = 2000
_FEWEST_TO_TRAIN = 3  # rows of one class


class Fold(NamedTuple):
    train: Integers
    test: Integers


@dataclass(frozen=True)
class Plan:
    """How to validate. With `repeats` at None, small tables get three and the rest two."""

    folds: int = 5
    repeats: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        require_whole("folds", self.folds, 2)
        require_whole("repeats", 1 if self.repeats is None else self.repeats, 1)
        require_whole("seed", self.seed, 0)


@dataclass(frozen=True, eq=False)
class Validation:
    """The first `per_round` folds test no row twice. Any others repeat them, reshuffled."""

    folds: tuple[Fold, ...]
    per_round: int
    description: str

    @property
    def tested(self) -> Integers:
        """The test rows of the first round, fold after fold."""
        return np.concatenate([fold.test for fold in self.folds[: self.per_round]])


def shuffled_folds(
    y: Floats | Integers, twins: Integers, plan: Plan, subject: str = ""
) -> Validation:
    """Stratified by class codes, or by rank for floats. Rows with equal `twins` stay together.

    Sets of twins are dealt out like cards. StratifiedGroupKFold takes seconds on large tables.
    """
    groups = pd.factorize(twins)[0]
    n_groups = groups.max() + 1
    if n_groups < 2 * _FEWEST_TO_TRAIN:
        raise InputError(
            f"There are only {counted(n_groups, 'different row')}, too few to train on some and "
            "test on others. Add rows or columns."
        )
    n_folds = min(plan.folds, n_groups // 2)
    strata = np.empty(n_groups, np.int64)
    if y.dtype.kind == "f":
        strata[groups] = np.argsort(np.argsort(y))
        strata = np.argsort(np.argsort(strata)) // n_folds
    else:
        sizes = np.bincount(y.astype(np.int64))
        n_folds = min(n_folds, int(sizes.min()))
        # Twins that disagree count for their rarest class, which is written last.
        rarest_last = np.argsort(-sizes[y.astype(np.int64)], kind="stable")
        strata[groups[rarest_last]] = y[rarest_last]

    repeats = plan.repeats or (3 if len(y) <= _MOST_ROWS_FOR_THREE_REPEATS else 2)
    random, folds = np.random.default_rng(plan.seed), []
    for _ in range(repeats):
        dealt = np.empty(n_groups, np.int64)
        dealt[np.lexsort((random.random(n_groups), strata))] = np.arange(n_groups) % n_folds
        of_row = dealt[groups]
        folds += [
            Fold(np.flatnonzero(of_row != k), np.flatnonzero(of_row == k)) for k in range(n_folds)
        ]
    description = f"{n_folds} stratified folds"
    if repeats > 1:
        description += f", repeated {repeats} times"
    if subject:
        description += f", with the rows of each {subject} kept in one fold"
    elif n_groups < len(y):
        description += f", with duplicates ({counted(len(y) - n_groups)}) kept in one fold"
    return Validation(tuple(folds), n_folds, description)


def chronological_folds(y: Floats | Integers, times: Floats, gap: int, plan: Plan) -> Validation:
    """Train on the past and test on what follows, with `gap` different times left out between."""
    require_whole("gap", gap, 0)
    distinct, steps = np.unique(times, return_inverse=True)
    block = (len(distinct) - gap) // (plan.folds + 1)
    splitter = TimeSeriesSplit(plan.folds, test_size=block, gap=gap)
    folds = []
    for past, future in splitter.split(distinct) if block > 0 else ():
        train = np.flatnonzero(steps <= past[-1])
        if y.dtype.kind != "f":  # a class that has barely appeared yet cannot be learned
            codes = y[train].astype(np.int64)
            train = train[np.bincount(codes)[codes] >= _FEWEST_TO_TRAIN]
        if len(np.unique(y[train])) > 1:
            folds.append(Fold(train, np.flatnonzero((steps >= future[0]) & (steps <= future[-1]))))
    if len(folds) < 2:
        raise InputError(
            f"With {counted(len(distinct), 'time step')} and a gap of {gap:,}, too little of the "
            "past is left to learn from. Use more rows or a shorter gap, or turn time order off."
        )
    description = f"{len(folds)} chronological folds, with a gap of {counted(gap, 'step')}"
    return Validation(tuple(folds), len(folds), description)


def separate_test(n_train: int, n_test: int) -> Validation:
    """The test file's rows follow the training table's."""
    fold = Fold(np.arange(n_train), n_train + np.arange(n_test))
    return Validation((fold,), 1, f"a separate test file of {counted(n_test)}")
