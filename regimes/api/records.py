"""What the objects behind `--json` share. None of it needs the engine, which is slow to load."""

import math
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import pandas as pd

from regimes.data.history.prices import Prices
from regimes.errors import Notice

Record = dict[str, Any]


def finite(value: Any) -> Any:
    """The same in JSON's own types, with None for what is no finite number."""
    if isinstance(value, dict):
        return {str(key): finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [finite(item) for item in value]
    if isinstance(value, pd.Timestamp):
        return value.isoformat().removesuffix("T00:00:00")
    return None if isinstance(value, float) and not math.isfinite(value) else value


def of_table(table: pd.DataFrame) -> list[Record]:
    """An object for each row."""
    return list(table.to_dict("records"))


def of_notices(notices: Iterable[Notice]) -> list[Record]:
    """An object for each."""
    return [asdict(notice) for notice in notices]


def of_prices(prices: Prices, notices: tuple[Notice, ...]) -> Record:
    """What was read."""
    frame, origin = prices.frame, prices.origin
    first, last = prices.spacing.iso(frame.index[[0, -1]])
    return {
        "rows": len(frame),
        "first_date": first,
        "last_date": last,
        "last_price": float(frame["price"].iloc[-1]),
        "last_volume": float(frame["volume"].iloc[-1]),
        "sheet": origin.sheet,
        "date_column": origin.date_column,
        "price_column": origin.price_column,
        "returns": origin.returns,
        "volume_column": origin.volume_column,
        "symbol": origin.symbol,
        "symbols": origin.symbols,
        "bars_per_year": prices.spacing.bars_per_year,
        "left_out": dict(origin.left_out),
        "digest": prices.digest,
        "notices": of_notices(notices),
    }
