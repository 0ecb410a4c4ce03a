"""Files in which further tables follow the first, as Fama and French's annual ones do."""

import numpy as np
import pyarrow.compute as pc

from regimes.data.parsing.grid import Grid, flags


def first_table(grid: Grid) -> Grid:
    """Cut where the header recurs and the dates start again. Appended rows carry on, and stay."""
    if len(grid.columns) < 2 or not grid.has_header:
        return grid
    dates, values = grid.columns[:2]
    if not (dates.is_unnamed and dates.is_text and values.is_text):
        return grid
    days = dates.written()
    first = days[0].as_py() or ""
    for row in np.flatnonzero(flags(pc.equal(values.written(), values.name)))[:1].tolist():
        following = days[row + 1 :].drop_null()[:1].to_pylist()
        if first.isdigit() and any(day == first or len(day) < len(first) for day in following):
            return grid.without(np.arange(grid.height) >= row, "a later table")
    return grid
