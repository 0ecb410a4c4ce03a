"""Which character separates the cells of a text table."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from regimes.data.layout import HEAD_ROWS, Kind, kind_of

HEAD_CHARACTERS = 2**21
_HEAD_CELLS = 200_000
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

    def rewrite(self, text: str) -> str:
        if self.aligned:
            text = "\n".join(line.strip() for line in text.split("\n"))
        return re.sub(self.spacing, self.replacement, text) if self.spacing else text


ONE_COLUMN = Dialect("\x1f")
# In order of preference: commas also turn up inside numbers, and spaces inside anything.
_MARKED = (
    *(Dialect(separator) for separator in "\t;|,"),
    *(Dialect(separator, f'{separator} +"', f'{separator}"') for separator in ";,"),
)
_ALIGNED = (
    Dialect("\t", r"[ \t]{2,}", "\t"),
    Dialect("\t", r'("[^"\n]*"|[^ \t\n]++)[ \t]++', r"\1\t"),
)


def find_dialect(text: str) -> Dialect:
    """The dialect that gives the most even rows of the cleanest cells."""
    lines = "\n".join(text[:HEAD_CHARACTERS].split("\n", HEAD_ROWS)[:HEAD_ROWS])
    present = [each for each in _MARKED if re.search(each.spacing or f"[{each.separator}]", lines)]
    # A quoted document may run on for more lines than were just looked at.
    head = text[:HEAD_CHARACTERS] if lines.count('"') % 2 or '"\n' in lines else lines
    scores = {dialect: _score(head, dialect) for dialect in present}
    if max(scores.values(), default=0) < 1.6:
        scores |= {dialect: _score(lines, dialect) for dialect in _ALIGNED}
    best = max(scores.values())
    return next(each for each in scores if scores[each] >= 0.97 * best) if best else ONE_COLUMN


def first_rows(text: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first records, and the offset of each, with one more offset after the last."""
    stream = io.StringIO(text[:HEAD_CHARACTERS], newline="\n")
    rows, offsets, cells = [], [0], 0
    for row in islice(csv.reader(iter(stream.readline, ""), delimiter=separator), HEAD_ROWS):
        rows.append(row)
        offsets.append(stream.tell())
        cells += len(row)
        if cells > _HEAD_CELLS and len(rows) >= 8:
            break
    return rows, offsets


def _score(head: str, dialect: Dialect) -> float:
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
    # One column of sentences or of decimal commas has a header with no separator in it.
    if len(rows[0]) == 1 and not clean and len(even) < 0.6 * len(rows):
        return 0
    return len(even) / len(rows) * (1 + clean)
