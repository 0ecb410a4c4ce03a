"""A table as its file holds it: the header is known, the meaning of the cells is not."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from regimes.errors import InputError

_MISSING = (
    "", ".", "-", "--", "---", "–", "—", "－", "?", "..", "...", "na", "n/a", "n.a.", "n.a", "nan",
    "nat", "nd", "n/d", "n.d.", "null", "none", "nil", "<na>", "\\n", "k.a.", "missing", "#n/a",
    "#na", "#n/a n/a", "#nv", "#n/d", "#value!", "#div/0!", "#ref!", "#num!", "#name?", "#null!",
)  # fmt: skip
MISSING = frozenset(
    spelling for word in _MISSING for spelling in (word, word.upper(), word.title())
) | {"NaN", "NaT"}
_MISSING_CELLS = pa.array(sorted(MISSING))
_SAMPLE_SIZE = 40


@dataclass(frozen=True, eq=False)
class Column:
    """`cells` are text, unless the format stores numbers or dates as such."""

    name: str
    position: int
    cells: pa.Array
    captions: tuple[str, ...] = ()  # its cells in the header's other rows
    stored: NDArray[np.float64] | None = None  # true numbers among a workbook's text cells

    @property
    def is_unnamed(self) -> bool:
        return self.name == str(self.position)

    @property
    def label(self) -> str | int:
        return self.position if self.is_unnamed else self.name

    @property
    def is_text(self) -> bool:
        return bool(pa.types.is_string(self.cells.type))

    @property
    def is_number(self) -> bool:
        return bool(pa.types.is_floating(self.cells.type) or pa.types.is_integer(self.cells.type))

    @property
    def has_fractions(self) -> bool:
        """Whether it holds figures such as 12.5, which no code, day or count does."""
        return any(re.fullmatch(r"[0-9]+[.,][0-9]*[1-9]0*", text) for text in self.sample)

    def written(self) -> pa.Array:
        """The cells as trimmed text, null where they are empty or say that a value is missing."""
        text = pc.utf8_trim_whitespace(self.cells.cast(pa.string()))
        missing = pc.is_in(text, _MISSING_CELLS)
        return pc.if_else(missing, None, text) if missing.true_count else text

    @cached_property
    def sample(self) -> list[str]:
        """A few values as text, from all over the column."""
        values = [text.strip() for text in _spread(self.cells) if text]
        values = [text for text in values if text not in MISSING]
        sparse = 2 * len(values) < min(len(self.cells), _SAMPLE_SIZE)
        return _spread(self.written().drop_null()) if sparse else values


@dataclass(frozen=True, eq=False)
class Grid:
    name: str
    columns: tuple[Column, ...]
    has_header: bool
    separator: str | None = None
    left_out: Counter[str] = field(default_factory=Counter)  # rows, by reason
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    guessed_encoding: str | None = None  # a code page, which a few words cannot prove

    @property
    def title(self) -> str:
        return f"Sheet {self.sheet!r} of {self.name}" if len(self.sheets) > 1 else self.name

    @property
    def height(self) -> int:
        return len(self.columns[0].cells)

    def without(self, rows: NDArray[np.bool_], reason: str) -> "Grid":
        """The only way in which rows leave a grid, so that each is counted."""
        if not rows.any():
            return self
        if rows.all():
            raise InputError(f"{self.name} has no rows of data. Check that it was saved in full.")
        keep = ~rows
        columns = tuple(
            replace(
                c,
                cells=c.cells.filter(keep),
                stored=c.stored if c.stored is None else c.stored[keep],
            )
            for c in self.columns
        )
        left_out = self.left_out + Counter({reason: int(rows.sum())})
        return replace(self, columns=columns, left_out=left_out)


def _spread(cells: pa.Array) -> list[str]:
    if len(cells) > _SAMPLE_SIZE:
        cells = cells.take(np.arange(_SAMPLE_SIZE) * (len(cells) - 1) // (_SAMPLE_SIZE - 1))
    values: list[str] = cells.cast(pa.string()).to_pylist()
    return values


def flags(mask: pa.Array) -> NDArray[np.bool_]:
    """An Arrow mask for NumPy, false where it is null."""
    return np.asarray(mask.fill_null(False), dtype=bool)
