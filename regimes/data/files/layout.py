"""Where a table's header and records are, among title rows, unit rows and other tables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from statistics import median_low

from regimes.data.parsing.dates import spells_date
from regimes.data.parsing.grid import MISSING
from regimes.data.parsing.numbers import possible_decimals
from regimes.data.parsing.vocabulary import Role, meaning
from regimes.errors import InputError

HEAD_ROWS = 200
_SAMPLE_ROWS = 12
_SAMPLE_COLUMNS = 60
Row = Sequence[str]


class Kind(Enum):
    EMPTY = auto()
    NUMBER = auto()
    DATE = auto()
    TEXT = auto()


@dataclass(frozen=True)
class Framing:
    """Where the user says that the table is. None leaves it to the evidence in the file."""

    sheet: str | None = None
    encoding: str | None = None
    header_row: int | None = None  # from 1, or 0 if there is no header
    footer_rows: int | None = None

    def refuse(self, source: str, *options: str) -> None:
        for option in options:
            if getattr(self, option) is not None:
                raise InputError(f"The option {option} does not apply to {source}. Leave it out.")


@dataclass(frozen=True)
class Layout:
    body_start: int
    header: Row = ()
    captions: tuple[Row, ...] = ()  # the header's other rows: tickers, units and the like
    left_out: Counter[str] = field(default_factory=Counter)

    def labels(self, position: int) -> tuple[str, tuple[str, ...]]:
        """A column's name and captions. A column with no name is called by its position."""
        captions = tuple(_cell(row, position) for row in self.captions)
        name = _cell(self.header, position)
        if position == 0:
            # pandas writes the name of the dates under the names of the header's own rows.
            # A title such as "Holdings as of 30 June" is no such name.
            short = (text for text in captions if len(text.split()) <= 3)
            dated = (text for text in short if not any(map(str.isdigit, text)))
            name = next((text for text in dated if meaning(text).role is Role.DATE), name)
        return " ".join(name.split()) or str(position), captions


def kind_of(cell: str) -> Kind:
    cell = cell.strip()
    if cell in MISSING:
        return Kind.EMPTY
    if len(cell) > 80:
        return Kind.TEXT
    if possible_decimals(cell):
        return Kind.NUMBER
    return Kind.DATE if spells_date(cell) else Kind.TEXT


def find_layout(head: Sequence[Row], header_row: int | None) -> Layout:
    """The layout of a table, from its first rows."""
    if header_row is None:
        layout = _guess(head)
    elif 0 <= header_row <= HEAD_ROWS:
        layout = Layout(header_row, head[header_row - 1] if 0 < header_row <= len(head) else ())
    else:
        raise InputError(f"The header row must be from 1 to {HEAD_ROWS}, or 0 if there is none.")
    above = sum(_filled(row) > 0 for row in head[: layout.body_start] if row is not layout.header)
    return replace(layout, left_out=+Counter({"title or caption": above}))


def _guess(head: Sequence[Row]) -> Layout:
    filled = [index for index, row in enumerate(head) if any(map(str.strip, row))]
    if not filled:
        return Layout(len(head))
    body = _Body([head[index] for index in filled])
    if not body.kinds:
        named = (index for index in filled[:10] if _filled(head[index]) > 1)  # unlike a title
        first = next(named, filled[0])
        if _is_like_the_rest(head[first], head[first + 1 :]):
            return Layout(first)
        return Layout(first + 1, head[first])

    records = (
        rank
        for rank in range(len(filled))
        if all(body.is_record(head[index]) for index in filled[rank : rank + 2])
    )
    above = filled[: next(records, len(filled))]
    labelled = [index for index in above if body.could_be_header(head[index])]
    if not labelled:
        start = next((index for index in filled if body.is_record(head[index])), filled[0])
        if body.has_strangers([head[index] for index in filled if index >= start]):
            return Layout(start + 1, head[start])
        return Layout(start)

    def merit(index: int) -> tuple[int, int, int, int]:
        known = body.known_names(head[index])
        paragraph = index - filled.index(index)
        return known, _filled(head[index]), paragraph, index if known else -index

    widest = max(_filled(head[index]) for index in labelled)
    header = max((index for index in labelled if 2 * _filled(head[index]) > widest), key=merit)
    header = head.index(head[header])  # Where it is repeated, records lie between.
    below = [index for index in filled if index > header]
    start = next((index for index in below if not body.is_caption(head[index])), len(head))
    near = [index for index in filled if header - 4 <= index < start and index != header]
    return Layout(start, head[header], tuple(head[index] for index in near))


