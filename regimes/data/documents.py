"""Any source, opened as one or more grids. The format is told by content."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from regimes.data import frames, workbooks
from regimes.data.delimited import read_delimited
from regimes.data.grid import Grid
from regimes.data.sources import Source, load, to_utf8
from regimes.errors import ChoiceNeeded, InputError

Tabular: TypeAlias = Source | pd.DataFrame | pd.Series


class Document:
    """A workbook's sheets, or the one table of any other source."""

    def __init__(self, source: Tabular, encoding: str | None = None) -> None:
        self._encoding = encoding
        self._frame = source if isinstance(source, pd.DataFrame | pd.Series) else None
        self._file = load(source) if self._frame is None else None
        self._workbook = None
        if self._file and self._file.data.startswith(workbooks.SIGNATURES):
            self._workbook = workbooks.Workbook(self._file)
        self.sheets = self._workbook.sheets if self._workbook else ()

    def candidates(self, sheet: str | None) -> tuple[str | None, ...]:
        """The sheets to try in turn. A source without sheets has the one candidate None."""
        if not self.sheets or sheet is None:
            return self.sheets or (None,)
        if sheet not in self.sheets:
            raise ChoiceNeeded(f"The workbook has no sheet {sheet!r}.", "sheet", self.sheets)
        return (sheet,)

    def grid(self, sheet: str | None) -> Grid:
        if self._file is None:
            return frames.frame_grid(self._frame, "The table")
        name = self._file.name
        if self._workbook:
            if sheet is None:
                raise InputError(f"{name} has no worksheet. Use a workbook with a table in it.")
            return _unfold(self._workbook.grid(sheet))
        if self._file.data.startswith(frames.PARQUET_SIGNATURE):
            return frames.read_parquet(self._file)
        if not self._file.data:
            raise InputError(f"{name} is empty. Download or save it again.")
        return _unfold(read_delimited(to_utf8(self._file, self._encoding), name))


def _unfold(grid: Grid) -> Grid:
    """The table in a CSV that a spreadsheet in another locale took for a single column."""
    (column, *others) = grid.columns
    if others or not column.is_text:
        return grid
    lines = [column.name, *column.sample]
    for separator in ",;":
        if all(separator in line for line in lines):
            text = "\n".join([column.name, *column.cells.fill_null("").to_pylist()])
            return read_delimited(text.encode(), grid.name)
    return grid


@contextmanager
def refusing_what_does_not_fit() -> Iterator[None]:
    try:
        yield
    except (MemoryError, pa.ArrowCapacityError) as error:
        raise InputError(
            "There is not enough memory to read this file. Keep fewer rows or columns."
        ) from error
