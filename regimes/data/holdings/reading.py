"""Holdings from a dict, typed text, a table or a file."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from textwrap import shorten
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from regimes.arrays import Floats
from regimes.data.files.documents import Tabular, open_grid, refusing_what_does_not_fit
from regimes.data.files.layout import Framing
from regimes.data.files.sources import Upload
from regimes.data.holdings.columns import (
    cells_of,
    cells_under,
    size_columns,
    symbol_column,
    under_own_header,
)
from regimes.data.holdings.holdings import (
    CASH,
    MOST_HOLDINGS,
    Holdings,
    Line,
    Unit,
    holdings_of,
    is_cash,
    listed,
    says_cash,
)
from regimes.data.holdings.typed import typed_pairs
from regimes.data.parsing.currencies import CURRENCY_COLUMN, currency_in
from regimes.data.parsing.grid import Column, Grid
from regimes.data.parsing.numbers import NumberReader, holds_numbers
from regimes.data.parsing.vocabulary import fold, meaning
from regimes.errors import ChoiceNeeded, InputError, Notice

HoldingsSource: TypeAlias = Holdings | Mapping[Any, float | str] | Tabular
_MOST_ROWS = 20 * MOST_HOLDINGS  # a holding may come in many lots
_FILE_NAME = re.compile(r".*\.(csv|tsv|txt|xls.?|ods|parquet|gz|zip)", re.IGNORECASE)
_TICKER = re.compile(r"\^?[A-Z0-9][A-Z0-9.=/-]{0,11}")
_TOTAL = re.compile(
    r"(?:(?:grand|account|portfolio|positions?) )?(?:sub ?)?totals?"
    r"|summe|gesamt\w*|totale|合计|合計|总计"
)


def read_holdings(source: HoldingsSource) -> Holdings:
    """Text is a list such as "SPY=0.6,IEF=0.4", a pasted table, or else the path of a file."""
    if isinstance(source, Holdings):
        return source
    if isinstance(source, Mapping | pd.Series):
        return read_pairs([(str(symbol), str(size)) for symbol, size in source.items()])
    if isinstance(source, list | tuple):
        raise InputError('Give holdings by symbol, as in {"SPY": 0.6, "IEF": 0.4}, not as a list.')
    if isinstance(source, str) and not names_a_file(source):
        return read_pasted(source)
    return _of_file(source)


def names_a_file(text: str) -> bool:
    """One that exists, or that by its ending should."""
    # Path.is_file fails on a long text.
    return os.path.isfile(text) or bool(_FILE_NAME.fullmatch(text))  # noqa: PTH113


def read_pasted(text: str) -> Holdings:
    """Never taken for a path, so that a page's visitor cannot name the server's files."""
    if (pairs := typed_pairs(text)) is not None:
        return read_pairs(pairs)
    if "\n" not in text.strip():
        raise InputError(
            f"{text.strip()[:60]!r} is not a list of holdings. Write each symbol with its size, "
            "as in SPY=0.6,IEF=0.4."
        )
    if not re.search(r"[;\t]|,\D|\D,", text):  # only a space parts each symbol from its size
        text = re.sub(r"(?m)^ *(\S+) +", "\\1\t", text)
    return _of_file(Upload("The list of holdings", text.encode(errors="replace")))


def read_pairs(pairs: Sequence[tuple[str, str]]) -> Holdings:
    """From each symbol and its size as written."""
    if not all(symbol.strip() for symbol, _ in pairs):
        raise InputError("A size has no symbol. Name the holding, or remove its line.")
    if not pairs:
        return holdings_of([], None)
    written = [size for _, size in pairs]
    column = Column("size", 1, pa.array(written, pa.string()))
    sizes = _numbers(NumberReader([column], None, None, "."), column)
    lines = [
        Line(symbol.strip(), float(size), currency_in(text, dollar=None))
        for (symbol, text), size in zip(pairs, sizes, strict=True)
    ]
    return _in_their_unit(lines, written, None)


def _in_their_unit(lines: list[Line], written: Sequence[str], unit: Unit | None) -> Holdings:
    """A sign in the cells says more than the column's name."""
    percent = any("%" in text for text in written)
    money = unit is not Unit.QUANTITY and any(map(currency_in, written))
    if percent and money:
        raise InputError("The sizes mix percentages with amounts. Give all in one way.")
    return holdings_of(lines, Unit.WEIGHT if percent else Unit.AMOUNT if money else unit, percent)


def _numbers(reader: NumberReader, column: Column) -> Floats:
    try:
        return reader.read(column)
    except ChoiceNeeded as question:
        doubt = question.question.partition(" Which")[0]
        raise InputError(f"{doubt} Write the sizes without thousands marks.") from None


