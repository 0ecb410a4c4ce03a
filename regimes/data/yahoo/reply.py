"""What Yahoo said about a symbol, before any repair."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

_COLUMNS = {
    "Open": "open",
    "High": "high",
    "Low": "low",
    "Close": "close",
    "Adj Close": "adjusted",
    "Volume": "volume",
    "Dividends": "dividend",
    "Capital Gains": "gain",
    "Stock Splits": "split",
}
_LONGEST_QUOTE_DELAY = pd.Timedelta(minutes=30)


@dataclass(frozen=True, eq=False)
class Reply:
    """`bars` has the exchange's dates and the values of _COLUMNS. No event is 0, or a split of 1.

    Yahoo means every price to allow for splits, and "adjusted" for payouts as well.
    """

    bars: pd.DataFrame
    currency: str
    unfinished: bool  # the last bar, at the time of the download


def read_reply(history: pd.DataFrame, meta: Mapping[str, Any], asked: pd.Timestamp) -> Reply:
    """From yfinance's history and its metadata, requested at the moment `asked`."""
    bars = history.reindex(columns=list(_COLUMNS), fill_value=0).rename(columns=_COLUMNS)
    bars = bars.astype(float).tz_localize(None).rename_axis("date")
    bars = _priced(_live_row_on_its_day(bars, meta.get("regularMarketTime")))
    unfinished = not bars.empty and _still_trading(bars.index[-1], meta, asked)
    return Reply(bars, meta.get("currency") or "", unfinished)


def _live_row_on_its_day(bars: pd.DataFrame, last_trade: pd.Timestamp | None) -> pd.DataFrame:
    """yfinance takes a row stamped 22:00 or 23:00 for the next midnight, even the live one."""
    if last_trade is None or last_trade.hour < 22 or last_trade.minute:
        return bars
    day = last_trade.tz_localize(None).normalize()
    bars = bars.rename(index={day + pd.Timedelta(days=1): day})
    return bars[~bars.index.duplicated(keep="last")]


def _priced(bars: pd.DataFrame) -> pd.DataFrame:
    """yfinance gives an event on a day without prices its own row. It belongs to the next bar."""
    priced = bars["close"].notna() | bars["adjusted"].notna()
    next_bar = bars.index.to_series().where(priced).bfill()
    payouts = bars[["dividend", "gain"]].groupby(next_bar).sum()
    splits = bars["split"].replace(0, 1).groupby(next_bar).prod()
    return bars[priced].assign(**payouts, split=splits)


def _still_trading(day: pd.Timestamp, meta: Mapping[str, Any], asked: pd.Timestamp) -> bool:
    session = meta.get("currentTradingPeriod", {}).get("regular")
    if not session:
        return bool(day.date() >= asked.tz_convert(meta["exchangeTimezoneName"]).date())
    if day.date() < session["start"].date():
        return False
    # Many exchanges' quotes arrive late, and a 24-hour market's session is said to end at 23:59.
    end = session["end"]
    has_the_close = (meta.get("regularMarketTime") or end) >= end
    return bool(asked < (end if has_the_close else end + _LONGEST_QUOTE_DELAY))