def _is_like_the_rest(first: Row, rest: Sequence[Row]) -> bool:
    """Whether a first row of text is a record: each cell is a sentence, or recurs below."""
    others = [row for row in rest if row != first]  # a header may be repeated whole
    words = [len(cell.split()) for cell in first]
    recurs = [
        any(_cell(row, position) == cell.strip() != "" for row in others)
        for position, cell in enumerate(first[:_SAMPLE_COLUMNS])
    ]
    like = sum(seen or count >= 5 for seen, count in zip(recurs, words, strict=False))
    return 2 * like > len(recurs) and (any(recurs) or len(first) == 1)


class _Body:
    """What the records look like, judged from a sample of the rows."""

    def __init__(self, rows: Sequence[Row]) -> None:
        later = rows[len(rows) // 2 :] if len(rows) > 2 * _SAMPLE_ROWS else rows[1:] or rows
        sample = later[:: max(len(later) // _SAMPLE_ROWS, 1)]
        kinds = [[kind_of(cell) for cell in row[:_SAMPLE_COLUMNS]] for row in sample]
        dates = Counter(row.index(Kind.DATE) for row in kinds if Kind.DATE in row).most_common(1)
        self.date_position = dates[0][0] if dates and 2 * dates[0][1] >= len(kinds) else None
        if self.date_position is not None:
            kinds = [row for row in kinds if Kind.DATE in row]
        else:
            numeric = [row for row in kinds if Kind.NUMBER in row]
            kinds = numeric if 2 * sum(Kind.NUMBER in row for row in kinds) >= len(kinds) else []
        self.filled = median_low(_filled(row) for row in sample)
        votes = Counter(pair for row in kinds for pair in enumerate(row))
        self.kinds = {
            position: kind
            for (position, kind), count in votes.items()
            if kind in (Kind.NUMBER, Kind.DATE) and count > votes[position, Kind.TEXT]
        }

    def is_record(self, row: Row) -> bool:
        values, labels = self._count(row)
        if self.date_position is None:
            return values > labels and 2 * _filled(row) > self.filled
        dated = kind_of(_cell(row, self.date_position)) is Kind.DATE
        return dated and (values > 1 or (not labels and len(row) >= self.filled))

    def is_caption(self, row: Row) -> bool:
        values, labels = self._count(row)
        if self.date_position is None:
            return labels > values or (labels == values > 0)
        date = kind_of(_cell(row, self.date_position))
        return date is Kind.TEXT or (date is Kind.EMPTY and labels > values)

    def could_be_header(self, row: Row) -> bool:
        if self.is_record(row) or _filled(row) < min(self.filled - 1, 2):
            return False
        if _filled(row) == 1 and self.filled > 1 and row[0].strip():
            return False  # a title
        return self._count(row)[1] > 0 or self.date_position is not None

    def known_names(self, row: Row) -> int:
        """How many cells name what their column holds."""
        meanings = {
            position: meaning(_cell(row, position))
            for position in self.kinds
            if _cell(row, position)
        }
        return sum(
            (found.role in (Role.DATE, Role.TIME)) == (self.kinds[position] is Kind.DATE)
            for position, found in meanings.items()
            if found.role not in (None, Role.OTHER, Role.NAME, Role.SYMBOL, Role.DAY)
            and (self.kinds[position] is Kind.DATE or not found.qualifier)
        )

    def has_strangers(self, rows: Sequence[Row]) -> bool:
        """Whether a first row that is mostly numbers, such as years, is a header all the same."""
        if self.date_position is not None or len(rows) < 2:
            return False
        first = [cell.strip() for cell in rows[0]]
        if self._count(first)[1] or first == [str(position) for position in range(len(first))]:
            return True
        for position in set(range(len(first[:_SAMPLE_COLUMNS]))) - set(self.kinds):
            later = {_cell(row, position) for row in rows[1:]}
            if 4 * len(later) <= len(rows) and first[position] not in later:
                return True
        return False

    def _count(self, row: Row) -> tuple[int, int]:
        """How many cells hold a value, and how many a label, where records hold values."""
        kinds = [kind_of(_cell(row, position)) for position in self.kinds]
        labels = kinds.count(Kind.TEXT)
        return len(kinds) - labels - kinds.count(Kind.EMPTY), labels


def _cell(row: Row, position: int) -> str:
    return row[position].strip() if position < len(row) else ""


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())
