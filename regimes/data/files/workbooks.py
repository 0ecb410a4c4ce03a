"""The sheets of an Excel or OpenDocument workbook, as grids."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from regimes.data.files import limits, unpacker
from regimes.data.files.confined import Damaged, confined
from regimes.data.files.layout import HEAD_ROWS, Framing, find_layout
from regimes.data.files.sources import Upload
from regimes.data.parsing.grid import Column, Grid
from regimes.errors import ChoiceNeeded, InputError

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def sheet_names(file: Upload) -> tuple[str, ...]:
    """Hidden sheets come last."""
    with _opened(file, Framing()) as (sheets, _):
        return sheets


def read_workbook(file: Upload, framing: Framing, suits: Callable[[Grid], bool]) -> Grid:
    """The named sheet, the first that suits, or the longest."""
    others, cells, text = [], 0, 0
    with _opened(file, framing) as (sheets, next_part):
        if framing.sheet not in (None, *sheets):
            raise ChoiceNeeded(f"There is no sheet {framing.sheet!r}.", "sheet", sheets)
        for sheet in [framing.sheet] if framing.sheet else sheets:
            height, width = next_part()
            limits.check_shape(height, width, file.name, sheet=True)
            limits.check_sheet_cells(cells := cells + height * width, file.name)
            limits.check_size(text := text + next_part(), file.name)
            if grid := _grid(file.name, next_part(), framing.header_row):
                grid = replace(grid, sheet=sheet, sheets=sheets)
                if len(sheets) == 1 or suits(grid):
                    return grid
                others.append(grid)
    if not others:
        raise InputError(f"{framing.sheet or file.name} has no rows of data. Use another.")
    return max(others, key=lambda grid: (len(grid.columns) > 1, grid.height))


@contextmanager
def _opened(file: Upload, framing: Framing) -> Iterator[tuple[tuple[str, ...], Callable[[], Any]]]:
    arguments = file.data, framing.sheet, framing.header_row is not None
    try:
        with confined(file.name, unpacker.workbook, *arguments) as next_part:
            if not (sheets := next_part()):
                raise InputError(
                    f"{file.name} has no worksheet. Use a workbook with a table in it."
                )
            yield sheets, next_part
    except Damaged as error:
        raise InputError(  # Of an xls or ods file, calamine does not say which.
            f"{file.name} is locked or not a workbook, or a stray cell far from its table puts it "
            f"over the limit of {limits.MAX_SHEET_CELLS:,} cells. Open it in a spreadsheet, and "
            "save it again as .xlsx or CSV, with only the table."
        ) from error


def _grid(name: str, rows: list[list[Any]], header_row: int | None) -> Grid | None:
    layout = find_layout([list(map(_spell, row)) for row in rows[:HEAD_ROWS]], header_row)
    body = rows[layout.body_start :]
    if not body:
        return None
    columns = tuple(
        _column(position, values, *layout.labels(position))
        for position, values in enumerate(zip(*body, strict=True))
    )
    return Grid(name, columns, bool(layout.header), None, layout.left_out)


def _column(position: int, values: Sequence[Any], name: str, captions: tuple[str, ...]) -> Column:
    stored = np.array([value if type(value) in (float, int) else np.nan for value in values], float)
    missing = np.isnan(stored)
    if all(values[row] == "" for row in np.flatnonzero(missing).tolist()):
        return Column(name, position, pa.array(stored, mask=missing), captions)
    text = pa.array(map(_spell, values), pa.string())
    return Column(name, position, text, captions, None if missing.all() else stored)


def _spell(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value)
