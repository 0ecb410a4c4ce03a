"""A grid understood as dated prices of one symbol or several."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from regimes.arrays import Floats
from regimes.data import doubts
from regimes.data.assembly import assemble, time_order
from regimes.data.bars import recognise_bars
from regimes.data.columns import (
    VOLUME_ROLES,
    Field,
    by_symbol,
    find_column,
    find_name,
    labels,
    price_candidates,
    volume_candidates,
)
from regimes.data.dates import holds_dates
from regimes.data.evidence_columns import gather_evidence
from regimes.data.grid import Column, Grid
from regimes.data.history import Origin, Prices
from regimes.data.long_tables import Rows, is_renamed, rows_by_symbol
from regimes.data.numbers import NumberReader, holds_numbers
from regimes.data.timeline import Timeline, date_columns, read_timeline
from regimes.data.vocabulary import Role, fold, meaning
from regimes.errors import ChoiceNeeded, InputError, Notice

_NOT_VALUES = (Role.DATE, Role.TIME, Role.SYMBOL, Role.NAME, Role.YEAR, Role.MONTH, Role.DAY)
_FEWEST_DATES = 15


@dataclass(frozen=True)
class Choices:
    """What the user has settled. None leaves it to the evidence in the file."""

    symbol: str | None = None
    price_column: str | int | None = None
    volume_column: str | int | None = None
    date_column: str | int | None = None
    date_order: str | None = None
    decimal: str | None = None


@dataclass(frozen=True)
class _Part:
    """The columns and rows of one symbol."""

    fields: list[Field]
    rows: Rows | slice


def could_be_history(choices: Choices, grid: Grid) -> bool:
    """Whether a sheet is the one to read, or to ask about. Notes and contents are not."""
    if choices.symbol in grid.sheets:
        return choices.symbol == grid.sheet
    try:
        dates = date_columns(grid, choices.date_column)
        if choices.price_column is not None:
            find_column(grid.columns, choices.price_column, "price_column")
    except InputError:
        return False
    return len(set(dates[0].sample)) >= _FEWEST_DATES and any(
        holds_numbers(column) and Field(column, column.name).could_be_price
        for column in grid.columns
        if column not in dates
    )


class PriceTable:
    """`symbols` are all that it holds; `wanted`, those that the choices leave ("" if unnamed)."""

    def __init__(self, grid: Grid, choices: Choices) -> None:
        self._grid = grid
        self._choices = choices
        self._dates = date_columns(grid, choices.date_column)
        self._could_date = list(
            dict.fromkeys([*self._dates, *filter(holds_dates, grid.columns[:30])])
        )
        self._timeline = read_timeline(grid, self._dates, choices.date_order)
        taken = {column.position for column in (*self._dates, *self._timeline.columns)}
        others = [column for column in grid.columns if column.position not in taken]
        label, stacked = rows_by_symbol(others, self._timeline.moments)
        self._numeric = [c for c in others if c is not label and self._could_be_values(c)]
        if not self._numeric:
            raise InputError(
                f"{grid.name} has dates but no column of numbers. Add a column of closing prices."
            )
        self._numbers = NumberReader(self._numeric, grid.separator, choices.decimal)
        self._read: dict[Column, Floats] = {}
        self._notices: tuple[Notice, ...] = ()
        self._parts = self._find_parts(stacked)
        self.symbols = tuple(self._parts) if len(self._parts) > 1 else ()
        self.wanted = self._narrow()

    def only_symbol(self) -> str:
        if len(self.wanted) > 1:
            question = f"{self._grid.title} holds {len(self.wanted):,} symbols."
            raise ChoiceNeeded(question, "symbol", self.wanted)
        return self.wanted[0]

    def prices(self, symbol: str) -> Prices:
        part = self._parts[symbol]
        price, guessed_volume = self._price_column(part)
        volume = self._volume_column(part, price, guessed_volume)
        timeline = self._timeline_of(price)
        values = self._values(price)
        traded = self._values(volume)[part.rows] if volume else None
        doubts.refuse_unreadable(self._grid, timeline, price, values, part.rows)
        moments, values = timeline.moments[part.rows], values[part.rows]
        doubts.refuse_shifted(self._grid, values, traded)
        undated = 0 if isinstance(part.rows, slice) else int(np.isnat(timeline.moments).sum())
        origin = Origin(
            name=self._grid.name,
            price_column=price.label,
            volume_column=volume.label if volume else None,
            date_column=timeline.columns[0].label,
            symbol=symbol or None,
            symbols=self.symbols,
            number_columns=labels([field.column for field in part.fields]),
            date_columns=labels(self._could_date),
            sheet=self._grid.sheet,
            sheets=self._grid.sheets,
            date_order=timeline.order,
            left_out=tuple((self._grid.left_out + Counter({"no date": undated})).items()),
        )
        evidence = gather_evidence(part.fields, price, lambda field: self._of(field, part))
        prices = assemble(pd.DatetimeIndex(moments), values, traded, origin, evidence)
        doubts.refuse_interleaved(prices, moments, values)
        notices = (*timeline.notices, *self._notices, *prices.reading_notices)
        return replace(prices, reading_notices=notices)

    def _could_be_values(self, column: Column) -> bool:
        found = meaning(column.name)
        if found.role in _NOT_VALUES and not found.qualifier and len(self._grid.columns) > 2:
            return False
        if column.position == 0 and (column.is_unnamed or column.name.startswith("Unnamed")):
            return holds_numbers(column) and not _counts_rows(column)
        return holds_numbers(column)

    def _find_parts(self, stacked: dict[str, Rows]) -> dict[str, _Part]:
        whole = _Part([Field(column, column.name) for column in self._numeric], slice(None))
        if len(stacked) > 1:
            parts = {symbol: replace(whole, rows=rows) for symbol, rows in stacked.items()}
            return self._join_renamed(parts, stacked, whole)
        wide = by_symbol(self._numeric, self._grid) if self._grid.has_header else {}
        only_names = wide and all(len(fields) == 1 for fields in wide.values())
        # Names in a language that is not known here look like tickers, but their values don't.
        if only_names and not price_candidates(whole.fields) and self._bars(whole, least=4):
            wide = {}
        parts = {symbol: _Part(fields, slice(None)) for symbol, fields in wide.items()}
        return parts or {next(iter(stacked), ""): whole}

    def _join_renamed(
        self, parts: dict[str, _Part], stacked: dict[str, Rows], whole: _Part
    ) -> dict[str, _Part]:
        moments = self._timeline.moments
        named = price_candidates(whole.fields)
        groups = list(stacked.values())
        if not named or not is_renamed(groups, moments, self._values(named[0][0].column)):
            return parts
        latest = max(stacked, key=lambda symbol: moments[stacked[symbol]].max())
        message = f"{len(stacked)} symbols follow one another without a break. Read as one history."
        self._notices = (Notice("renamed_symbol", message),)
        return {latest: whole}

    def _narrow(self) -> tuple[str, ...]:
        """The symbols that the options name. A name settles what a guess grouped otherwise."""
        symbol, column = self._choices.symbol, self._choices.price_column
        wanted = tuple(self._parts)
        if symbol is not None:
            wanted = self._with_symbol(symbol.strip())
        if column is None or any(f.name == column for f in self._parts[wanted[0]].fields):
            return wanted
        chosen = find_column(self._numbers_offered(), column, "price_column")
        owners = [s for s, part in self._parts.items() if chosen in (f.column for f in part.fields)]
        if not owners and self.symbols and isinstance(self._parts[wanted[0]].rows, slice):
            owners = [chosen.name]
            self._parts[chosen.name] = _Part([Field(chosen, chosen.name)], slice(None))
        if symbol is not None and owners and wanted[0] not in owners:
            raise InputError(f"Column {chosen.name!r} is not about {symbol}. Give one of the two.")
        return tuple(owners) if owners and symbol is None else wanted

    def _with_symbol(self, symbol: str) -> tuple[str]:
        if found := find_name(self._parts, symbol):
            return (found,)
        (first, part), grid = next(iter(self._parts.items())), self._grid
        columns = {column.name: column for column in self._numeric}
        if isinstance(part.rows, slice) and (found := find_name(columns, symbol)):
            self._parts[found] = _Part([Field(columns[found], "price")], slice(None))
            if not first and not price_candidates(part.fields):  # as in Date,ABC,Volume
                self._parts[found].fields.extend(volume_candidates(part.fields))
            return (found,)
        if first:
            raise ChoiceNeeded(f"{grid.title} has no symbol {symbol!r}.", "symbol", (*self._parts,))
        price = self._price_column(part)[0]
        titles = (grid.name, grid.sheet or "", price.name, *price.captions)
        if not any(f" {fold(symbol)} " in f" {fold(title)} " for title in titles):
            raise InputError(f"{grid.title} names no symbol {symbol!r}. Leave the symbol out.")
        return (first,)

    def _numbers_offered(self) -> list[Column]:
        """Also those that their names ruled out."""
        return list(
            dict.fromkeys([*self._numeric, *filter(holds_numbers, self._grid.columns[:200])])
        )

    def _price_column(self, part: _Part) -> tuple[Column, Column | None]:
        """The price, and the volume if only the values could show which is which."""
        columns = [field.column for field in part.fields]
        if self._choices.price_column is not None:
            chosen = self._chosen(part, self._choices.price_column, "price_column")
            return chosen, (self._bars(part) or (None, None))[1] if chosen.is_unnamed else None
        if named := self._named_price(part):
            return named, None
        if bars := self._bars(part):
            return bars
        positive = [
            field
            for field in part.fields[:50]
            if field.role not in VOLUME_ROLES and doubts.could_be_prices(self._of(field, part))
        ]
        if not positive:
            raise InputError(
                f"{self._grid.name} has no column of prices: "
                f"{', '.join(column.name for column in columns[:6])} cannot be one. "
                "Use a file of closing prices, not of returns or changes."
            )
        if len(positive) == 1 and positive[0].could_be_price:
            return positive[0].column, None
        raise _which_price(self._grid, positive)

    def _named_price(self, part: _Part) -> Column | None:
        ranks = price_candidates(part.fields)
        for rank, tied in enumerate(ranks):
            # An adjusted close that is mostly empty gives way to a close that is not.
            count = _count(self._of(tied[0], part))
            if 2 * count < len(self._of(tied[0], part)) and any(
                _count(self._of(later[0], part)) > 2 * count for later in ranks[rank + 1 :]
            ):
                continue
            first = tied[0]
            if first.role is Role.PRICE and meaning(first.name).qualifier:
                tied = [*tied, *(f for f in part.fields if f.role is None)]  # noqa: PLW2901
            if any(
                not np.array_equal(self._of(first, part), self._of(other, part), equal_nan=True)
                for other in tied[1:]
            ):
                raise _which_price(self._grid, tied)
            if first.column.name != first.name or meaning(first.name).qualifier:
                doubts.refuse_returns(self._grid, first.column, self._of(first, part))
            return first.column
        return None

    def _bars(self, part: _Part, least: int = 2) -> tuple[Column, Column | None] | None:
        fields = part.fields[:8]
        if len(fields) < least or (len(fields) < 4 and self._grid.has_header):
            return None
        if self._grid.has_header and len(part.fields) > 12:
            return None
        order = time_order(self._timeline.moments[part.rows])
        found = recognise_bars([self._of(field, part)[order] for field in fields])
        if found is None or fields[found[0]].role is Role.OTHER:
            return None
        return fields[found[0]].column, None if found[1] is None else fields[found[1]].column

    def _volume_column(self, part: _Part, price: Column, guessed: Column | None) -> Column | None:
        wanted = self._choices.volume_column
        if wanted is not None:
            return (
                None
                if str(wanted).lower() == "none"
                else self._chosen(part, wanted, "volume_column")
            )
        named = [f for f in volume_candidates(part.fields) if f.column is not price]
        with_data = (field.column for field in named if _count(self._of(field, part)))
        return next(with_data, named[0].column if named else guessed)

    def _chosen(self, part: _Part, wanted: str | int, option: str) -> Column:
        """In a wide table the name of a field is enough, so that one choice suits every symbol."""
        own = [field.column for field in part.fields if field.name == wanted]
        shared = isinstance(part.rows, slice) and len(part.fields) > 1 and self.symbols
        others = [field.column for field in part.fields] if shared else self._numbers_offered()
        return own[0] if own else find_column(others, wanted, option)

    def _timeline_of(self, price: Column) -> Timeline:
        """Tables set side by side each have their own dates, to the left of their prices."""
        main = self._dates[0]
        role = meaning(main.name).role
        twins = [
            column
            for column in self._dates
            if main.position < column.position < price.position
            and (column.name == main.name or (self.symbols and meaning(column.name).role is role))
        ]
        if not twins:
            return self._timeline
        nearest = max(twins, key=lambda column: column.position)
        return read_timeline(self._grid, [nearest], self._choices.date_order)

    def _of(self, field: Field, part: _Part) -> Floats:
        return self._values(field.column)[part.rows]

    def _values(self, column: Column) -> Floats:
        if column not in self._read:
            self._read[column] = self._numbers.read(column)
        return self._read[column]


def _counts_rows(column: Column) -> bool:
    return all(text.isdigit() for text in column.sample)


def _count(values: Floats) -> int:
    return int(np.count_nonzero(values > 0))


def _which_price(grid: Grid, fields: Sequence[Field]) -> ChoiceNeeded:
    question = f"{grid.title} does not make clear which column holds the closing price."
    return ChoiceNeeded(question, "price_column", labels([field.column for field in fields]))
