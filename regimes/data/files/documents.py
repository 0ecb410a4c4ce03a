"""Any source, opened as a grid. The format is told by content."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from regimes.data.files import frames, workbooks
from regimes.data.files.delimited import read_delimited
from regimes.data.files.layout import Framing
from regimes.data.files.sources import Source, Upload, detect_encoding, load, to_utf8
from regimes.data.parsing.grid import Grid
from regimes.errors import InputError

Tabular: TypeAlias = Source | pd.DataFrame | pd.Series
UNNAMED = "The table"


def open_grid(source: Tabular, framing: Framing, suits: Callable[[Grid], bool]) -> Grid:
    """The source's table. Of a workbook: the named sheet, the first that suits, or the longest."""
    grid = _open(source, framing, suits)
    footer = framing.footer_rows or 0
    if not 0 <= footer < grid.height:
        raise InputError(f"The footer of {grid.name} can have 0 to {grid.height - 1:,} rows.")
    return grid.without(np.arange(grid.height) >= grid.height - footer, "footer")


def _open(source: Tabular, framing: Framing, suits: Callable[[Grid], bool]) -> Grid:
    if isinstance(source, pd.DataFrame | pd.Series):
        framing.refuse("a DataFrame", "sheet", "encoding", "header_row")
        return frames.frame_grid(source, UNNAMED)
    file = load(source)
    if file.data.startswith(workbooks.SIGNATURES):
        framing.refuse(f"the workbook {file.name}", "encoding")
        return _unfold(workbooks.read_workbook(file, framing, suits))
    if file.data.startswith(frames.PARQUET_SIGNATURE):
        framing.refuse(f"the Parquet file {file.name}", "sheet", "encoding", "header_row")
        return frames.read_parquet(file)
    if not file.data:
        raise InputError(f"{file.name} is empty. Download or save it again.")
    framing.refuse(f"the text file {file.name}", "sheet")
    encoding = framing.encoding or detect_encoding(file)
    file = Upload(file.name, to_utf8(file, encoding))  # The original bytes can now be freed.
    grid = _unfold(read_delimited(file.data, file.name, framing))
    sure = framing.encoding or str(encoding).lower().startswith(("ascii", "utf"))
    return grid if sure else replace(grid, guessed_encoding=encoding)


def _unfold(grid: Grid) -> Grid:
    """The table in a CSV that a spreadsheet in another locale took for a single column."""
    (column, *others) = grid.columns
    if others or not column.is_text:
        return grid
    lines = [column.name, *column.sample]
    for separator in ",;":
        if all(separator in line for line in lines):
            text = "\n".join([column.name, *column.cells.fill_null("").to_pylist()])
            inner = read_delimited(text.encode(), grid.name, Framing())
            left_out = grid.left_out + inner.left_out
            return replace(inner, left_out=left_out, sheet=grid.sheet, sheets=grid.sheets)
    return grid


@contextmanager
def refusing_what_does_not_fit() -> Iterator[None]:
    try:
        yield
    except (MemoryError, pa.ArrowCapacityError) as error:
        raise InputError(
            "There is not enough memory to read this file. Keep fewer rows or columns."
        ) from error
