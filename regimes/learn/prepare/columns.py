"""What each column of a table holds, and whether a model can learn from it."""

import re
from dataclasses import dataclass, field
from enum import Enum

import numpy as np
import pandas as pd

from regimes.arrays import Floats
from regimes.data.parsing.vocabulary import fold
from regimes.errors import InputError
from regimes.learn.prepare.cells import (
    FEW_VALUES,
    as_numbers,
    moments_in,
    numbers_in,
    stray_cells,
)
from regimes.learn.prepare.labels import find_labels, labels_of

_IDENTIFIER_NAME = re.compile(
    r"\b(?:id|uuid|guid)$|^id\b|^(?:subject|patient|participant)$|编号|序号|編號|代码|番号"
)
# These also name measurements, so they count only where every value differs.
_COUNTER_NAME = re.compile(
    r"\b(?:no|nr|number|code|key|idx|serial|row|rownames?|obs)$|^unnamed\b|^\d*$"
    r"|^(?:(?:row|record|sample|original|orig|old) )?index$"
    # Run together, "id" also ends paid, valid and lipid, so what comes before it must be known.
    r"|\b(?:u|p|acct|account|case|client|cust|customer|emp|employee|item|loan|member|obj|object"
    r"|order|passenger|patient|person|product|record|row|sample|session|student|subject"
    r"|transaction|user)id$"
)
_NEARLY_ALL = 0.9
_SHORTEST_COUNT = 10
_WORDS_OF_FREE_TEXT, _LETTERS_OF_FREE_TEXT = 4, 30


class Flaw(Enum):
    """Why a column is set aside, in the words that the user reads."""

    EMPTY = "Empty"
    CONSTANT = "Constant"
    IDENTIFIER = "Identifiers"
    FREE_TEXT = "Free text"
    DATE = "Dates"


@dataclass(frozen=True, eq=False)
class Feature:
    """A column as numbers, NaN where missing. Those of a category are positions in `levels`."""

    name: str
    values: Floats = field(repr=False)
    levels: pd.Index | None = field(default=None, repr=False)
    flaw: Flaw | None = None
    stray: int = 0  # cells of a number column that are words

    def read(self, column: pd.Series) -> Floats:
        """The same column of another table. A category that is new there becomes -1."""
        if self.levels is not None:
            return find_labels(column, self.levels)
        values = as_numbers(column)
        if np.isnan(values).all() and stray_cells(column, values).sum() > 1:
            raise InputError(
                f"{self.name} holds numbers in the training table and something else in this "
                "file. Check that the two have the same columns."
            )
        return values


def feature_of(column: pd.Series) -> Feature:
    name = str(column.name)
    words = words_of(name)
    if (moments := moments_in(column)) is not None:
        return Feature(name, moments, flaw=Flaw.DATE if np.isfinite(moments).any() else Flaw.EMPTY)
    values = numbers_in(column)
    # The few values of a column such as store_id are names, not amounts.
    if values is None or (_IDENTIFIER_NAME.search(words) and column.nunique() <= FEW_VALUES):
        codes, levels, _ = labels_of(column)
        flaw = _flaw_of_labels(words, levels, int((codes >= 0).sum()), len(codes))
        return Feature(name, codes, levels, flaw)
    stray = int(stray_cells(column, values).sum())
    return Feature(name, values, None, _flaw_of_numbers(words, values), stray)


def names_subjects(feature: Feature) -> bool:
    """Whether the column is an identifier that repeats, as a patient's does over their visits."""
    if feature.flaw is not Flaw.IDENTIFIER or not _IDENTIFIER_NAME.search(words_of(feature.name)):
        return False
    known = feature.values[np.isfinite(feature.values)]
    return len(pd.unique(known)) < _NEARLY_ALL * len(known)


def words_of(name: str) -> str:
    return fold(re.sub("(?<=[a-z])(?=[A-Z])", " ", name[:200]))


def _flaw_of_numbers(words: str, values: Floats) -> Flaw | None:
    known = values[np.isfinite(values)]
    if not len(known):
        return Flaw.EMPTY
    if known.min() == known.max():
        return Flaw.CONSTANT
    if (known != np.floor(known)).any():
        return None
    if _IDENTIFIER_NAME.search(words):
        return Flaw.IDENTIFIER
    distinct = len(np.unique(known))
    if distinct < max(_NEARLY_ALL * len(known), _SHORTEST_COUNT):
        return None
    steps = np.diff(known) * np.sign(known[-1] - known[0])
    counts_rows = np.mean(steps == 1) >= 0.5 and np.mean(steps > 0) >= _NEARLY_ALL
    return Flaw.IDENTIFIER if counts_rows or _COUNTER_NAME.search(words) else None


def _flaw_of_labels(words: str, levels: pd.Index, known: int, rows: int) -> Flaw | None:
    if not known:
        return Flaw.EMPTY
    if len(levels) == 1 and known == rows:  # with gaps, one value is a tick box
        return Flaw.CONSTANT
    many = len(levels) > FEW_VALUES
    scattered = len(levels) > (0.5 if many else _NEARLY_ALL) * known and len(levels) > 2
    if not (many or scattered):
        return None
    sample = levels[:: len(levels) // 200 + 1].str
    wordy = (
        np.mean(sample.count(r"\S+")) >= _WORDS_OF_FREE_TEXT
        or np.mean(sample.encode("utf-8").map(len)) >= _LETTERS_OF_FREE_TEXT
    )
    if _IDENTIFIER_NAME.search(words):
        return Flaw.IDENTIFIER
    if wordy and len(levels) > 0.1 * known:
        return Flaw.FREE_TEXT
    return Flaw.IDENTIFIER if scattered else None
