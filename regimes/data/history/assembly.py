"""Dated rows from any source, put in order and made into a price history."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimes.arrays import Floats, Moments
from regimes.data.history.evidence import Evidence
from regimes.data.history.prices import Origin, Prices
from regimes.data.history.spacing import is_daily, time_order
from regimes.errors import InputError, Notice


def assemble(
    dates: pd.DatetimeIndex,
    price: Floats,
    volume: Floats | None,
    origin: Origin,
    evidence: Evidence | None = None,
) -> Prices:
    """One row per date with a positive price, oldest first, from rows in the source's order.

    Of rows that share a day, the most traded is kept, unless it is out of place. Failing that it
    is the last in the source's own direction of time, because corrections are appended. Rows left
    out are added to those that `origin` already counts.
    """
    moments = dates.to_numpy("datetime64[us]")
    price = np.asarray(price, dtype=np.float64)
    dated = ~np.isnat(moments)
    rows = time_order(moments)
    daily = is_daily(moments[rows])
    if daily:
        moments = moments.astype("datetime64[D]").astype("datetime64[us]")

    priced = rows[np.isfinite(price[rows])]
    positive = priced[price[priced] > 0]
    if not len(positive):
        raise InputError(
            f"{origin.name} has no row with a date and a price above zero. "
            "Check the price column, or use another history."
        )
    superseded = np.append(moments[positive[1:]] == moments[positive[:-1]], False)
    if superseded.any() and daily:
        size = np.zeros(len(price)) if volume is None else np.nan_to_num(volume)
        positive = positive[
            np.lexsort((size[positive], ~_strays(moments)[positive], moments[positive]))
        ]
    kept = positive[~superseded]
    nonpositive = moments[priced[price[priced] <= 0]]
    repeated = moments[positive[superseded]]

    notices = []
    if len(repeated):
        message = (
            f"Left out {_rows(repeated)} with a repeated date. The most traded or later one stays."
        )
        notices.append(Notice("duplicate_dates", message, _iso_dates(repeated, daily)))
    if len(nonpositive):
        message = f"Left out {_rows(nonpositive)} with a zero or negative price."
        notices.append(Notice("nonpositive_price", message, _iso_dates(nonpositive, daily)))
    left_out = (
        ("no date", int((~dated).sum())),
        ("no price", len(rows) - len(priced)),
        ("zero or negative price", len(nonpositive)),
        ("repeated date", len(repeated)),
    )

    traded = np.full(len(kept), np.nan) if volume is None else np.asarray(volume, float)[kept]
    traded[~(np.isfinite(traded) & (traded > 0))] = np.nan
    frame = pd.DataFrame(
        {"price": price[kept], "volume": traded}, pd.DatetimeIndex(moments[kept], name="date")
    )
    counted = origin.left_out + tuple(entry for entry in left_out if entry[1])
    known = (evidence or Evidence()).take(kept)
    if known.unfinished and moments[kept[-1]] != moments[rows[-1]]:
        known = replace(known, unfinished=False)
    return Prices(frame, replace(origin, left_out=counted), tuple(notices), known)


def _strays(moments: Moments) -> NDArray[np.bool_]:
    """Rows dated further from both neighbours than those are from each other, as by a typo."""
    before, after = np.roll(moments, 1), np.roll(moments, -1)
    strays = np.abs(after - before) < np.minimum(np.abs(moments - before), np.abs(moments - after))
    strays[[0, -1]] = False
    return np.asarray(strays)


def _rows(moments: Moments) -> str:
    return "1 row" if len(moments) == 1 else f"{len(moments):,} rows"


def _iso_dates(moments: Moments, daily: bool) -> tuple[str, ...]:
    return tuple(np.datetime_as_string(np.unique(moments), "D" if daily else "s").tolist())
