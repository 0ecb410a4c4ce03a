"""A grid understood as dated prices of one symbol or several."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from regimes.arrays import Floats, Moments
from regimes.data.history.assembly import assemble
from regimes.data.history.prices import Origin, Prices
from regimes.data.parsing.dates import holds_dates
from regimes.data.parsing.grid import Column, Grid
from regimes.data.parsing.numbers import NumberReader, holds_numbers
from regimes.data.parsing.vocabulary import Role, meaning
from regimes.data.reader import doubts, returns
from regimes.data.reader.columns import (
    VOLUME_ROLES,
    Field,
    find_column,
    labels,
    price_candidates,
    volume_candidates,
)
from regimes.data.reader.currency import stated_currency
from regimes.data.reader.evidence_columns import gather_evidence
from regimes.data.reader.long_tables import rows_by_symbol
from regimes.data.reader.stacked_tables import first_table
from regimes.data.reader.symbols import Part, find_parts, with_column, with_symbol
from regimes.data.reader.timeline import Timeline, ask_which_dates, date_columns, read_timeline
from regimes.errors import ChoiceNeeded, InputError, Notice
from regimes.options import require_one_of

_NOT_VALUES = (Role.DATE, Role.TIME, Role.SYMBOL, Role.NAME, Role.YEAR, Role.MONTH, Role.DAY)
_CLOSES = (Role.ADJUSTED, Role.CLOSE, Role.LAST, Role.SETTLEMENT)
_FEWEST_DATES = 15
_SIGNED = ("prc", "dlyprc")  # CRSP marks the mean of bid and ask with a minus sign


@dataclass(frozen=True)
class Choices:
    """What the user has settled. None leaves it to the evidence in the file."""

    symbol: str | None = None
    price_column: str | int | None = None
    volume_column: str | int | None = None
    date_column: str | int | None = None
    date_order: str | None = None
    decimal: str | None = None
    returns: str | None = None

    def __post_init__(self) -> None:
        if self.returns is not None:
            require_one_of("returns", self.returns, (*returns.UNITS, returns.NOT_RETURNS))


def could_be_history(choices: Choices, grid: Grid) -> bool:
    """Whether a sheet is the one to read, or to ask about. Notes and contents are not."""
    if choices.symbol in grid.sheets:
        return choices.symbol == grid.sheet
    others = set(grid.sheets) - {grid.sheet}
    texts = (column.sample for column in grid.columns[:3] if column.is_text)
    if any(others & set(cells) and len(set(cells)) == len(cells) for cells in texts):
        return False  # It lists the other sheets, once each.
    try:
        dates = date_columns(grid, choices.date_column)
        if choices.price_column is not None:
            find_column(grid.columns, choices.price_column, "price_column")
    except InputError:
        return False
    return len(set(dates[0].sample)) >= _FEWEST_DATES and any(
        holds_numbers(column) and (choices.returns or Field(column, column.name).could_be_price)
        for column in grid.columns
        if column not in dates
    )


class PriceTable:
    """`symbols` are all that it holds; `wanted`, those that the choices leave ("" if unnamed)."""

    def __init__(self, grid: Grid, choices: Choices) -> None:
        self._grid = grid = first_table(grid)
        self._choices = choices
        self._dates = date_columns(grid, choices.date_column)
        self._timeline = read_timeline(grid, self._dates, choices.date_order)
        ask_which_dates(grid, self._timeline, self._dates)
        taken = {column.position for column in (*self._dates, *self._timeline.columns)}
        others = [column for column in grid.columns if column.position not in taken]
        label, stacked = rows_by_symbol(others, self._timeline.moments)
        self._numeric = [c for c in others if c is not label and self._could_be_values(c)]
        if not self._numeric:
            raise InputError(
                f"{grid.name} has dates but no column of numbers. Add a column of closing prices."
            )
        self._numbers = NumberReader(self._numeric, grid.separator, choices.decimal)
        if choices.decimal == "," and not any(column.is_text for column in self._numeric):
            raise InputError(f"{grid.title} stores numbers as such. Leave the decimal mark out.")
        spelled = filter(holds_dates, grid.columns[:30])
        self._date_labels = labels(list(dict.fromkeys([*self._dates, *spelled])))
        self._read: dict[Column, Floats] = {}
        moments, asked = self._timeline.moments, choices.symbol or ""
        parts = find_parts(grid, self._numeric, stacked, moments, self._values, asked)
        self._notices: tuple[Notice, ...] = ()
        if len(stacked) > len(parts):
            message = f"{len(stacked)} symbols follow one another unbroken. Read as one history."
            self._notices += (Notice("renamed_symbol", message),)
        self.symbols = tuple(parts) if len(parts) > 1 else ()
        self._parts = self._narrow(parts)
        self.wanted = tuple(self._parts)
        if len(self.wanted) > 1 and not "".join(self.wanted).isascii() and not stacked:
            doubts.ask_for_encoding(grid, "The names of the columns are not known.")

    @property
    def name(self) -> str:
        return self._grid.name

    @property
    def column_names(self) -> tuple[str, ...]:
        return labels(self._numeric)

    def only_symbol(self) -> str:
        if len(self.wanted) > 1:
            question = f"{self._grid.title} holds {len(self.wanted):,} symbols."
            raise ChoiceNeeded(question, "symbol", self.wanted)
        return self.wanted[0]

    def prices(self, symbol: str) -> Prices:
        part = self._parts[symbol]
        price, unit = self._price_or_returns(part)
        volume = self._volume_column(part, price)
        timeline = self._timeline_of(price)
        values = self._values(price)
        traded = self._values(volume)[part.rows] if volume else None
        doubts.refuse_unreadable(self._grid, timeline, price, values, part.rows)
        moments, values = timeline.moments[part.rows], values[part.rows]
        undated = 0 if isinstance(part.rows, slice) else int(np.isnat(timeline.moments).sum())
        origin = Origin(
            name=self._grid.name,
            price_column=price.label,
            volume_column=volume.label if volume else None,
            date_column=timeline.columns[0].label,
            symbol=symbol or None,
            symbols=self.symbols,
            number_columns=labels([field.column for field in part.fields]),
            date_columns=self._date_labels,
            sheet=self._grid.sheet,
            sheets=self._grid.sheets,
            date_order=timeline.order,
            left_out=tuple((self._grid.left_out + Counter({"no date": undated})).items()),
            currency=stated_currency(self._grid, price, part.rows),
            returns=unit,
        )
        if unit:
            doubts.refuse_repeated(self._grid, moments, values)
            prices = returns.compound(price, moments, values, traded, origin)
        else:
            doubts.refuse_shifted(self._grid, values, traded)
            evidence = gather_evidence(part.fields, price, lambda field: self._of(field, part))
            prices = assemble(pd.DatetimeIndex(moments), values, traded, origin, evidence)
            doubts.refuse_interleaved(prices, moments, values)
        notices = (*timeline.notices, *self._notices, *prices.reading_notices)
        return replace(prices, reading_notices=(*notices, *doubts.outside_range(prices)))

    def series(self, symbol: str) -> tuple[Column, Moments, Floats]:
        """The chosen column, or the close, or the only one, with values of any sign."""
        part = self._parts[symbol]
        named = next(iter(price_candidates(part.fields)), part.fields)
        if self._choices.price_column is not None:
            column = self._chosen(part, self._choices.price_column, "price_column")
        elif len(named) == 1:
            column = named[0].column
        else:
            raise _which_price(self._grid, part.fields)
        timeline, values = self._timeline_of(column), self._values(column)
        doubts.refuse_unreadable(self._grid, timeline, column, values, part.rows)
        moments, values = timeline.moments[part.rows], returns.without_codes(values[part.rows])
        doubts.refuse_repeated(self._grid, moments, values)
        return column, moments, values

    def _could_be_values(self, column: Column) -> bool:
        found = meaning(column.name)
        if found.role in _NOT_VALUES and not found.qualifier and len(self._grid.columns) > 2:
            return column.has_fractions and holds_numbers(column)  # DIA and COIN are tickers
        if column.position == 0 and (column.is_unnamed or column.name.startswith("Unnamed")):
            return holds_numbers(column) and not all(map(str.isdigit, column.sample))  # row numbers
        return holds_numbers(column)

    def _narrow(self, parts: dict[str, Part]) -> dict[str, Part]:
        symbol, column = self._choices.symbol, self._choices.price_column
        wanted = parts
        if symbol is not None:
            wanted = with_symbol(parts, symbol.strip(), self._numeric, self._grid)
        if column is None or any(f.name == column for p in wanted.values() for f in p.fields):
            return wanted
        owners = with_column(parts, find_column(self._numbers_offered(), column, "price_column"))
        if symbol is not None and not wanted.keys() <= owners.keys():
            raise InputError(f"Column {column!r} is not about {symbol}. Give one of the two.")
        return owners if symbol is None else wanted

    def _numbers_offered(self) -> list[Column]:
        """Also those that their names ruled out."""
        others = filter(holds_numbers, self._grid.columns[:200])
        return list(dict.fromkeys([*self._numeric, *others]))

    def _price_or_returns(self, part: Part) -> tuple[Column, str | None]:
        """The column to read, and its unit if it holds returns."""
        unit, chosen = self._choices.returns, self._choices.price_column
        if chosen is not None:
            column = self._chosen(part, chosen, "price_column")
        else:
            column = self._returns_column(part) if unit in returns.UNITS else self._price(part)
        if unit is not None:
            return column, None if unit == returns.NOT_RETURNS else unit
        moments = self._timeline.moments[part.rows]
        values = self._values(column)[part.rows]
        role = next((f.role for f in part.fields if f.column is column), None)
        if role in _CLOSES and meaning(column.name).plain and (len(part.fields) > 1):
            return column, None
        if returns.look_like_returns(values) or returns.look_like_gross_returns(values):
            return column, returns.unit_of(column, moments, values, self._grid.title)
        if returns.stands_among_returns(column, values, self._numeric):
            raise returns.which_unit(column, self._grid.title, returns.NOT_RETURNS)
        if role not in _CLOSES:  # dividends can take an adjusted close below zero
            doubts.refuse_signed_level(self._grid, column, values)
        return column, None

    def _returns_column(self, part: Part) -> Column:
        fields = [f for f in part.fields[:50] if f.role not in VOLUME_ROLES] or part.fields
        likely = [field for field in fields if not returns.is_level(self._of(field, part))]
        if len(likely or fields) == 1:
            return (likely or fields)[0].column
        question = f"{self._grid.title} does not make clear which column holds the returns."
        raise ChoiceNeeded(question, "price_column", labels([field.column for field in fields]))

    def _price(self, part: Part) -> Column:
        if named := self._named_price(part):
            return named
        positive = [
            field
            for field in part.fields[:50]
            if field.role not in VOLUME_ROLES and doubts.could_be_prices(self._of(field, part))
        ]
        if not positive:
            if any(field.role not in VOLUME_ROLES for field in part.fields):
                return self._returns_column(part)
            raise InputError(
                f"{self._grid.name} has no column of prices: "
                f"{', '.join(field.column.name for field in part.fields[:6])} cannot be one. "
                "Use a file of closing prices or of returns."
            )
        values = self._of(positive[0], part)
        gains = returns.look_like_returns(values) or returns.look_like_gross_returns(values)
        if len(positive) == 1 and (positive[0].could_be_price or gains):
            return positive[0].column
        raise _which_price(self._grid, positive)

    def _named_price(self, part: Part) -> Column | None:
        ranks = price_candidates(part.fields)
        for rank, tied in enumerate(ranks):
            # An adjusted close gives way if it is mostly empty, or dividends took it below zero.
            values = self._of(tied[0], part)
            enough = _count(values) * (1 if np.any(values < 0) else 2)
            later = (self._of(others[0], part) for others in ranks[rank + 1 :])
            if enough < len(values) and any(_count(other) > enough for other in later):
                continue
            first = tied[0]
            if first.role is Role.PRICE and meaning(first.name).qualifier:
                tied = [*tied, *(f for f in part.fields if f.role is None)]  # noqa: PLW2901
            if any(
                not np.array_equal(self._of(first, part), self._of(other, part), equal_nan=True)
                for other in tied[1:]
            ):
                raise _which_price(self._grid, tied)
            return first.column
        return None

    def _volume_column(self, part: Part, price: Column) -> Column | None:
        wanted = self._choices.volume_column
        if str(wanted).lower() == "none" and wanted is not None:
            return None
        if wanted is not None:
            return self._chosen(part, wanted, "volume_column")
        named = volume_candidates(part.fields, price)
        # Beside a close and a volume, even an empty one, exchanges call the money traded "Value".
        if any(meaning(column.name).role is Role.VOLUME for column in self._grid.columns[:50]):
            named += [f for f in part.fields if f.name.lower() == "value" and f.column is not price]
        with_data = (field.column for field in named if _count(self._of(field, part)))
        return next(with_data, named[0].column if named else None)

    def _chosen(self, part: Part, wanted: str | int, option: str) -> Column:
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

    def _of(self, field: Field, part: Part) -> Floats:
        return self._values(field.column)[part.rows]

    def _values(self, column: Column) -> Floats:
        if column not in self._read:
            values = self._numbers.read(column)
            self._read[column] = np.abs(values) if column.name.casefold() in _SIGNED else values
        return self._read[column]


def _count(values: Floats) -> int:
    return int(np.count_nonzero(values > 0))


def _which_price(grid: Grid, fields: Sequence[Field]) -> ChoiceNeeded:
    question = f"{grid.title} does not make clear which column holds the closing price."
    return ChoiceNeeded(question, "price_column", labels([field.column for field in fields]))
