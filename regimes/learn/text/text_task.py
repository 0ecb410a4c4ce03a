"""Labelled texts made ready for learning: tokenised once, with twins found and folds drawn."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from regimes.arrays import Flags, Integers
from regimes.errors import InputError, Notice
from regimes.learn.prepare.cells import as_text, left_out_of, require_columns, with_names
from regimes.learn.prepare.folds import Plan, separate_test, shuffled_folds
from regimes.learn.prepare.marks import Doubt, Mark, Marks
from regimes.learn.prepare.target import Target, classes_of, without_small_classes
from regimes.learn.prepare.task import Task, usable
from regimes.learn.prepare.twins import twins_in_test
from regimes.learn.text.tokens import Tokeniser
from regimes.learn.wording import counted


class TextEncoder:
    """The vocabulary and the weights of the training rows."""

    def __init__(self, counts: Any) -> None:
        self.columns: Integers = np.flatnonzero(np.bincount(counts.indices))
        self._weights = TfidfTransformer(norm=None, sublinear_tf=True).fit(counts[:, self.columns])

    def encode(self, data: Any, view: str) -> Any:
        """`view` is "counts", "presence", "tfidf", or "unit" for TF-IDF rows of length one."""
        counts = data[:, self.columns]
        if view == "counts":
            return counts
        if view == "presence":
            return counts.sign()
        weights = self._weights.transform(counts, copy=False)
        return normalize(weights, copy=False) if view == "unit" else weights


@dataclass(frozen=True, eq=False)
class TextTask(Task):
    """`data` counts `terms`, of which each encoder keeps those that its own rows hold."""

    text: str
    tokeniser: Tokeniser
    terms: pd.Index

    def encoder(self, data: Any) -> TextEncoder:
        return TextEncoder(data)

    def read(self, frame: pd.DataFrame) -> Any:
        return self.tokeniser.count(texts_of(frame, self.text, "The file"), self.terms).matrix

    @property
    def header(self) -> list[str]:
        return [self.text]

    def marks(self, frame: pd.DataFrame, data: Any) -> Marks:
        empty = as_text(texts_of(frame, self.text)).isna().to_numpy()
        trained = np.bincount(self.training[0].indices, minlength=len(self.terms)) > 0
        unknown = (data @ trained == 0) & ~empty
        return Marks(len(frame), [Mark(Doubt.NOTHING, empty), Mark(Doubt.NEW_TERMS, unknown)])


def texts_of(frame: pd.DataFrame, text: str, whose: str = "The table") -> pd.Series:
    """The named column, or a table's only one."""
    if len(frame.columns) > 1:
        require_columns(frame, [text], whose)
    return frame[text] if text in frame else frame.iloc[:, 0]


def likely_text(frame: pd.DataFrame) -> str:
    """The column with the most to read."""
    sample = frame.iloc[:: len(frame) // 200 + 1]
    lengths = {
        name: as_text(column).drop_duplicates().str.len().sum() * (column.dtype.kind == "O")
        for name, column in sample.items()
    }
    return str(max(lengths, key=lambda name: lengths[name]))


def prepare_texts(
    train: pd.DataFrame,
    text: str,
    target: str,
    tokeniser: Tokeniser,
    plan: Plan | None = None,
    test: pd.DataFrame | None = None,
) -> TextTask:
    require_columns(train, [text, target])
    if text == target:
        raise InputError(f"{text} cannot be both the text and the label. Choose two columns.")
    if test is not None:
        test = with_names(test, train.columns)
        require_columns(test, [text, target], "The test file")
    tables = [train] if test is None else [train, test]
    counts, terms = tokeniser.count(pd.concat([table[text].astype("str") for table in tables]))
    blank, twins, n = _wordless(counts), _fingerprints(counts), len(train)

    labels = _with_text(classes_of(train[target]), blank[:n], text, "row")
    labels = without_small_classes(labels, pd.factorize(twins[:n])[0], None if test is None else 1)
    rows, y = usable(labels)
    kept, notices, unseen = rows, labels.notices + left_out_of(train), None
    if test is None:
        validation = shuffled_folds(y, twins[rows], plan or Plan())
    else:
        tested = _with_text(labels.read(test[target]), blank[n:], text, "test row")
        test_rows, test_y = usable(tested)
        unseen, warning = twins_in_test(twins[rows], twins[n + test_rows])
        kept, y = np.concatenate([rows, n + test_rows]), np.concatenate([y, test_y])
        notices += tested.notices + warning + left_out_of(test, "the test file")
        validation = separate_test(len(rows), len(test_rows))
    data = counts if len(kept) == len(blank) else counts[kept]
    return TextTask(
        data, y, target, labels.classes, rows, validation, notices, unseen, None,
        text, tokeniser, terms,
    )  # fmt: skip


def _wordless(counts: Any) -> Flags:
    return np.asarray(np.diff(counts.indptr) == 0)


def _with_text(target: Target, blank: Flags, text: str, noun: str) -> Target:
    if blank.all():
        raise InputError(f"{text} is empty in every {noun}. Choose the column that holds the text.")
    if not blank.any():
        return target
    notice = Notice("empty_text", f"Set aside {counted(blank.sum(), noun)} with no text.")
    values = np.where(blank, np.nan, target.values)
    return replace(target, values=values, notices=(*target.notices, notice))


def _fingerprints(counts: Any) -> Integers:
    """Equal for texts with the same terms, whatever their case, spacing and punctuation."""
    salt = np.random.default_rng(0).integers(2**62, size=counts.shape[1])
    whole = sparse.csr_array(
        (counts.data.astype(np.int64), counts.indices, counts.indptr), counts.shape
    )
    return np.asarray(whole @ salt)
