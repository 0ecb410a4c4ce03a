"""Price histories and other series from files and DataFrames."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from regimes.data.files.documents import Tabular, open_grid, refusing_what_does_not_fit
from regimes.data.files.layout import Framing
from regimes.data.history.outside import dated_series
from regimes.data.history.prices import Prices
from regimes.data.parsing.vocabulary import meaning
from regimes.data.reader import doubts
from regimes.data.reader.columns import PRICE_ROLES
from regimes.data.reader.dated_grid import Choices, PriceTable, could_be_history
from regimes.data.reader.returns import NOT_RETURNS
from regimes.errors import ChoiceNeeded, InputError


def read_prices(
    source: Tabular,
    symbol: str | None = None,
    *,
    returns: str | None = None,
    price_column: str | int | None = None,
    volume_column: str | int | None = None,
    date_column: str | int | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    footer_rows: int | None = None,
) -> Prices:
    """One symbol's history. Raises ChoiceNeeded for what the source leaves open.

    Columns are given by name, or by position from 0. `volume_column="none"` reads no volume.
    `date_order` is "dmy", "mdy" or "ymd", and `decimal` is "." or ",". `header_row` counts from
    1, and is 0 if there is no header. `returns` says that the column holds returns to compound, in
    "percent" or as a "fraction", "log" or "gross"; "none" insists on prices.
    """
    choices = Choices(
        symbol, price_column, volume_column, date_column, date_order, decimal, returns
    )
    framing = Framing(sheet, encoding, header_row, footer_rows)
    with _opened(source, framing, choices) as table:
        prices = table.prices(table.only_symbol())
    del table
    pa.default_memory_pool().release_unused()  # Arrow would keep thrice the file's size for reuse
    return prices


def read_series(
    source: Tabular,
    column: str | int | None = None,
    *,
    symbol: str | None = None,
    date_column: str | int | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    footer_rows: int | None = None,
) -> pd.Series:
    """One column of any sign by date, oldest first. The options are those of `read_prices`.

    Without `column`, it is the close or the only one. A close takes its symbol's or file's name.
    """
    choices = Choices(symbol, column, None, date_column, date_order, decimal, NOT_RETURNS)
    try:
        with _opened(source, Framing(sheet, encoding, header_row, footer_rows), choices) as table:
            if len(table.wanted) > 1 and set(table.wanted) <= set(table.column_names):
                raise ChoiceNeeded("", "price_column", table.wanted)
            symbol = table.only_symbol()
            found, moments, values = table.series(symbol)
    except ChoiceNeeded as question:
        if question.option != "price_column":
            raise
        asked = "Which column holds the series?" if column is None else question.question
        raise ChoiceNeeded(asked, "column", question.choices) from None
    name = found.name
    if found.is_unnamed or (meaning(name).role in PRICE_ROLES and not meaning(name).qualifier):
        in_memory = isinstance(source, pd.DataFrame | pd.Series)
        name = symbol or (name if in_memory else table.name.partition(".")[0]) or name
    return dated_series(moments, values, name)


def series_columns(source: Tabular, **options: Any) -> tuple[str, ...]:
    """The columns that `read_series` could read, given its other options."""
    framing = Framing(*(options.pop(field.name, None) for field in fields(Framing)))
    with _opened(source, framing, Choices(**options)) as table:
        return table.column_names


def read_all_prices(
    source: Tabular, **options: Any
) -> Iterator[tuple[str | None, Prices | InputError]]:
    """Each symbol with its history, or with the reason why it has none. Parses the source once.

    Takes the options of `read_prices`. The symbol is None if the source names none. A source
    that cannot be read at all gives one error, under None.
    """
    framing = Framing(*(options.pop(field.name, None) for field in fields(Framing)))
    try:
        with _opened(source, framing, Choices(**options)) as table:
            if len(table.wanted) == 1:
                yield table.wanted[0] or None, table.prices(table.wanted[0])
                return
    except InputError as error:
        yield None, error
        return
    for symbol in table.wanted:
        try:
            with refusing_what_does_not_fit():
                yield symbol, table.prices(symbol)
        except InputError as error:
            yield symbol, error


@contextmanager
def _opened(source: Tabular, framing: Framing, choices: Choices) -> Iterator[PriceTable]:
    with refusing_what_does_not_fit():
        grid = open_grid(source, framing, partial(could_be_history, choices))
        try:
            yield PriceTable(grid, choices)
        except InputError as error:
            if not isinstance(error, ChoiceNeeded):
                doubts.ask_for_encoding(grid, str(error))
            elif error.option.endswith("_column"):
                doubts.ask_for_encoding(grid, error.question)
            raise
