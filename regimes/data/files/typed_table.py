"""Any table as a DataFrame with typed columns, and any text file as text."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from regimes.data.files import frames, workbooks
from regimes.data.files.documents import Tabular, open_grid, refusing_what_does_not_fit
from regimes.data.files.layout import Framing, Kind, kind_of
from regimes.data.files.sources import Source, Upload, detect_encoding, load, to_utf8
from regimes.data.parsing.dates import holds_dates, holds_numbered_dates, read_dates
from regimes.data.parsing.grid import Column, Grid, flags
from regimes.data.parsing.numbers import NumberReader, holds_numbers
from regimes.data.parsing.vocabulary import Role, meaning
from regimes.errors import ChoiceNeeded, InputError

__all__ = ["Source", "Table", "Upload", "list_sheets", "open_table", "read_table", "read_text"]

_TOTAL = re.compile(
    r"(?:grand )?totals?:?|sum|summe|gesamt|totale|итого|合计|合計|总计", re.IGNORECASE
)
_LONGEST_FOOTER = 30
_LONGEST_COVER = 9  # rows on a sheet of notes or contents
_LARGEST_EXACT = 2**53


@dataclass(frozen=True, eq=False)
class Table:
    """A DataFrame, and how it was read."""

    frame: pd.DataFrame
    sheet: str | None
    sheets: tuple[str, ...]
    has_header: bool
    left_out: tuple[tuple[str, int], ...]  # (reason, rows)


def read_table(source: Tabular, **options: Any) -> pd.DataFrame:
    """The table in a file. `attrs["left_out"]` counts any title rows, empty rows and footers.

    A column becomes numbers or dates only if every value in it is one, so no label is lost.
    In text, only an empty cell is missing. Of a workbook, the first sheet with a table is read.
    The options are sheet, encoding, header_row, footer_rows, decimal and date_order.
    `usual_decimal` holds where the file leaves the mark open. `attrs["decimal"]` is the one used.
    """
    return open_table(source, **options).frame


def open_table(
    source: Tabular,
    *,
    decimal: str | None = None,
    date_order: str | None = None,
    usual_decimal: str | None = None,
    **framing: Any,
) -> Table:
    with refusing_what_does_not_fit():
        grid = open_grid(source, Framing(**framing), _is_table)
        grid = _records(grid, finds_footer=framing.get("footer_rows") is None)
        columns = [c for c in grid.columns if not c.is_unnamed or _present(c).any()]
        numeric = dict.fromkeys(filter(holds_numbers, columns))
        numbers = NumberReader(list(numeric), grid.separator, decimal, usual_decimal)
        values = [_typed(c, numbers if c in numeric else None, date_order) for c in columns]
        frame = pd.DataFrame(dict(zip(_unique_names(columns), values, strict=True)), copy=False)
        if date_order and frame.select_dtypes("datetime").columns.empty:
            raise InputError(f"{grid.title} has no dates in the order {date_order}. Leave it out.")
        if numbers.decimal:  # for numbers that a word among them has left as text
            frame.attrs["decimal"] = numbers.decimal
        if grid.left_out:
            frame.attrs["left_out"] = dict(grid.left_out)
    return Table(frame, grid.sheet, grid.sheets, grid.has_header, tuple(grid.left_out.items()))


def list_sheets(source: Source) -> tuple[str, ...]:
    """A workbook's sheets, hidden ones last. Other formats have none."""
    file = load(source)
    return workbooks.sheet_names(file) if file.data.startswith(workbooks.SIGNATURES) else ()


def read_text(source: Source, encoding: str | None = None) -> str:
    """A text file's contents, with every line ending in a line feed."""
    with refusing_what_does_not_fit():
        file = load(source)
        if file.data.startswith((*workbooks.SIGNATURES, frames.PARQUET_SIGNATURE)):
            raise InputError(f"{file.name} is not plain text. Save it as a .txt file.")
        text = to_utf8(file, encoding or detect_encoding(file))
        return text.decode().replace("\r\n", "\n").replace("\r", "\n")


def _is_table(grid: Grid) -> bool:
    return len(grid.columns) > 1 and grid.height > _LONGEST_COVER


