"""Price histories from files and DataFrames."""

from collections.abc import Iterator
from dataclasses import fields
from functools import partial
from typing import Any

import pyarrow as pa

from regimes.data.documents import Tabular, open_grid, refusing_what_does_not_fit
from regimes.data.history import Prices
from regimes.data.layout import Framing
from regimes.data.price_table import Choices, PriceTable, could_be_history
from regimes.errors import InputError


def read_prices(
    source: Tabular,
    symbol: str | None = None,
    *,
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
    1, and is 0 if there is no header.
    """
    choices = Choices(symbol, price_column, volume_column, date_column, date_order, decimal)
    with refusing_what_does_not_fit():
        table = _open(source, Framing(sheet, encoding, header_row, footer_rows), choices)
        prices = table.prices(table.only_symbol())
    del table
    pa.default_memory_pool().release_unused()  # Arrow would keep thrice the file's size for reuse
    return prices


def read_all_prices(
    source: Tabular, **options: Any
) -> Iterator[tuple[str | None, Prices | InputError]]:
    """Each symbol with its history, or with the reason why it has none. Parses the source once.

    Takes the options of `read_prices`. The symbol is None if the source names none. A source
    that cannot be read at all gives one error, under None.
    """
    framing = Framing(*(options.pop(field.name, None) for field in fields(Framing)))
    try:
        with refusing_what_does_not_fit():
            table = _open(source, framing, Choices(**options))
    except InputError as error:
        yield None, error
        return
    for symbol in table.wanted:
        try:
            with refusing_what_does_not_fit():
                prices = table.prices(symbol)
        except InputError as error:
            yield symbol or None, error
        else:
            yield symbol or None, prices


def _open(source: Tabular, framing: Framing, choices: Choices) -> PriceTable:
    return PriceTable(open_grid(source, framing, partial(could_be_history, choices)), choices)
