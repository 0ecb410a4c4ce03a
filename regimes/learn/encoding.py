"""Gaps filled, categories spelled out and columns scaled, as the training rows dictate."""

from collections.abc import Sequence

import numpy as np

from regimes.arrays import Floats
from regimes.errors import InputError
from regimes.learn.columns import Feature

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
        self._levels = {k: _common_levels(data[:, k], most) for k in categories}

        numbers = data[:, self._numbers]
        self._fill = numbers.mean(axis=0)
        for k in np.flatnonzero(np.isnan(self._fill)):
            known = numbers[np.isfinite(numbers[:, k]), k]
            self._fill[k] = np.median(known) if len(known) else 0.0
        filled = self._filled(data)
        self.centre: Floats = filled.mean(axis=0)
        # An infinite scale silences a column that these rows say nothing about.
        spread = filled.std(axis=0)
        self.scale: Floats = np.where((np.ptp(filled, axis=0) > 0) & (spread > 0), spread, np.inf)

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
        numbers = data.take(self._numbers, axis=1)
        np.copyto(numbers, self._fill, where=np.isnan(numbers))
        indicators = [
            np.nan_to_num(data[:, [k]], nan=_GAP) == codes for k, codes in self._levels.items()
        ]
        return np.hstack([numbers, *indicators]) if indicators else numbers


def are_counts(values: Floats) -> bool:
    return not ((values < 0) | (values > np.floor(values))).any()


def _common_levels(codes: Floats, most: int) -> Floats:
    """Of two levels, one says it all."""
    levels, counts = np.unique(np.nan_to_num(codes, nan=_GAP), return_counts=True)
    if len(levels) == 2:
        return levels[1:]
    return np.sort(levels[np.argsort(-counts, kind="stable")[:most]])
