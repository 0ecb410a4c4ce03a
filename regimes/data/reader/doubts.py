"""Signs that a table would be misread. Each stops the reading with the cause and the remedy."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from regimes.arrays import Floats, Moments
from regimes.data.files.sources import CODE_PAGES
from regimes.data.history.prices import Prices
from regimes.data.parsing.grid import Column, Grid, flags
from regimes.data.parsing.vocabulary import Role, meaning
from regimes.data.reader.long_tables import Rows
from regimes.data.reader.timeline import Timeline
from regimes.errors import ChoiceNeeded, InputError, Notice

# A few stray cells are left out and counted. More mean that the column is not understood.
_STRAY_SHARE = 0.02
_STRAY_CELLS = 2
_STRAY_NEGATIVES = 10


def could_be_prices(values: Floats) -> bool:
    """Returns and changes are negative about half of the time."""
    return bool(5 * np.count_nonzero(values < 0) < np.count_nonzero(values > 0))


def ask_for_encoding(grid: Grid, cause: str) -> None:
    """A file that cannot be read, and has no known word beyond ASCII, may be wrongly decoded."""
    foreign = [column.name for column in grid.columns if not column.name.isascii()]
    known = any(found.role and not found.qualifier for found in map(meaning, foreign))
    if grid.guessed_encoding and not known:
        names = f", which gives the names {', '.join(foreign[:3])}" if foreign else ""
        question = f"The text was taken for {grid.guessed_encoding}{names}. Is that its encoding?"
        raise ChoiceNeeded(f"{cause} {question}", "encoding", CODE_PAGES)


def refuse_signed_level(grid: Grid, column: Column, values: Floats) -> None:
    """As a price, a spread would lose its most telling rows. A few negative ones are left out."""
    below = values[values < 0]
    if len(np.unique(below)) > _STRAY_NEGATIVES or (len(below) and not could_be_prices(values)):
        raise InputError(
            f"Column {column.name!r} of {grid.name} is negative on {len(below):,} rows, so it is "
            "no price, and it has the steadiness of a level, not of returns. Add it to a price "
            "history as an outside series (extra). If it does hold returns, give their unit."
        )


def refuse_repeated(grid: Grid, moments: Moments, values: Floats) -> None:
    """Many dates with several values are several series, not one with corrections."""
    rows = pd.DataFrame({"date": moments, "value": values}).dropna().drop_duplicates()
    if rows["date"].duplicated().sum() > max(_STRAY_CELLS, len(rows) // 4):
        raise InputError(
            f"{grid.name} has several different values for the same dates. Add a column named "
            "Symbol that tells them apart, or keep one series."
        )


def refuse_unreadable(
    grid: Grid, timeline: Timeline, price: Column, values: Floats, rows: Rows | slice
) -> None:
    """Stop at many dates or prices that cannot be read, and at a second table under the first."""
    dates = timeline.columns[0]
    undated, unpriced = np.isnat(timeline.moments), np.isnan(values)
    if not undated.any() and not unpriced[rows].any():
        return
    positions = np.arange(len(values))
    if isinstance(rows, slice):
        _refuse_second_table(grid, dates, price, np.flatnonzero(undated & unpriced))
    for column, failed, remedy in (
        (dates, positions[undated & ~unpriced], "Write every date one way, such as 2024-01-31."),
        (price, positions[rows][(unpriced & ~undated)[rows]], "Write every price like 1234.56."),
    ):
        cells = column.written().take(failed)
        garbled = cells.filter(flags(pc.match_substring_regex(cells, "^[^#]*[0-9]")))
        total = len(values) if column is dates else len(positions[rows])
        if len(garbled) > max(_STRAY_CELLS, _STRAY_SHARE * total):
            raise InputError(
                f"{len(garbled):,} cells in column {column.name!r} of {grid.name} cannot be read "
                f"like the rest, such as {garbled[0].as_py()[:40]!r}. {remedy}"
            )


def _refuse_second_table(grid: Grid, dates: Column, price: Column, blank: Rows) -> None:
    if not (dates.is_text and grid.has_header):
        return
    for row in blank[flags(pc.equal(dates.written().take(blank), dates.name))].tolist():
        name = str(price.cells[row].as_py() or "").strip()
        if meaning(name) != meaning(price.name) and meaning(dates.name).role is Role.DATE:
            raise InputError(
                f"{grid.name} has a second table with other columns under the first. "
                "Keep one table in the file."
            )


def refuse_shifted(grid: Grid, price: Floats, volume: Floats | None) -> None:
    """Rows appended with a column fewer have their volume where the price should be."""
    if volume is None:
        return
    whole = (volume > 0) & (price > 0)
    short = np.isnan(volume)
    if whole.any() and short.any():
        floor = max(100 * price[whole].max(), np.median(volume[whole]) / 30)
        if np.count_nonzero(price[short] > floor) > _STRAY_CELLS:
            raise InputError(
                f"Some rows of {grid.name} have a column fewer, so that their volume stands "
                "under the price. Give every row the same columns."
            )


def outside_range(prices: Prices) -> Iterator[Notice]:
    """A close that often lies outside its own bar was sorted, shifted or adjusted on its own."""
    bars, price = prices.evidence, prices.frame["price"].to_numpy()
    close = bars.close if bars.adjusted else price
    if bars.high is not None and bars.low is not None and close is not None:
        outside = (bars.low > 0) & ((close > 1.001 * bars.high) | (close < 0.999 * bars.low))
        if outside.sum() > max(_STRAY_CELLS, len(price) // 10):
            yield Notice(
                "outside_range",
                f"The close lies outside the high and low on {outside.sum():,} of {len(price):,} "
                "rows. Check that its column was not sorted or shifted on its own.",
            )


def refuse_interleaved(prices: Prices, moments: Moments, values: Floats) -> None:
    """Many dates with several prices are several histories, not one with corrections."""
    repeated = dict(prices.origin.left_out).get("repeated date", 0)
    if repeated <= max(_STRAY_CELLS, len(prices.frame) // 3):
        return
    days = moments.astype("datetime64[D]")
    priced = (values > 0) & (days == moments)  # Trades may share a second; days may not be shared.
    kept = prices.frame["price"].reindex(moments[priced]).to_numpy()
    if np.count_nonzero(np.abs(values[priced] - kept) > 1e-3 * kept) > len(prices.frame) // 3:
        raise InputError(
            f"{prices.origin.name} has several different prices for the same dates. Add a column "
            "named Symbol or Time that tells them apart, or keep one history."
        )
