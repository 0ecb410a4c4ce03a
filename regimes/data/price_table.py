"""A grid understood as dated prices of one symbol or several."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from regimes.arrays import Floats
from regimes.data import doubts
from regimes.data.assembly import assemble, time_order
from regimes.data.bars import recognise_bars
from regimes.data.columns import (
    BAR_ROLES,
    VOLUME_ROLES,
    Field,
    by_symbol,
    find_column,
    price_candidates,
    volume_candidates,
)
from regimes.data.evidence_columns import gather_evidence
from regimes.data.grid import Column, Grid
from regimes.data.history import Origin, Prices
from regimes.data.long_tables import Rows, is_renamed, rows_by_symbol
from regimes.data.numbers import NumberReader, holds_numbers
from regimes.data.timeline import Timeline, date_columns, read_timeline
from regimes.data.vocabulary import Role, meaning
from regimes.errors import ChoiceNeeded, InputError, Notice

_NOT_VALUES = (Role.DATE, Role.TIME, Role.SYMBOL, Role.NAME, Role.YEAR, Role.MONTH, Role.DAY)


@dataclass(frozen=True)
class Choices:
    """What the user has settled. None leaves it to the evidence in the file."""

    price_column: str | int | None = None
    volume_column: str | int | None = None
    date_column: str | int | None = None
    date_order: str | None = None
    decimal: str | None = None


@dataclass(frozen=True)
class _Part:
    """The columns and rows of one symbol."""

    fields: Sequence[Field]
    rows: Rows | slice


class PriceTable:
    def __init__(self, grid: Grid, choices: Choices) -> None:
        self._grid = grid
        self._choices = choices
        self._dates = date_columns(grid, choices.date_column)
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

    @property
    def first_symbol(self) -> str:
        """Empty if the table names no symbol."""
        return next(iter(self._parts))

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
        origin = Origin(
            name=self._grid.name,
            price_column=price.label,
            volume_column=volume.label if volume else None,
            date_column=timeline.columns[0].label,
            symbol=symbol or None,
            symbols=self.symbols,
            number_columns=tuple(dict.fromkeys(field.column.name for field in part.fields)),
            date_order=timeline.order,
            left_out=self._grid.left_out,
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
        found = meaning(positive[0].name)
        # An "Industrial Average" is the name of a series; an "Average" alone is derived from one.
        derived = found.role in BAR_ROLES or (found.role is Role.OTHER and not found.qualifier)
        if len(positive) == 1 and not derived:
            return positive[0].column, None
        raise _which_price(positive)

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
                raise _which_price(tied)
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
        candidates = [*own, *(field.column for field in part.fields)]
        if all(len(each.fields) == 1 for each in self._parts.values()) or not self.symbols:
            candidates += [c for c in self._grid.columns[:200] if holds_numbers(c)]
        return own[0] if own else find_column(candidates, wanted, option)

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


def _which_price(fields: Sequence[Field]) -> ChoiceNeeded:
    names = [field.column.name for field in fields]
    if len(set(names)) < len(names):
        names = [str(field.column.position) for field in fields]
    question = "The file does not make clear which column holds the closing price."
    return ChoiceNeeded(question, "price_column", tuple(names))
