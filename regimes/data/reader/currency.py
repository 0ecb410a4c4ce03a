"""The currency of a file's prices, where the file states it."""

import re

import pyarrow as pa

from regimes.data.parsing.currencies import CURRENCY_COLUMN, currency_in
from regimes.data.parsing.grid import Column, Grid
from regimes.data.parsing.vocabulary import fold
from regimes.data.reader.long_tables import Rows

_MOST_COLUMNS = 50


def stated_currency(grid: Grid, price: Column, rows: Rows | slice) -> str | None:
    """By the price's sign, a column of currencies, or a name such as "Close (EUR)"."""
    last = -1 if isinstance(rows, slice) else int(rows[-1])
    named = (c for c in grid.columns[:_MOST_COLUMNS] if re.fullmatch(CURRENCY_COLUMN, fold(c.name)))
    cells = [column.cells[last].cast(pa.string()).as_py() or "" for column in (*named, price)]
    # A bare code in a name may be a ticker, as NOK is.
    texts = [*cells, *re.findall(r"(?:\(|\bin )(\S{1,3})\)?$", price.name)]
    return next(filter(None, map(currency_in, texts)), None)
