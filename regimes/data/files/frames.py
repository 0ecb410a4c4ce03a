"""Parquet files and pandas objects, whose columns already have types, as grids."""

from itertools import accumulate

import pandas as pd
import pyarrow as pa

from regimes.data.files import limits, unpacker
from regimes.data.files.confined import Damaged, confined
from regimes.data.files.layout import Layout
from regimes.data.files.sources import Upload
from regimes.data.parsing.grid import Column, Grid
from regimes.data.parsing.vocabulary import meaning
from regimes.errors import InputError

PARQUET_SIGNATURE = b"PAR1"
_DAMAGE = (Damaged, pa.ArrowException, ValueError, LookupError, TypeError, SyntaxError)


def read_parquet(file: Upload) -> Grid:
    try:
        with confined(file.name, unpacker.parquet, file.data) as next_part:
            rows, columns = next_part()
            limits.check_shape(rows, columns, file.name)
            # Only the batches show the true size, since one stored value can stand for millions.
            for size in accumulate(iter(next_part, None)):
                limits.check_size(size, file.name)
            table = next_part()
        return frame_grid(table.to_pandas(), file.name)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{file.name} is a damaged or incomplete Parquet file. Write or download it again."
        ) from error


def frame_grid(table: pd.DataFrame | pd.Series, name: str) -> Grid:
    frame = table.to_frame(table.name or "price") if isinstance(table, pd.Series) else table
    limits.check_shape(len(frame), len(frame.columns), name)
    if frame.empty:
        raise InputError(f"{name} has no rows of data. Use a table that has some.")
    index = frame.index
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    levels = [level for level in levels if level.name is not None or level.dtype.kind != "i"]
    rows = [
        [""] * len(levels) + [str(label) for label in frame.columns.get_level_values(level)]
        for level in range(frame.columns.nlevels)
    ]
    header = max(rows, key=lambda row: sum(meaning(cell).role is not None for cell in row))
    for position, level in enumerate(levels):
        header[position] = str(level.name or ("date" if level.dtype.kind == "M" else "index"))
    layout = Layout(0, header, tuple(row for row in rows if row is not header))
    columns = tuple(
        Column(label, position, _cells(values), captions)
        for position, values in enumerate([*levels, *(column for _, column in frame.items())])
        for label, captions in [layout.labels(position)]
    )
    return Grid(name, columns, has_header=not isinstance(frame.columns, pd.RangeIndex))


def _cells(values: pd.Series | pd.Index) -> pa.Array:
    if isinstance(values.dtype, pd.PeriodDtype):
        values = pd.PeriodIndex(values).to_timestamp()
    if values.dtype.kind in "iufM":
        cells = pa.array(values, from_pandas=True)
        if pa.types.is_date(cells.type):
            cells = cells.cast(pa.timestamp("us"))
    else:
        cells = pa.array(values.astype("str"), from_pandas=True).cast(pa.string())
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
