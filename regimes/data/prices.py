"""Price histories from files and DataFrames."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa

from regimes.data.documents import Document, Tabular, refusing_what_does_not_fit
from regimes.data.history import Prices
from regimes.data.price_table import Choices, PriceTable
from regimes.errors import ChoiceNeeded, InputError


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
) -> Prices:
    """One symbol's history. Raises ChoiceNeeded for what the source leaves open.

    Columns are given by name, or by position from 0. `volume_column="none"` reads no volume.
    `date_order` is "dmy", "mdy" or "ymd", and `decimal` is "." or ",".
    """
    choices = Choices(price_column, volume_column, date_column, date_order, decimal)
    with refusing_what_does_not_fit():
        found = _PriceSheet(Document(source, encoding), sheet, choices)
        if symbol is None and price_column in found.table.symbols:
            symbol = str(price_column)  # The column is all that there is of that symbol.
        prices = found.prices(_pick(symbol, found.table))
    del found
    pa.default_memory_pool().release_unused()  # Arrow would keep thrice the file's size for reuse
    return prices


def read_all_prices(
    source: Tabular, *, sheet: str | None = None, encoding: str | None = None, **choices: Any
) -> Iterator[tuple[str | None, Prices | InputError]]:
    """Each symbol with its history, or with the reason why it has none. Parses the source once.

    Takes the options of `read_prices`. The symbol is None if the source names none. A source
    that cannot be read at all gives one error, under None.
    """
    try:
        with refusing_what_does_not_fit():
            found = _PriceSheet(Document(source, encoding), sheet, Choices(**choices))
    except InputError as error:
        yield None, error
        return
    for symbol in found.table.symbols or (found.table.first_symbol,):
        try:
            with refusing_what_does_not_fit():
                prices = found.prices(symbol)
        except InputError as error:
            yield symbol or None, error
        else:
            yield symbol or None, prices


class _PriceSheet:
    """The first sheet with dated prices."""

    def __init__(self, document: Document, sheet: str | None, choices: Choices) -> None:
        self._sheets = document.sheets
        candidates = document.candidates(sheet)
        errors = []
        for self._sheet in candidates:
            try:
                self.table = PriceTable(document.grid(self._sheet), choices)
                if len(candidates) > 1 and not self.table.symbols:
                    self.table.prices(self.table.first_symbol)
            except InputError as error:
                errors.append(error)
            else:
                return
        raise next((error for error in errors if isinstance(error, ChoiceNeeded)), errors[0])

    def prices(self, symbol: str) -> Prices:
        prices = self.table.prices(symbol)
        origin = replace(prices.origin, sheet=self._sheet, sheets=self._sheets)
        return replace(prices, origin=origin)


def _pick(symbol: str | None, table: PriceTable) -> str:
    only = table.first_symbol
    if not table.symbols and (symbol is None or not only):
        return only
    symbols = table.symbols or (only,)
    if symbol is None:
        raise ChoiceNeeded(f"The file holds {len(symbols):,} symbols.", "symbol", symbols)
    for matches in (str, str.casefold):
        for candidate in symbols:
            if matches(candidate) == matches(symbol.strip()):
                return candidate
    raise ChoiceNeeded(f"The file has no symbol {symbol!r}.", "symbol", symbols)