def _of_file(source: Tabular) -> Holdings:
    with refusing_what_does_not_fit():
        grid = open_grid(source, Framing(footer_rows=0), _names_sizes)  # `_names` tells the notes
    if grid.height > _MOST_ROWS:
        raise InputError(
            f"{grid.title} has {grid.height:,} rows. Holdings may have {_MOST_ROWS:,}."
        )
    if len(grid.columns) == 1:
        header = [grid.columns[0].name] if grid.has_header else []
        if pairs := typed_pairs("\n".join([*header, *cells_of(grid.columns[0])])):
            return read_pairs(pairs)
    return _of_grid(under_own_header(grid))


def _names_sizes(grid: Grid) -> bool:
    try:
        return None not in size_columns(grid, symbol_column(grid))
    except InputError:
        return False


def _of_grid(grid: Grid) -> Holdings:
    symbols = symbol_column(grid)
    offered = size_columns(grid, symbols)
    stated = [currency_in(c) for c in cells_under(grid.columns, CURRENCY_COLUMN, grid.height)]
    # An amount is the most exact, but beside several currencies it may be in any of them.
    several = len(set(filter(None, stated))) > 1
    order = (Unit.WEIGHT, Unit.AMOUNT) if several else (Unit.AMOUNT, Unit.WEIGHT)
    unit = next(unit for unit in (*order, Unit.QUANTITY, None) if unit in offered)
    column = offered[unit]
    _refuse_holding_in_header(symbols, column, unit)
    numeric = [c for c in grid.columns if c is column or (c is not symbols and holds_numbers(c))]
    reader = NumberReader(numeric, grid.separator, None)
    sizes, written = _numbers(reader, column), cells_of(column)
    sides = cells_under(grid.columns, "side|long short|direction", grid.height)
    sizes = np.where([fold(side) in ("short", "s") for side in sides], -np.abs(sizes), sizes)

    names, said = _names(grid, symbols, sizes)
    rows = [row for row, name in enumerate(names) if name]
    common = currency_in(column.name)
    lines = [
        Line(names[r], float(sizes[r]), common or currency_in(written[r], None) or stated[r])
        for r in rows
    ]
    holdings = _in_their_unit(lines, [written[row] for row in rows], unit)
    if len(offered) > 1:
        said.insert(0, f"The sizes are those under “{column.name}”.")
    return replace(
        holdings,
        notices=(*(Notice("holdings", message) for message in said), *holdings.notices),
        currencies={names[row]: code for row in rows if (code := stated[row])},
    )


def _refuse_holding_in_header(symbols: Column, sizes: Column, unit: Unit | None) -> None:
    """A first holding whose size is no number looks like part of the header."""
    rows = list(zip(symbols.captions, sizes.captions, strict=True))
    rows += [(symbols.name, sizes.name)] if unit is None and not symbols.is_unnamed else []
    for symbol, size in rows:
        if size and _TICKER.fullmatch(symbol) and meaning(symbol).role is None:
            raise InputError(f"There is no size for {symbol}: {size[:40]!r} is not a number.")


def _names(grid: Grid, symbols: Column, sizes: Floats) -> tuple[list[str], list[str]]:
    """Each row's symbol, or "" for a total, a note or a blank; and what to say of them."""
    texts = [cells_of(c) for c in grid.columns if c is not symbols and not holds_numbers(c)]
    names, as_cash, totals, notes = [], [], [], []
    sums = np.zeros(2)  # of all the rows so far, and of those since the last total
    for row, symbol in enumerate(cells_of(symbols)):
        others = [cells[row] for cells in texts if cells[row]]
        size, described = sizes[row], [symbol] if symbol else others
        if math.isnan(size) and (
            not symbol or symbol == symbols.name or (not others and re.search("[ :]", symbol))
        ):
            name = ""
            notes += (
                [shorten(symbol, 40, placeholder="...")] if symbol not in ("", symbols.name) else []
            )
        elif _is_total(described, symbol, bool(np.isclose(size, sums, 1e-3).any())):
            name, sums[1] = "", 0.0
            totals.append(next(iter(described), f"{size:,.10g}"))
        elif any(map(is_cash, described)) or any("money market" in fold(text) for text in others):
            name = CASH
            as_cash += [described[0]] if not says_cash(described[0]) else []
        elif not (name := symbol):
            raise InputError(
                f"{grid.title} has a size with no symbol: {', '.join(others)[:80] or size}. "
                "Name the holding, or remove its row."
            )
        names.append(name)
        sums += size if name else 0.0
    found = (
        ("Counted as cash", as_cash),
        ("Left out, as a total", totals),
        ("Left out, as a note", notes),
    )
    return names, [f"{what}: {listed(rows)}." for what, rows in found if rows]


def _is_total(described: list[str], symbol: str, adds_up: bool) -> bool:
    """A name such as "Total Bond Market" is a holding's, unless its size is the others' sum."""
    if any(_TOTAL.fullmatch(fold(text)) for text in described):
        return True
    return adds_up and (not symbol or "total" in fold(symbol))
