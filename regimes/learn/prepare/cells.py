"""A frame's columns as text, numbers or moments, whatever types they came in."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from regimes.arrays import Flags, Floats
from regimes.data.files.documents import Tabular
from regimes.data.files.typed_table import read_table
from regimes.data.parsing.dates import holds_dates, read_dates
from regimes.data.parsing.grid import Column, flags
from regimes.data.parsing.numbers import NumberReader, holds_numbers
from regimes.errors import ChoiceNeeded, InputError, Notice
from regimes.learn.wording import listed

#: A column with no more values than this can be read as a set of labels.
FEW_VALUES = 20
_LARGEST = 1e150  # its square is still a number, and so is that of its inverse
_MOSTLY = 0.9
_RARE = 0.02
_ROWS_TO_JUDGE = 200


def as_frame(table: Tabular, usual_decimal: str | None = None) -> pd.DataFrame:
    """A file or a frame, with text for column names. An index of dates becomes a column.

    `usual_decimal` is the decimal mark to take where the table's own numbers leave it open.
    """
    if not isinstance(table, pd.DataFrame):
        return read_table(table, usual_decimal=usual_decimal)
    if table.empty:
        raise InputError("The table has no rows of data. Use a table that has some.")
    frame = table.set_axis([str(name) for name in table.columns], axis=1)
    if not frame.columns.is_unique:
        repeated = frame.columns[frame.columns.duplicated()].unique()
        raise InputError(f"Several columns are named {listed(repeated)}. Rename them.")
    if decimal := decimal_of(frame) or _shown_decimal(frame) or usual_decimal:
        frame.attrs["decimal"] = decimal
    if isinstance(frame.index, pd.DatetimeIndex):
        name = str(frame.index.name or "date")
        if name not in frame:
            return frame.assign(**{name: frame.index})
    return frame


def decimal_of(table: pd.DataFrame | pd.Series) -> str | None:
    """The decimal mark of the file that a frame, or one of its columns, was read from."""
    decimal: str | None = table.attrs.get("decimal")
    return decimal


def left_out_of(frame: pd.DataFrame, whose: str = "the file") -> tuple[Notice, ...]:
    """The rows of a frame's file that the reader did not take for data."""
    counts = [f"{rows:,} ({why})" for why, rows in frame.attrs.get("left_out", {}).items()]
    return (Notice("left_out", f"Rows left out of {whose}: {listed(counts)}."),) if counts else ()


def _shown_decimal(frame: pd.DataFrame) -> str | None:
    sample = frame.iloc[:: len(frame) // _ROWS_TO_JUDGE + 1]
    texts = (_cells(column) for _, column in sample.items() if column.dtype.kind == "O")
    return NumberReader(list(filter(holds_numbers, texts)), None, None).decimal


def require_columns(frame: pd.DataFrame, names: list[str], whose: str = "The table") -> None:
    missing = [name for name in names if name not in frame.columns]
    if missing:
        raise InputError(
            f"{whose} has no column named {listed(missing)}. Its columns are "
            f"{listed(frame.columns, 12)}. Check the names in its header."
        )


def with_names(frame: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """Another file's header, respelled as `names` where only case, spaces or underscores differ."""
    wanted = set(names)
    missing = {_bare(name): name for name in sorted(wanted.difference(frame.columns))}
    spare = {name: _bare(name) for name in frame.columns if name not in wanted}
    rivals = Counter(spare.values())
    found = {name: missing[b] for name, b in spare.items() if b in missing and rivals[b] == 1}
    return frame.rename(columns=found)


def _bare(name: str) -> str:
    return name.casefold().replace("_", "").replace(" ", "")


def as_text(column: pd.Series) -> pd.Series:
    """Trimmed text, missing where a cell is empty."""
    text = column.astype("str").str.strip()
    return text.mask(text == "")


def as_arrow(column: pd.Series) -> pa.Array:
    """Text in one piece, null where it is missing."""
    cells = pa.array(column.astype("str"), from_pandas=True)
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def as_numbers(column: pd.Series) -> Floats:
    """NaN where a cell is not a finite number. Text is read as the rest of its file was."""
    if column.dtype.kind in "iufb":
        values = column.to_numpy(np.float64, na_value=np.nan)
    elif column.dtype.kind == "m":
        values = column.dt.total_seconds().to_numpy(np.float64)
    else:
        cells = _cells(column)
        values = NumberReader([cells], None, None, decimal_of(column) or ".").read(cells)
    size = np.abs(values)
    return np.where(size < _LARGEST, np.where(size < 1 / _LARGEST, 0.0, values), np.nan)


def stray_cells(column: pd.Series, values: Floats) -> Flags:
    """The cells that say something, other than "missing", that `values` lacks."""
    if column.dtype.kind in "iufbm":
        return np.zeros(len(column), bool)
    return flags(_cells(column).written().is_valid()) & np.isnan(values)


def numbers_in(column: pd.Series) -> Floats | None:
    """The values of a column of numbers, in which a few cells may be words. Otherwise None."""
    if column.dtype.kind in "iufm":
        return as_numbers(column)
    if column.dtype.kind in "bM" or isinstance(column.dtype, pd.CategoricalDtype):
        return None
    cells = _cells(column)
    if not holds_numbers(cells) or any(re.fullmatch(r"0\d+|\d{17,}", c) for c in cells.sample):
        return None
    values = as_numbers(column)
    known = values[np.isfinite(values)]
    if as_text(column).count() - len(known) <= max(1, _RARE * len(known)):
        return values
    mostly = len(known) >= _MOSTLY * (len(known) + stray_cells(column, values).sum())
    return values if mostly and len(np.unique(known)) > FEW_VALUES else None


def moments_in(column: pd.Series) -> Floats | None:
    """The dates of a column of dates, as microseconds since 1970. Otherwise None."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind == "M":
        return _ticks(pd.DatetimeIndex(column))
    if column.dtype.kind != "O" or not holds_dates(cells := _cells(column)):
        return None
    try:
        return _ticks(pd.DatetimeIndex(read_dates(cells).moments))
    except ChoiceNeeded as question:
        # Only their order matters, so take the reading under which the rows run in order.
        readings = [
            _ticks(pd.DatetimeIndex(read_dates(cells, o).moments)) for o in question.choices
        ]
        return min(readings, key=lambda ticks: min(np.sum(np.diff(ticks) * s > 0) for s in (1, -1)))
    except InputError:
        return None


def _ticks(dates: pd.DatetimeIndex) -> Floats:
    return np.where(dates.isna(), np.nan, dates.as_unit("us").asi8.astype(np.float64))


def _cells(column: pd.Series) -> Column:
    return Column(str(column.name), 0, as_arrow(column).cast(pa.string()))
