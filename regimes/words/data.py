"""Words about a price history."""

from regimes.data.history import Prices

DECIMAL_MARKS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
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
        f"price from {_column(origin.price_column)}",
        "no volume"
        if origin.volume_column is None
        else f"volume from {_column(origin.volume_column)}",
    ]
    if len(origin.sheets) > 1:
        parts.append(f"sheet “{origin.sheet}”")
    if origin.left_out:
        parts.append("left out: " + ", ".join(f"{n:,} ({why})" for why, n in origin.left_out))
    return " · ".join(parts)


def notice_label(kind: str) -> str:
    """A notice's kind in two or three words."""
    return {"stale": "old data", "fit": "doubtful fit"}.get(kind, kind.replace("_", " "))


def _column(name: str | int) -> str:
    return f"“{name}”" if isinstance(name, str) else f"column {name}"
