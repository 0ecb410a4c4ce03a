"""Labels as codes, with the spellings of one label taken together."""

import unicodedata
from typing import NamedTuple

import numpy as np
import pandas as pd

from regimes.arrays import Floats, Integers
from regimes.learn.prepare.cells import as_numbers, as_text, decimal_of

_MOST_TO_MERGE = 5000  # more than this are identifiers or free text
_LARGEST_EXACT = 2**53
_LONGEST_CODE = 2  # in labels as short as "Aa" and "aa", case is the meaning


class Labels(NamedTuple):
    """`codes` are positions in `levels`, and NaN where a cell is empty."""

    codes: Floats
    levels: pd.Index
    respelled: tuple[tuple[str, str], ...] = ()  # each rarer spelling, with the one that it became


def as_labels(column: pd.Series) -> pd.Series:
    """As `as_text`, with 1 and 1.0 as one label, since a gap turns whole numbers into floats."""
    text = as_text(column)
    return text.str.removesuffix(".0") if column.dtype.kind == "f" else text


def labels_of(column: pd.Series) -> Labels:
    """Levels come in their own order, if they have one, and otherwise by name."""
    ordered = column.dtype.kind in "iuf" or getattr(column.dtype, "ordered", False)
    codes, distinct = pd.factorize(column if ordered else as_labels(column), sort=True)
    levels = pd.Index(as_labels(pd.Series(distinct)))
    if ordered or not 0 < len(levels) <= _MOST_TO_MERGE or _are_codes(levels):
        return Labels(np.where(codes < 0, np.nan, codes), levels)
    counts = pd.Series(np.bincount(codes[codes >= 0]))
    commonest = counts.groupby(levels.map(_plain)).transform("idxmax").to_numpy()
    kept, merged = np.unique(commonest, return_inverse=True)
    pairs = zip(levels, levels[commonest], strict=True)
    respelled = tuple((rare, usual) for rare, usual in pairs if rare != usual)
    return Labels(np.where(codes < 0, np.nan, merged[codes]), levels[kept], respelled)


def find_labels(column: pd.Series, levels: pd.Index) -> Floats:
    """Codes for another table's column: -1 for a label that is not among the levels."""
    codes, distinct = pd.factorize(as_labels(column))
    places = levels.get_indexer(distinct)
    if (places < 0).any() and len(levels) <= _MOST_TO_MERGE and not _are_codes(levels):
        known = {_plain(level): place for place, level in enumerate(levels)}
        places[places < 0] = [known.get(_plain(label), -1) for label in distinct[places < 0]]
    found = np.append(places, np.nan)[codes]
    if (new := found < 0).any() and column.dtype.kind != "b":
        found[new] = _find_by_value(column[new], levels)
    return np.asarray(found)


def _find_by_value(column: pd.Series, levels: pd.Index) -> Integers:
    """A label such as 07 or 1,5 is text in a file with a word beside it, and elsewhere a number."""
    spelled = pd.Series(levels)
    spelled.attrs["decimal"] = decimal_of(column)
    values = pd.Series(as_numbers(spelled)).drop_duplicates(keep=False)
    values = values[values.abs() < _LARGEST_EXACT]
    matches = pd.Index(values).get_indexer(pd.Index(as_numbers(column)))
    return np.asarray(np.append(values.index, -1)[matches])


def _are_codes(levels: pd.Index) -> bool:
    return all(len(level) <= _LONGEST_CODE for level in levels)


def _plain(label: str) -> str:
    """Without case, width, kinds of space or a last full stop."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split()).removesuffix(".")
