"""Which columns hold a symbol's price and volume, told by their names and captions."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from regimes.data.parsing.grid import Column, Grid
from regimes.data.parsing.vocabulary import Role, meaning
from regimes.errors import ChoiceNeeded

PRICE_ROLES = (Role.ADJUSTED, Role.CLOSE, Role.LAST, Role.SETTLEMENT, Role.PRICE)
BAR_ROLES = (Role.OPEN, Role.HIGH, Role.LOW)
VOLUME_ROLES = (Role.VOLUME, Role.TURNOVER)
_FIELD_ROLES = (*PRICE_ROLES, *BAR_ROLES, *VOLUME_ROLES)
_TICKER = re.compile(r"[A-Z]{1,5}(?:[.-][A-Z])?")
_JOINT = re.compile(r"[\s_.:,/|()\[\]'\"-]+")


@dataclass(frozen=True)
class Field:
    """A column of numbers, and its name without any symbol in it."""

    column: Column
    name: str

    @property
    def role(self) -> Role | None:
        return meaning(self.name).role

    @property
    def could_be_price(self) -> bool:
        """An "Industrial Average" is the name of a series; an "Average" is derived from one."""
        derived = self.role is Role.OTHER and not meaning(self.name).qualifier
        return not derived and self.role not in (*BAR_ROLES, *VOLUME_ROLES)


def find_name(names: Collection[str], wanted: str) -> str | None:
    """The name as it is written, or else in another case."""
    alike = (name for name in names if name.casefold() == wanted.casefold())
    return wanted if wanted in names else next(alike, None)


def find_column(columns: Sequence[Column], wanted: str | int, option: str) -> Column:
    """The column with this name in any case, or else at this position, counted from 0."""
    text = str(wanted).strip()
    name = find_name([c.name for c in columns], text) if isinstance(wanted, str) else None
    for column in columns:
        if column.name == name if name else str(column.position) == text:
            return column
    raise ChoiceNeeded(
        f"There is no column {text!r} that could be used here.", option, labels(columns)
    )


def labels(columns: Sequence[Column]) -> tuple[str, ...]:
    """What to call each column in an option: its name, or its position if the name is shared."""
    uses = Counter(column.name for column in columns)
    return tuple(c.name if uses[c.name] == 1 else str(c.position) for c in columns)


def by_symbol(columns: Sequence[Column], grid: Grid) -> dict[str, list[Field]]:
    """The columns of each symbol in a wide table. Empty if the header names no symbols."""
    return _by_caption(columns, grid) or _by_affix(columns) or _by_name(columns)


def price_candidates(fields: Sequence[Field]) -> list[list[Field]]:
    """Columns named as a price, in groups of equal merit, the best first."""
    ranks: dict[tuple[bool, int, bool], list[Field]] = defaultdict(list)
    for field in fields:
        found = meaning(field.name)
        if found.role in PRICE_ROLES:
            ranks[bool(found.qualifier), found.role.value, not found.plain].append(field)
    return [ranks[rank] for rank in sorted(ranks)]


def volume_candidates(fields: Sequence[Field], price: Column) -> list[Field]:
    """Columns named as a volume: units before money, and adjusted only if the price is."""

    def rank(field: Field) -> tuple[bool, ...]:
        found = meaning(field.name)
        unlike = (Role.ADJUSTED in found.roles) != (meaning(price.name).role is Role.ADJUSTED)
        return found.role is not Role.VOLUME, not found.plain, unlike

    return sorted((f for f in fields if f.role in VOLUME_ROLES and f.column is not price), key=rank)


def _by_caption(columns: Sequence[Column], grid: Grid) -> dict[str, list[Field]]:
    """Symbols in a header row of their own, above or below the names of the fields."""
    if not any(meaning(column.name).role in PRICE_ROLES for column in columns):
        return {}
    for row in range(len(columns[0].captions)):
        groups: dict[str, list[Field]] = defaultdict(list)
        filled: list[str] = []
        for column in grid.columns:  # A merged cell is written only once, at its left end.
            filled.append(column.captions[row] or (filled[-1] if filled else ""))
        for column in columns:
            groups[filled[column.position]].append(Field(column, column.name))
        names = [field.name for fields in groups.values() for field in fields]
        repeated = len(set(names)) < len(names)
        every_cell = len(columns) > 1 and all(column.captions[row] for column in columns)
        if "" not in groups and (repeated if len(groups) > 1 else every_cell):
            return dict(groups)
    return {}


def _by_affix(columns: Sequence[Column]) -> dict[str, list[Field]]:
    """Symbols that are part of the names, as in AAPL.Close or Close_AAPL."""
    if any(_names_a_price(column.name) for column in columns):
        return {}
    groups: dict[str, list[Field]] = defaultdict(list)
    for column in columns:
        if halves := _split_name(column.name):
            groups[halves[1]].append(Field(column, halves[0]))
    priced = {symbol: fields for symbol, fields in groups.items() if price_candidates(fields)}
    # MA is a ticker among other tickers, and a moving average on its own.
    tickers = [symbol for symbol in priced if meaning(symbol).role is not Role.OTHER]
    split = {field.column for fields in priced.values() for field in fields}
    rest = [c for c in columns if c not in split and meaning(c.name).role is None]
    # Beside a bare name, "Real Price" and "Interest Rate" are phrases, not a field and a symbol.
    vague = all(field.role is Role.PRICE for fields in priced.values() for field in fields)
    return priced if len(tickers) > 1 and not (rest and vague) else {}


def _split_name(name: str) -> tuple[str, str] | None:
    """The field and the symbol in a name, with as much as possible going to the field."""
    name = name[:200].strip("()[]'\" ")
    halves = [(name[: joint.start()], name[joint.end() :]) for joint in _JOINT.finditer(name)]
    splits = [
        (field, symbol)
        for pair in halves
        for field, symbol in (pair, pair[::-1])
        if symbol and meaning(field).plain and meaning(field).role in _FIELD_ROLES
    ]
    return max(splits, key=lambda split: len(split[0]), default=None)


def _by_name(columns: Sequence[Column]) -> dict[str, list[Field]]:
    """Symbols that are the names themselves, over one column of prices each."""
    named = [column for column in columns if not column.is_unnamed]
    # A column that is often negative holds returns, so it is no second symbol beside a price.
    series = [c for c in named if 5 * sum(text[0] == "-" for text in c.sample) < len(c.sample)]
    series = series if 2 * len(series) >= len(named) else named
    unknown = sum(meaning(c.name).role is None or bool(meaning(c.name).qualifier) for c in series)
    fields = [column.name for column in named if meaning(column.name).role in _FIELD_ROLES]
    # Among many tickers, a few such as LOW, PX or NAV happen to be words.
    tickers = all(_TICKER.fullmatch(column.name) for column in named)
    is_bar = any(_names_a_price(name) and not (tickers and len(name) < 4) for name in fields)
    if is_bar or unknown < 2 or 4 * len(fields) > len(named):
        return {}
    return {column.name: [Field(column, "price")] for column in named}


def _names_a_price(name: str) -> bool:
    return meaning(name).role in PRICE_ROLES and not meaning(name).qualifier
