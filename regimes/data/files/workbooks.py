"""The sheets of an Excel or OpenDocument workbook, as grids."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa

from regimes.data.files import limits
from regimes.data.files.layout import HEAD_ROWS, Framing, find_layout
from regimes.data.files.sources import Upload
from regimes.data.parsing.grid import Column, Grid
from regimes.errors import ChoiceNeeded, InputError

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Workbook:
    def __init__(self, file: Upload) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        self._name = file.name
        with self._refusing_damage():
            _check_extent(file)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
            sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        if not sheets:
            raise InputError(f"{file.name} has no worksheet. Use a workbook with a table in it.")
        sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
        self.sheets = tuple(sheet.name for sheet in sheets)

    def choose(self, framing: Framing, suits: Callable[[Grid], bool]) -> Grid:
        if framing.sheet not in (None, *self.sheets):
            raise ChoiceNeeded(f"There is no sheet {framing.sheet!r}.", "sheet", self.sheets)
        others = []
        for sheet in [framing.sheet] if framing.sheet else self.sheets:
            if grid := self._grid(sheet, framing.header_row):
                if len(self.sheets) == 1 or suits(grid):
                    return grid
                others.append(grid)
        if not others:
            raise InputError(f"{framing.sheet or self._name} has no rows of data. Use another.")
        return max(others, key=lambda grid: (len(grid.columns) > 1, grid.height))

    def _grid(self, sheet: str, header_row: int | None) -> Grid | None:
        with self._refusing_damage():
            cells = self._book.get_sheet_by_name(sheet, load_merged_cells=False)
            limits.check_shape(cells.height, cells.width, self._name, sheet=True)
            rows = cells.to_python(skip_empty_area=header_row is None)
        layout = find_layout([list(map(_spell, row)) for row in rows[:HEAD_ROWS]], header_row)
        body = rows[layout.body_start :]
        if not body:
            return None
        columns = tuple(
            _column(position, values, *layout.labels(position))
            for position, values in enumerate(zip(*body, strict=True))
        )
        return Grid(
            self._name, columns, bool(layout.header), None, layout.left_out, sheet, self.sheets
        )

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except (InputError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # A panic in calamine's Rust is not an Exception.
            raise InputError(
                f"{self._name} is locked, saved in an unusual way, or not a workbook. "
                "Open it in a spreadsheet and save it again as .xlsx or CSV."
            ) from error


def _check_extent(file: Upload) -> None:
    """calamine allots every cell up to the farthest one, and aborts if memory runs out."""
    if not file.data.startswith(b"PK"):
        return
    archive = zipfile.ZipFile(io.BytesIO(file.data))
    for part in archive.namelist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", part):
            continue
        xml = archive.read(part)
        last_value = max(xml.rfind(b"v>"), xml.rfind(b"is>"), 0)
        last_cell = max(xml.rfind(b'c r="', 0, last_value), 0)
        if row := re.compile(rb'c r="[A-Z]+(\d+)').match(xml, last_cell):
            widest = max(set(re.findall(rb'c r="([A-Z]+)\d+"[^>/]*>', xml)), key=_column_number)
            limits.check_shape(int(row[1]), _column_number(widest), file.name, sheet=True)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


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
