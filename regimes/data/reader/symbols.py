"""The columns and rows of each symbol in a table, and which symbols the options ask for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from regimes.arrays import Floats, Moments
from regimes.data.history.spacing import time_order
from regimes.data.parsing.grid import Column, Grid
from regimes.data.parsing.vocabulary import fold, meaning
from regimes.data.reader.columns import (
    Field,
    by_symbol,
    find_name,
    price_candidates,
    volume_candidates,
)
from regimes.data.reader.long_tables import Rows, is_renamed
from regimes.data.reader.unnamed_columns import recognise_bars
from regimes.errors import ChoiceNeeded, InputError

_ALL = slice(None)
Read = Callable[[Column], Floats]


@dataclass(frozen=True)
class Part:
    fields: Sequence[Field]
    rows: Rows | slice


def find_parts(
    grid: Grid,
    columns: Sequence[Column],
    stacked: dict[str, Rows],
    moments: Moments,
    read: Read,
    asked: str,
) -> dict[str, Part]:
    """By symbol, which is "" if the table names none. `stacked` has a long table's rows."""
    fields = [Field(column, column.name) for column in columns]
    wide = by_symbol(columns, grid) if grid.has_header and not stacked else {}
    # Names in a language that is not known here look like tickers, but their values don't.
    if len(wide) in (0, len(fields)) and not price_candidates(fields):
        rows = max(stacked.values(), key=len, default=_ALL)
        bar = _name_bar(Part(fields, rows), moments, read, named=grid.has_header)
        if price_candidates(bar):
            fields, wide = bar, {}
    if len(stacked) < 2:
        parts = {symbol: Part(own, _ALL) for symbol, own in wide.items()}
        return parts or {next(iter(stacked), ""): Part(fields, _ALL)}
    prices = price_candidates(fields)
    if prices and is_renamed(list(stacked.values()), moments, read(prices[0][0].column)):
        latest = max(stacked, key=lambda symbol: moments[stacked[symbol]].max())
        if find_name(stacked, asked) in (None, latest):
            return {latest: Part(fields, _ALL)}
    return {symbol: Part(fields, rows) for symbol, rows in stacked.items()}


def with_symbol(
    parts: dict[str, Part], symbol: str, columns: Sequence[Column], grid: Grid
) -> dict[str, Part]:
    """A column of that name is the symbol's, however the columns were grouped."""
    if found := find_name(parts, symbol):
        return {found: parts[found]}
    first, part = next(iter(parts.items()))
    named, prices = {column.name: column for column in columns}, price_candidates(part.fields)
    if part.rows is _ALL and (found := find_name(named, symbol)):
        volumes = [] if first or prices else volume_candidates(part.fields, named[found])
        return {found: Part([Field(named[found], "price"), *volumes], _ALL)}
    if first:
        raise ChoiceNeeded(f"{grid.title} has no symbol {symbol!r}.", "symbol", tuple(parts))
    price = (prices[0] if prices else part.fields)[0].column
    titles = (grid.name, grid.sheet or "", price.name, *price.captions)
    if not any(f" {fold(symbol)} " in f" {fold(title)} " for title in titles):
        raise InputError(f"{grid.title} names no symbol {symbol!r}. Leave the symbol out.")
    return parts


def with_column(parts: dict[str, Part], column: Column) -> dict[str, Part]:
    """The symbols that have the column. In a wide table, one that none has stands alone."""
    if owners := {s: p for s, p in parts.items() if any(f.column is column for f in p.fields)}:
        return owners
    if len(parts) > 1 and all(part.rows is _ALL for part in parts.values()):
        return {column.name: Part([Field(column, column.name)], _ALL)}
    return parts


def _name_bar(part: Part, moments: Moments, read: Read, *, named: bool) -> list[Field]:
    """The fields, with names for those that make a bar. A name that is known stays."""
    fields = list(part.fields)
    if len(fields) > 1 and (not named or 4 <= len(fields) <= 12):
        order, known = time_order(moments[part.rows]), {field.role for field in fields}
        values = [read(field.column)[part.rows][order] for field in fields[:8]]
        for position, name in recognise_bars(values, named=named).items():
            if fields[position].role is None and meaning(name).role not in known:
                fields[position] = Field(fields[position].column, name)
    return fields
