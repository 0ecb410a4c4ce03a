"""Which rows belong to which symbol, in a table that stacks several."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from regimes.arrays import Floats, Moments
from regimes.data.parsing.grid import Column
from regimes.data.parsing.vocabulary import Role, meaning

Rows = NDArray[np.intp]
_LONGEST_PAUSE = np.timedelta64(10, "D")


def rows_by_symbol(
    columns: Sequence[Column], moments: Moments
) -> tuple[Column | None, dict[str, Rows]]:
    """The column of symbols, if there is one, and each symbol's rows in order of appearance."""
    dated = np.flatnonzero(~np.isnat(moments))
    coded = [column for column in columns if meaning(column.name).role is Role.SYMBOL]
    coded = [column for column in coded if not column.has_fractions]  # TIC and SYM are tickers too
    coded.sort(key=lambda column: not column.is_text or column.sample[:1] < ["A"])
    groupings = [(column, _group(column, dated)) for column in coded[:4]]
    groupings = [(column, groups) for column, groups in groupings if groups]
    repeats = _repeats(moments, [dated])
    if 10 * repeats <= len(dated):
        # One constant code beside a changing ticker shows a single security that was renamed.
        return min(groupings, key=lambda entry: len(entry[1]), default=(None, {}))

    # Whatever its name, a column that tells apart the rows of each date holds symbols.
    others = [
        column
        for column in columns[:30]
        if meaning(column.name).role in (None, Role.NAME) and not column.has_fractions
    ]
    others.sort(key=lambda column: meaning(column.name).role is None)
    for column, groups in [*groupings, *((column, _group(column, dated)) for column in others)]:
        few = 1 < len(groups) <= len(dated) / 2 or (column in coded and len(groups) > 1)
        if few and 2 * _repeats(moments, list(groups.values())) < repeats:
            return column, groups
    return groupings[0] if groupings else (None, {})


def is_renamed(groups: Sequence[Rows], moments: Moments, price: Floats) -> bool:
    """Whether each symbol takes over where the one before it ends, in date and in price."""
    ends = []
    for rows in groups:
        priced = rows[price[rows] > 0]
        if not len(priced):
            return False
        ends.append((priced[moments[priced].argmin()], priced[moments[priced].argmax()]))
    first, last = np.array(sorted(ends, key=lambda pair: moments[pair[0]])).T
    pauses = moments[first[1:]] - moments[last[:-1]]
    jumps = np.abs(np.log(price[first[1:]]) - np.log(price[last[:-1]]))
    return bool(np.all((pauses.view(np.int64) > 0) & (pauses <= _LONGEST_PAUSE) & (jumps < 0.25)))


def _group(column: Column, rows: Rows) -> dict[str, Rows]:
    # NA and NAN are tickers, so only an empty cell is missing. Spreadsheets add the = and quotes.
    text = pc.utf8_trim(column.cells.cast(pa.string()).take(rows).fill_null(""), " \t'\"=")
    encoded = text.dictionary_encode()
    codes = np.asarray(encoded.indices)
    members = np.split(rows[np.argsort(codes, kind="stable")], np.cumsum(np.bincount(codes))[:-1])
    groups = dict(zip(encoded.dictionary.to_pylist(), members, strict=True))
    if "" in groups and len(groups) <= 2:
        return {symbol: rows for symbol in groups if symbol}
    return {symbol or "(no symbol)": members for symbol, members in groups.items()}


def _repeats(moments: Moments, groups: Sequence[Rows]) -> int:
    """How many rows share their moment with an earlier row of their group."""
    ticks = moments.view(np.int64)
    return sum(
        int(np.count_nonzero(np.diff(np.sort(ticks[rows], kind="stable")) == 0)) for rows in groups
    )
