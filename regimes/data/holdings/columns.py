"""Which columns of a broker's export hold the symbols, and which the sizes."""

import re
from collections.abc import Sequence
from dataclasses import replace

from regimes.data.holdings.holdings import Unit, listed
from regimes.data.parsing.grid import Column, Grid
from regimes.data.parsing.numbers import holds_numbers
from regimes.data.parsing.vocabulary import Role, fold, meaning
from regimes.errors import InputError

# Searched for in folded names. Within a unit, an earlier pattern is the better claim.
_SIZES = {
    Unit.WEIGHT: (
        r"weight|allocation|gewicht|poids|\bpeso|ponder|权重|權重|占比|比例",
        r"%|percent|\bpct\b|\banteil\b",
    ),
    Unit.AMOUNT: (
        r"(?:market|mkt|current|position|total) ?val|kurswert|marktwert|市值|評価額",
        r"value|amount|balance|exposure|wert|betrag|valeur|valor|montant|importe|金额",
    ),
    Unit.QUANTITY: (
        r"quantit|qty|shares|units|stuck|anzahl|anteile|cantidad|数量|股数|持仓",
        r"^position$",
    ),
}
_NO_SIZE = re.compile(
    r"gain|loss|change|chng|chg|cost|book|price|yield|return|\bp l\b|pnl|profit|day|average"
    r"|income|dividend|\bpar\b|date|einstand|kauf|gewinn|盈亏|成本|可用"
)
_TICKER = re.compile(r"symbol|ticker|代码")


def under_own_header(grid: Grid) -> Grid:
    """Of several header rows, the one that names the symbols. Another may only group columns."""
    for names in zip(*((column.name, *column.captions) for column in grid.columns), strict=True):
        if any(meaning(name).role is Role.SYMBOL and meaning(name).plain for name in names):
            named = zip(grid.columns, names, strict=True)
            return replace(
                grid, columns=tuple(replace(c, name=name or c.name) for c, name in named)
            )
    return grid


def symbol_column(grid: Grid) -> Column:
    """A ticker before another code, and a code before a name."""
    texts = [column for column in grid.columns if column.sample and not holds_numbers(column)]
    ranked = [
        *(column for column in grid.columns if _TICKER.search(fold(column.name))),
        *(column for column in grid.columns if meaning(column.name).role is Role.SYMBOL),
        *(column for column in texts if not re.search("account|date", fold(column.name))),
        grid.columns[0],
    ]
    return next((column for column in ranked if column.sample), ranked[0])


def size_columns(grid: Grid, symbols: Column) -> dict[Unit | None, Column]:
    """The best column for each unit that the header names, or else the only one of numbers."""
    others = [column for column in grid.columns if column is not symbols and column.sample]
    numeric = list(filter(holds_numbers, others))
    found: dict[Unit | None, Column] = {}
    for unit, patterns in _SIZES.items():
        free = [c for c in numeric if c not in found.values() and not _NO_SIZE.search(fold(c.name))]
        for pattern in patterns:
            if named := [column for column in free if re.search(pattern, fold(column.name))]:
                found[unit] = named[0]
                break
    if found:
        return found
    unnamed = [column for column in numeric or others if not _NO_SIZE.search(fold(column.name))]
    if len(unnamed) != 1:
        names = listed([column.name for column in grid.columns], 8)
        raise InputError(
            f"{grid.title} does not show which column holds the sizes"
            f"{f'; it has {names}' if grid.has_header else ''}. Beside Symbol, name one Weight, "
            "Value or Quantity."
        )
    return {None: unnamed[0]}


def cells_under(columns: Sequence[Column], pattern: str, height: int) -> list[str]:
    """The text of the first column whose folded name fits; blanks if none does."""
    named = (column for column in columns if re.fullmatch(pattern, fold(column.name)))
    return cells_of(column) if (column := next(named, None)) else [""] * height


def cells_of(column: Column) -> list[str]:
    """As trimmed text. Not `written`, to which the tickers NA and NAN are missing values."""
    texts = [(text or "").strip() for text in column.cells.cast("string").to_pylist()]
    return [text if re.search(r"\w", text) and text.upper() != "N/A" else "" for text in texts]
