"""Words about what was read."""

from collections.abc import Iterator

from regimes.data.files.typed_table import Table
from regimes.data.history.prices import Origin, Prices
from regimes.words.figures import counted

DECIMAL_MARKS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
RETURN_UNITS = {
    "percent": "Returns in percent: 1.5",
    "fraction": "Returns as fractions: 0.015",
    "log": "Log returns: 0.0149",
    "gross": "Gross returns: 1.015",
    "none": "Prices",
}
_BARS = {
    "day": "daily",
    "week": "weekly",
    "month": "monthly",
    "quarter": "quarterly",
    "year": "yearly",
}


def what_was_read(prices: Prices) -> str:
    """Rows, dates, columns and rows left out, on one line."""
    origin, spacing, frame = prices.origin, prices.spacing, prices.frame
    first, last = spacing.iso(frame.index[[0, -1]])
    kind = "intraday" if spacing.intraday else _BARS.get(spacing.unit)
    parts = [
        f"{len(frame):,} {f'{kind} ' if kind else ''}rows, {first} to {last}".replace("T", " "),
        f"{spacing.bars_per_year:,.10g} bars a year",
        f"compounded from {origin.returns} returns in {_column(origin.price_column)}"
        if origin.returns
        else f"price from {_column(origin.price_column)}",
        "no volume"
        if origin.volume_column is None
        else f"volume from {_column(origin.volume_column)}",
    ]
    if origin.date_column is not None:
        parts.insert(1, f"dates from {_column(origin.date_column)}")
    return " · ".join([*parts, *_sheet_and_losses(origin)])


def introduction(prices: Prices) -> str:
    """The title, above what was read."""
    return f"{prices.origin.title}\n{what_was_read(prices)}"


def what_table_was_read(table: Table) -> str:
    """Rows, columns and rows left out, on one line."""
    rows, columns = table.frame.shape
    parts = [counted(rows, "row"), counted(columns, "column")]
    if not table.has_header:
        parts.append("no header")
    if dated := list(table.frame.select_dtypes("datetime").columns[:3]):
        parts.append(f"dates in {', '.join(map(_column, dated))}")
    return " · ".join([*parts, *_sheet_and_losses(table)])


def _sheet_and_losses(read: Origin | Table) -> Iterator[str]:
    if len(read.sheets) > 1:
        yield f"sheet “{read.sheet}”"
    if read.left_out:
        yield "left out: " + ", ".join(f"{n:,} ({why})" for why, n in read.left_out)


def notice_label(kind: str) -> str:
    """A notice's kind in two or three words."""
    return {"stale": "old data", "fit": "doubtful fit", "noise": "may be noise"}.get(
        kind, kind.replace("_", " ")
    )


def _column(name: str | int) -> str:
    return f"“{name}”" if isinstance(name, str) else f"column {name}"
