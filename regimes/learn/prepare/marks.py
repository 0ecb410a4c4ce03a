"""Rows of a new file that hold something which a model never learned from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np
import pandas as pd

from regimes.arrays import Flags, Floats
from regimes.errors import Notice
from regimes.learn.prepare.cells import stray_cells
from regimes.learn.prepare.columns import Feature
from regimes.learn.wording import counted, listed

_FAR = 2  # standard deviations beyond the training rows' range
_MOST_NAMED = 4  # marks written out for one row


class Doubt(Enum):
    """In the words that the user reads."""

    NEW_VALUE = "a value that training never saw"
    WORD = "a word in place of a number"
    NO_NUMBER = "a gap in place of a number"
    GAP = "a gap where training had none"
    FAR_OUT = "a number far outside training's range"
    NOTHING = "nothing to predict from"
    NEW_TERMS = "no term that training saw"


class Mark(NamedTuple):
    """`column` is empty for a doubt about whole rows, which then get no answer."""

    doubt: Doubt
    rows: Flags
    column: str = ""


@dataclass(frozen=True, eq=False)
class Marks:
    n_rows: int
    found: Sequence[Mark]

    @property
    def unanswerable(self) -> Flags:
        return self._any(mark for mark in self.found if not mark.column)

    @property
    def remarks(self) -> pd.Series:
        """Each row's doubts in words, missing where it has none."""
        texts, counts = np.full(self.n_rows, "", object), np.zeros(self.n_rows, int)
        for doubt, rows, column in self.found:
            counts += rows
            remark = f"{column}: {doubt.value}" if column else doubt.value
            texts[rows & (counts <= _MOST_NAMED)] += f". {remark}"
        texts[counts > _MOST_NAMED] += ". And more"
        return pd.Series(texts, dtype="str").str[2:].where(counts > 0)

    def notices(self, noun: str = "row") -> tuple[Notice, ...]:
        """One for each kind of doubt, with its count of rows and its columns."""
        notices = []
        for doubt in Doubt:
            marks = [mark for mark in self.found if mark.doubt is doubt and mark.rows.any()]
            if marks:
                where = f", in {listed(m.column for m in marks)}" if marks[0].column else ""
                message = f"{counted(int(self._any(marks).sum()), noun)} with {doubt.value}{where}."
                notices.append(Notice(doubt.name.lower(), message))
        return tuple(notices)

    def _any(self, marks: Iterable[Mark]) -> Flags:
        rows = np.zeros(self.n_rows, bool)
        for mark in marks:
            rows |= mark.rows
        return rows


def mark_rows(
    features: Sequence[Feature], training: Floats, frame: pd.DataFrame, data: Floats
) -> Marks:
    """`data` is `frame` in the form of `training`, with a column for each feature."""
    found, useless = [], np.isnan(data)
    for k, feature in enumerate(features):
        for doubt, rows in _doubts(feature, training[:, k], frame[feature.name], data[:, k]):
            if rows.any():
                found.append(Mark(doubt, rows, feature.name))
            if doubt is Doubt.NEW_VALUE:
                useless[:, k] |= rows
    nothing = np.asarray(useless.all(axis=1))
    # The gaps of an empty row go without saying.
    gaps = (Doubt.GAP, Doubt.NO_NUMBER)
    found = [m._replace(rows=m.rows & ~nothing) if m.doubt in gaps else m for m in found]
    return Marks(len(data), [Mark(Doubt.NOTHING, nothing), *found])


def _doubts(
    feature: Feature, trained: Floats, cells: pd.Series, values: Floats
) -> Iterator[tuple[Doubt, Flags]]:
    known, gaps = trained[np.isfinite(trained)], np.isnan(values)
    if feature.levels is not None:
        yield Doubt.NEW_VALUE, ~gaps & ~np.isin(values, known)
        if len(known) == len(trained):  # otherwise a gap is one of the levels
            yield Doubt.GAP, gaps
    else:
        words = stray_cells(cells, values)
        yield Doubt.WORD, words
        yield Doubt.NO_NUMBER, gaps & ~words
        if len(known):
            room = _FAR * known.std()
            yield Doubt.FAR_OUT, (values < known.min() - room) | (values > known.max() + room)
