"""Price histories that ship with the package. CREDITS.md names their source."""

from pathlib import Path

import pandas as pd

from regimes.data.assembly import assemble
from regimes.data.history import Origin, Prices
from regimes.errors import InputError

SAMPLES = {
    "sp500": "S&P 500 (sample, ends 2018)",
    "nasdaq": "Nasdaq Composite (sample, ends 2018)",
}


def sample_prices(name: str = "sp500") -> Prices:
    """Daily prices and volumes from 1999 to 2018. `name` is a key of SAMPLES."""
    if name not in SAMPLES:
        raise InputError(f"There is no sample named {name!r}. Choose one of: {', '.join(SAMPLES)}.")
    table = pd.read_csv(Path(__file__).with_name(f"{name}.csv.gz"))
    return assemble(
        pd.DatetimeIndex(table["Date"]),
        table["Adj Close"].to_numpy(float),
        table["Volume"].to_numpy(float),
        Origin(SAMPLES[name], price_column="Adj Close", volume_column="Volume", date_column="Date"),
    )
