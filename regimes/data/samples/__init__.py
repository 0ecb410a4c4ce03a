"""Price histories that ship with the package. CREDITS.md names their source."""

from functools import cache
from pathlib import Path

import pandas as pd

from regimes.data.history.assembly import assemble
from regimes.data.history.evidence import Evidence
from regimes.data.history.prices import Origin, Prices
from regimes.errors import InputError

STOCKS = (
    "AAPL", "AMD", "BAC", "BBY", "CVX", "GE", "HD", "JNJ", "JPM", "KO",
    "LLY", "MRK", "MSFT", "PEP", "PFE", "PG", "RRC", "UNH", "WMT", "XOM",
)  # fmt: skip
SAMPLES = {
    "sp500": "S&P 500 (sample, ends 2018)",
    "nasdaq": "Nasdaq Composite (sample, ends 2018)",
    **{symbol: f"{symbol} (sample, ends 2022)" for symbol in STOCKS},
}
_ADJUSTED = Evidence(adjusted=True)


def sample_prices(name: str = "sp500") -> Prices:
    """Daily prices. `name` is a key of SAMPLES; only the two indices have volume and ranges."""
    if name not in SAMPLES:
        raise InputError(f"There is no sample named {name!r}. Choose one of: {', '.join(SAMPLES)}.")
    if name in STOCKS:
        table = _table("stocks")
        origin = Origin(SAMPLES[name], "Adj Close", None, "Date")
        return assemble(table.index, table[name].to_numpy(float), None, origin, _ADJUSTED)
    table = _table(name)
    origin = Origin(SAMPLES[name], "Adj Close", "Volume", "Date")
    price, volume = table[["Adj Close", "Volume"]].to_numpy(float).T
    opening, high, low = table[["Open", "High", "Low"]].to_numpy(float).T
    bars = Evidence(opening, high, low, adjusted=True)
    return assemble(table.index, price, volume, origin, bars)


@cache
def _table(name: str) -> pd.DataFrame:
    table = pd.read_csv(Path(__file__).with_name(f"{name}.csv.gz"), index_col="Date")
    return table.set_axis(pd.DatetimeIndex(table.index.to_numpy("datetime64[us]")))
