"""Gaps filled, categories spelled out and columns scaled, as the training rows dictate."""

from collections.abc import Sequence

import numpy as np

from regimes.arrays import Flags, Floats, Integers
from regimes.errors import InputError
from regimes.learn.prepare.columns import Feature

_MOST_LEVELS = 30
_MOST_INDICATOR_CELLS = 30_000_000
_GAP = -2.0  # a category's code where it is missing
_FURTHEST = 1e12  # standard deviations: keeps squares and single precision finite


class TableEncoder:
    """Numbers come first, then a column of 0 and 1 for each common level of each category."""

    def __init__(self, features: Sequence[Feature], data: Floats) -> None:
        self._features = features
        self._numbers = [k for k, feature in enumerate(features) if feature.levels is None]
        categories = [k for k, feature in enumerate(features) if feature.levels is not None]
        affordable = _MOST_INDICATOR_CELLS // max(len(categories) * len(data), 1)
        most = int(np.clip(affordable, 3, _MOST_LEVELS))
        counts = {
            k: np.unique(np.nan_to_num(data[:, k], nan=_GAP), return_counts=True)
            for k in categories
        }
        self._levels = {k: _common_levels(*counts[k], most) for k in categories}
        self._pairs = {k: pair for k, pair in counts.items() if len(pair[0]) == 2}

        self._fill = data.mean(axis=0)[self._numbers]
        for k in np.flatnonzero(np.isnan(self._fill)):
            column = data[:, self._numbers[k]]
            known = column[np.isfinite(column)]
            self._fill[k] = np.median(known) if len(known) else 0.0
        filled = self._filled(data)
        self.centre: Floats = filled.mean(axis=0)
        varies = (filled != filled[:1]).any(axis=0)
        filled -= self.centre
        spread = np.sqrt(np.einsum("ij,ij->j", filled, filled) / len(filled))
        # An infinite scale silences a column that these rows say nothing about.
        self.scale: Floats = np.where(varies & (spread > 0), spread, np.inf)

    @property
    def n_numbers(self) -> int:
        return len(self._numbers)

    @property
    def names(self) -> list[str]:
        """The name of each encoded column."""
        names = [self._features[k].name for k in self._numbers]
        for k, codes in self._levels.items():
            name, levels = self._features[k].name, self._features[k].levels
            assert levels is not None
            names += [
                f"{name} is missing" if code == _GAP else f"{name} = {levels[int(code)]}"
                for code in codes
            ]
        return names

    @property
    def sources(self) -> list[str]:
        """The table's column behind each encoded one."""
        spelled = [k for k, codes in self._levels.items() for _ in codes]
        return [self._features[k].name for k in self._numbers + spelled]

    def encode(self, data: Floats, view: str) -> Floats:
        """`view` is "scaled", "plain" for the table's own units, or "counts" to insist on those."""
        filled = self._filled(data)
        if view == "scaled":
            filled -= self.centre
            filled /= self.scale
            return filled.clip(-_FURTHEST, _FURTHEST, out=filled)
        if view == "counts":
            for k in self._numbers:
                if not are_counts(data[:, k]):
                    raise InputError(
                        f"This model is for counts, and {self._features[k].name} has negative "
                        "or fractional values. Use another model, or leave the column out."
                    )
        return filled

    def _filled(self, data: Floats) -> Floats:
        numbers = data.take(self._numbers, axis=1) if self._levels else data.copy()
        np.copyto(numbers, self._fill, where=np.isnan(numbers))
        indicators = [self._indicators(k, data[:, [k]]) for k in self._levels]
        return np.hstack([numbers, *indicators]) if indicators else numbers

    def _indicators(self, k: int, column: Floats) -> Flags | Floats:
        codes = np.nan_to_num(column, nan=_GAP)
        indicators: Flags = codes == self._levels[k]
        if k not in self._pairs:
            return indicators
        # With one column for two levels, zero would make a third value pass for the first.
        levels, counts = self._pairs[k]
        return np.where(np.isin(codes, levels), indicators, counts[1] / counts.sum())


def are_counts(values: Floats) -> bool:
    return not ((values < 0) | (values > np.floor(values))).any()


def _common_levels(levels: Floats, counts: Integers, most: int) -> Floats:
    """Of two levels, one says it all."""
    if len(levels) == 2:
        return levels[1:]
    return np.sort(levels[np.argsort(-counts, kind="stable")[:most]])
