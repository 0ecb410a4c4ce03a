"""Text with separators, as a grid of text cells."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.csv

from regimes.data.files import limits
from regimes.data.files.dialects import ONE_COLUMN, Dialect, find_dialect, first_rows
from regimes.data.files.layout import Framing, Kind, Layout, find_layout, kind_of
from regimes.data.files.lending import lend
from regimes.data.parsing.grid import Column, Grid
from regimes.data.parsing.vocabulary import Role, meaning
from regimes.errors import InputError

_LONGEST_RECORD = 2**24
_MAX_UNEVEN_ROWS = 200_000
_MARKUP = re.compile(
    rb'\s*(?:<[!?]|<(?:html|table|head|meta|div)\b|\{\s*"|\[\s*[\[{])', re.IGNORECASE
)


def read_delimited(data: bytes, name: str, framing: Framing) -> Grid:
    """The table in UTF-8 text."""
    if _MARKUP.match(data):
        raise InputError(
            f"{name} is a web page, XML or JSON, not a table. Export the data as CSV, "
            "or open it in a spreadsheet and save it as .xlsx."
        )
    data = data.rstrip(b"\x1a\x00")
    dialect = find_dialect(data)
    data = dialect.rewrite(data)
    head, offsets = first_rows(data, dialect.separator)
    limits.check_shape(1, max(map(len, head), default=0) - 1, name)
    layout = find_layout(head, framing.header_row)
    records = [row for row in head[layout.body_start :] if any(map(str.strip, row))]
    if not records:
        raise InputError(f"{name} has no rows of data. Check that it was saved in full.")
    layout = _name_row_labels(layout, records, quoted=data.startswith(b'"'))

    width = Counter(map(len, records)).most_common(1)[0][0]
    if dialect.aligned and len(layout.header) > width:
        raise InputError(
            f"The header of {name} has more words than its rows have cells. "
            "Separate the columns with commas or tabs, not spaces."
        )
    body = _Body(name, dialect, width, len(layout.header) or width, framing.footer_rows is None)
    columns = tuple(
        Column(name, position, cells, captions)
        for position, cells in enumerate(body.read(data, offsets[layout.body_start]))
        for name, captions in [layout.labels(position)]
    )
    left_out = layout.left_out + body.left_out
    return Grid(name, columns, bool(layout.header), dialect.separator, left_out)


def _name_row_labels(layout: Layout, records: list[list[str]], *, quoted: bool) -> Layout:
    """R writes no header cell above the labels of its rows."""
    header = layout.header
    if not header or not all(len(row) == len(header) + 1 for row in records):
        return layout
    if not any(row[-1].strip() for row in records):
        return layout  # only a trailing separator
    dated = kind_of(records[0][0]) is Kind.DATE
    if dated and meaning(header[0]).role in (Role.DATE, Role.TIME):
        return layout
    if dated or (quoted and len({row[0] for row in records}) == len(records)):
        return replace(layout, header=["", *header])
    return layout


@dataclass
class _Body:
    """The records below the header. Arrow reads those of the usual width; the rest are fitted."""

    name: str
    dialect: Dialect
    width: int
    header_width: int
    finds_notes: bool
    left_out: Counter[str] = field(default_factory=Counter)
    uneven: dict[int, str] = field(default_factory=dict)  # by position among the records

    def read(self, data: bytes, start: int) -> list[pa.Array]:
        quoted = b'"' in data
        columns = self._even_columns(memoryview(data)[start:], quoted=quoted)
        for extra in columns[self.header_width :]:
            if len(beyond := Column("", 0, extra).written().drop_null()):
                raise self._misfit(f"rows with more cells than the header, such as {beyond[0]}")
        del columns[self.header_width :]
        columns += [pa.repeat("", len(columns[0]))] * (self.header_width - len(columns))
        if quoted and data.count(b'"', start) % 2:
            self._refuse_open_quote(columns)
        if self.uneven:
            self._merge_uneven(columns, complete=data.endswith((b"\n", b"\r")))
        return columns

    def _even_columns(self, data: memoryview, *, quoted: bool) -> list[pa.Array]:
        names = list(map(str, range(self.width)))
        chunks: list[list[pa.Array]] = [[pa.array([], pa.string())] for _ in names]
        rows = 0
        # A block must hold the longest record, and small ones stay in the processor's cache.
        block = _LONGEST_RECORD if quoted or self.width <= 2 else 2**20
        # Each block costs an object per column.
        block = max(block, min(self.width * 2**13, 2**26))
        try:
            for batch in pyarrow.csv.open_csv(
                pa.BufferReader(pa.py_buffer(lend(data[:]))),
                # Only one thread knows the position of an uneven row.
                pyarrow.csv.ReadOptions(use_threads=False, block_size=block, column_names=names),
                pyarrow.csv.ParseOptions(
                    delimiter=self.dialect.separator,
                    newlines_in_values=quoted,
                    invalid_row_handler=lend(self._set_aside),
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False, column_types=dict.fromkeys(names, pa.string())
                ),
            ):
                rows += batch.num_rows
                limits.check_shape(rows + len(self.uneven), self.header_width, self.name)
                for chunk, cells in zip(chunks, batch.columns, strict=True):
                    chunk.append(cells)
        except pa.ArrowInvalid as error:
            raise self._misfit("too many rows of unequal length, or a quote left open") from error
        # Each column's pieces are let go as soon as they are joined.
        return [pa.concat_arrays(chunks.pop()) for _ in names][::-1]

    def _set_aside(self, row: pyarrow.csv.InvalidRow) -> str:
        self.uneven[row.number - 1] = row.text
        return "skip" if len(self.uneven) <= _MAX_UNEVEN_ROWS else "error"

    def _merge_uneven(self, columns: list[pa.Array], *, complete: bool) -> None:
        total = len(columns[0]) + len(self.uneven)
        even = np.delete(np.arange(total), list(self.uneven))
        last_even = even[-1] if len(even) else -1
        limits.check_shape(len(self.uneven), self.header_width, self.name, sheet=True)
        fitted = {}
        for position, text in self.uneven.items():
            cut = position == total - 1 and not complete
            if row := self._fit(text, trailing=position > last_even, cut=cut):
                fitted[position] = row
        order = np.argsort(np.append(even, np.array(list(fitted), np.intp)))
        for index, cells in enumerate(zip(*fitted.values(), strict=True)):
            columns[index] = pa.concat_arrays([columns[index], pa.array(cells)]).take(order)

    def _fit(self, text: str, *, trailing: bool, cut: bool) -> list[str] | None:
        """The row at the header's width, or None if it is not one of the records."""
        row = next(csv.reader(io.StringIO(text, newline=""), delimiter=self.dialect.separator), [])
        if not any(map(str.strip, row)):
            return None
        too_long = any(map(str.strip, row[self.header_width :]))
        is_prose = " " in row[0].strip() or row[0].endswith(":")
        if len(row) == 1 or text.startswith("#"):
            is_note = trailing or text.startswith("#") or self.header_width > 2
        else:
            is_note = trailing and (self.dialect.aligned or (too_long and is_prose))
        if is_note and (self.finds_notes or too_long) and kind_of(row[0]) is Kind.TEXT:
            self.left_out["a note, not a record"] += 1
            return None
        if cut and len(row) < self.width and Kind.DATE in map(kind_of, row[:3]):
            self.left_out["cut short"] += 1
            return None
        if too_long or self.dialect.aligned:
            count = "more" if too_long else "fewer"
            raise self._misfit(f"a row with {count} cells than the others: {text[:80]!r}")
        return (row + [""] * self.header_width)[: self.header_width]

    def _refuse_open_quote(self, columns: list[pa.Array]) -> None:
        """A quote that is never closed swallows every row after it."""
        last = [column[-1].as_py() for column in columns[: self.width] if len(column)]
        for text in [*last, *list(self.uneven.values())[-1:]]:
            if text.count("\n") > 1 and text.count(self.dialect.separator) >= text.count("\n") - 1:
                raise self._misfit(f"a quote that is never closed, near {text[:60]!r}")

    def _misfit(self, what: str) -> InputError:
        separator = "" if self.dialect is ONE_COLUMN else " that contain the separator"
        return InputError(
            f"{self.name} has {what}. Put quotes around cells{separator}, "
            "or save it again as CSV from a spreadsheet."
        )
