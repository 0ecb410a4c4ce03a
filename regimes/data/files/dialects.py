"""Which character separates the cells of a text table."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from regimes.data.files.layout import HEAD_ROWS, Kind, kind_of

_HEAD_BYTES = 2**22
_LINE = re.compile(rb"[^\r\n]+(?:\r\n|\r|\n)?|\r\n|\r|\n")
_HEAD_CELLS = 200_000
_CONVINCING = 1.6  # Even rows score 1, and 2 if every cell is a number or a date.
# The default refuses a cell as long as a company filing.
csv.field_size_limit(max(csv.field_size_limit(), 2**24))


@dataclass(frozen=True)
class Dialect:
    """A separator, and the spacing to rewrite before the cells can be split at it."""

    separator: str
    spacing: str | None = None
    replacement: str = ""

    @property
    def aligned(self) -> bool:
        """Whether runs of spaces stand for the separator."""
        return self.spacing is not None and self.separator == "\t"

    def rewrite(self, data: bytes) -> bytes:
        if self.spacing is None:
            return data
        text = pa.scalar(data)
        if self.aligned:
            text = pc.replace_substring_regex(text, r"[ \t]*[\r\n][ \t]*|\A[ \t]+|[ \t]+\z", "\n")
        return bytes(pc.replace_substring_regex(text, self.spacing, self.replacement).as_py())


ONE_COLUMN = Dialect("\x1f")
# In order of preference: commas also turn up inside numbers, and spaces inside anything.
_MARKED = (
    *(Dialect(separator) for separator in "\t;|,"),
    *(Dialect(separator, f'{separator} +"', f'{separator}"') for separator in ";,"),
)
_ALIGNED = (
    Dialect("\t", r"[ \t]{2,}", "\t"),
    Dialect("\t", r'("[^"\n]*"|[^ \t\n"]+)[ \t]+', "\\1\t"),
)


def find_dialect(data: bytes) -> Dialect:
    """The dialect that gives the most even rows of the cleanest cells."""
    ends = [line.end() for line in islice(_LINE.finditer(data, 0, _HEAD_BYTES), HEAD_ROWS)]
    lines = data[: max(ends, default=0)]
    # A quoted document may run on for more lines than were just looked at.
    head = data[:_HEAD_BYTES] if b'"' in lines else lines
    present = [
        dialect
        for dialect in _MARKED
        if dialect.separator.encode() + (b' "' if dialect.spacing else b"") in lines
    ]
    scores = {dialect: _score(head, dialect) for dialect in present}
    if max(scores.values(), default=0) < _CONVINCING:
        scores |= {dialect: _score(lines, dialect) for dialect in _ALIGNED}
    best = max(scores.values())
    return next(each for each in scores if scores[each] >= 0.97 * best) if best else ONE_COLUMN


def first_rows(data: bytes, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first records, and the offset of each, with one more offset after the last."""
    end = 0

    def lines() -> Iterator[str]:
        nonlocal end
        for line in _LINE.finditer(data, 0, _HEAD_BYTES):
            end = line.end()
            yield line[0].decode(errors="replace")

    rows, offsets, cells = [], [0], 0
    for row in islice(csv.reader(lines(), delimiter=separator), HEAD_ROWS):
        rows.append(row)
        offsets.append(end)
        cells += len(row)
        if cells > _HEAD_CELLS and len(rows) >= 8:
            break
    return rows, offsets


def _score(head: bytes, dialect: Dialect) -> float:
    rows = [row for row in first_rows(dialect.rewrite(head), dialect.separator)[0] if row]
    if not rows:
        return 0
    width = Counter(map(len, rows[len(rows) // 2 :])).most_common(1)[0][0]
    even = [row for row in rows if len(row) == width]
    cells = [cell for row in even[len(even) // 2 :][:4] for cell in row[:12]]
    if width == 1:
        return 0
    clean = sum(kind_of(cell) is not Kind.TEXT for cell in cells) / len(cells)
    if dialect.aligned and (
        clean < 0.6 or all(kind_of(" ".join(row)) is not Kind.TEXT for row in even[-3:])
    ):
        return 0
    # In one column of sentences, the header has no separator and the others have some by chance.
    if len(rows[0]) == 1 and not clean and len(even) < 0.6 * len(rows):
        return 0
    header_agrees = len(rows[0]) == width
    return len(even) / len(rows) * (1 + clean) * (1.1 if header_agrees else 1)
