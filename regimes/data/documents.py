"""Any source, opened as one or more grids. The format is told by content."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from regimes.data import frames, workbooks
from regimes.data.delimited import read_delimited
from regimes.data.grid import Grid
from regimes.data.sources import Source, Upload, load, to_utf8
from regimes.errors import ChoiceNeeded, InputError

Tabular: TypeAlias = Source | pd.DataFrame | pd.Series


class Document:
    """A workbook's sheets, or the one table of any other source."""

    def __init__(self, source: Tabular, encoding: str | None = None) -> None:
        self._content = _open(source, encoding)
        self.sheets = () if isinstance(self._content, Grid) else self._content.sheets

    def candidates(self, sheet: str | None) -> tuple[str | None, ...]:
        """The sheets to try in turn. A source without sheets has the one candidate None."""
        if not self.sheets or sheet is None:
            return self.sheets or (None,)
        if sheet not in self.sheets:
            raise ChoiceNeeded(f"The workbook has no sheet {sheet!r}.", "sheet", self.sheets)
        return (sheet,)

    def grid(self, sheet: str | None) -> Grid:
        if isinstance(self._content, Grid):
            return self._content
        return _unfold(self._content.grid(sheet or self.sheets[0]))


def _open(source: Tabular, encoding: str | None) -> Grid | workbooks.Workbook:
    if isinstance(source, pd.DataFrame | pd.Series):
        return frames.frame_grid(source, "The table")
    file = load(source)
    if file.data.startswith(workbooks.SIGNATURES):
        return workbooks.Workbook(file)
    if file.data.startswith(frames.PARQUET_SIGNATURE):
        return frames.read_parquet(file)
    if not file.data:
        raise InputError(f"{file.name} is empty. Download or save it again.")
    file = Upload(file.name, to_utf8(file, encoding))  # The original bytes can now be freed.
    return _unfold(read_delimited(file.data, file.name))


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