def _records(grid: Grid, *, finds_footer: bool) -> Grid:
    """Without empty rows, repeated headers and a footer."""
    filled = np.zeros(grid.height, np.int32)
    repeats_header = np.full(grid.height, grid.has_header and len(grid.columns) > 1)
    for column in grid.columns:
        filled += _present(column)
        if not column.is_unnamed and repeats_header.any():
            repeats_header &= column.is_text and flags(pc.equal(column.cells, column.name))
    footer = np.zeros(grid.height, bool)
    if finds_footer and len(grid.columns) > 1 and grid.columns[0].is_text:
        last = np.flatnonzero(filled)[: -_LONGEST_FOOTER - 2 : -1].tolist()
        notes = list(takewhile(lambda row: _is_footer(grid, row, filled), last))
        footer[notes if len(notes) < len(last) else []] = True
    grid = grid.without(footer, "footer").without((filled == 0)[~footer], "empty")
    return grid.without(repeats_header[~footer & (filled > 0)], "repeated header")


def _present(column: Column) -> NDArray[np.bool_]:
    if not column.is_text:
        return flags(column.cells.is_valid())
    return flags(pc.not_equal(pc.utf8_trim_whitespace(column.cells), ""))


def _is_footer(grid: Grid, row: int, filled: NDArray[np.int32]) -> bool:
    """A lone cell is a note where records are figures. Among texts, it is one more to label."""
    first = grid.columns[0]
    text = (first.cells[row].as_py() or "").strip()
    if _TOTAL.fullmatch(text):
        return bool(pc.equal(first.cells, text).true_count == 1)
    if filled[row] > 1 or kind_of(text) is not Kind.TEXT:
        return False
    set_apart = row > 0 and filled[row - 1] == 0
    figures = [c for c in grid.columns[:30] if holds_numbers(c) or holds_dates(c)]
    return set_apart or first in figures or len(figures) > 1


def _typed(column: Column, numbers: NumberReader | None, date_order: str | None) -> pd.Series:
    named_date = meaning(column.name).role is Role.DATE
    if holds_dates(column) or (named_date and numbers and holds_numbered_dates(column)):
        try:
            moments = read_dates(column, date_order).moments
        except ChoiceNeeded:
            return _text(column)  # Not guessed, and no reason to hold up the other columns.
        if np.isnat(moments).sum() == column.written().null_count:
            return pd.Series(moments)
    if not column.is_text and pa.types.is_integer(column.cells.type):
        return column.cells.to_pandas()
    if not numbers:
        return _text(column)
    values = numbers.read(column)
    known = values[~np.isnan(values)]
    whole = bool(np.all(known == np.rint(known)) and np.all(np.abs(known) < _LARGEST_EXACT))
    if column.is_text and _holds_labels(column, known, whole=whole):
        return _text(column)
    return pd.Series(values.astype(np.int64) if whole and len(known) == len(values) else values)


def _holds_labels(column: Column, known: NDArray[np.float64], *, whole: bool) -> bool:
    """Whether reading the column as numbers would lose something."""
    if len(known) < len(column.cells) and len(known) < len(column.written().drop_null()):
        return True
    if any(re.fullmatch(r"0\d+|\d{17,}", text) for text in column.sample):
        return True  # codes and identifiers
    has_none = len(known) < len(column.cells) and pc.equal(column.cells, "None").true_count
    return bool(has_none and whole and len(np.unique(known)) <= 10)


def _text(column: Column) -> pd.Series:
    text = pc.utf8_trim_whitespace(column.cells.cast(pa.string()))
    # One label stays one label, whether its accents are separate characters or not.
    if pc.match_substring_regex(text, r"[\x{300}-\x{36f}\x{3099}\x{309a}]").true_count:
        text = pc.utf8_normalize(text, "NFC")
    return pd.Series(pc.if_else(pc.equal(text, ""), None, text), dtype="str")


def _unique_names(columns: list[Column]) -> list[str]:
    """Repeated names are told apart by the header's other rows, or else by number."""
    repeats = Counter(column.name for column in columns)
    names: dict[str, None] = {}
    for column in columns:
        name = column.name
        if repeats[name] > 1:
            name = " ".join(filter(None, (name, *column.captions)))
        while name in names:
            name = f"{name} ({column.position})"
        names[name] = None
    return list(names)
