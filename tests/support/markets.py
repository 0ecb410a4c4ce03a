"""Made-up markets for tests."""

import numpy as np
import pandas as pd

from regimes.data.history.assembly import assemble
from regimes.data.history.prices import Origin


def simulate(rows=1500, volatilities=(0.006, 0.02), stay=0.98, seed=0, freq="B"):
    """A frame of price, volume and the true state. One volatility gives a fat-tailed walk."""
    random, n = np.random.default_rng(seed), len(volatilities)
    moves = (random.random(rows) > stay) * random.integers(1, max(n, 2), rows)
    state = moves.cumsum() % n
    shocks = random.standard_normal(rows) if n > 1 else random.standard_t(4, rows)
    activity = pd.Series(random.standard_normal(rows)).ewm(alpha=0.2).mean().to_numpy()
    return pd.DataFrame(
        {
            "price": (100 * np.exp((np.array(volatilities)[state] * shocks).cumsum())).round(4),
            "volume": (1e6 * np.exp(0.6 * activity)).round(),
            "state": state,
        },
        pd.date_range("2001-01-01", periods=rows, freq=freq, name="date"),
    )


def ending_calm(rows):
    """Two storms in its first 400 rows, and none after."""
    frame = simulate(rows)
    size = np.where(np.isin(np.arange(rows) // 100, (1, 3)), 0.02, 0.005)
    returns = size * np.random.default_rng(1).standard_normal(rows)
    return frame.assign(price=(100 * np.exp(returns.cumsum())).round(4))


def as_prices(frame):
    columns = (frame["price"].to_numpy(), frame["volume"].to_numpy())
    return assemble(frame.index, *columns, Origin("test", "price", "volume"))


def as_csv(frame):
    return frame[["price", "volume"]].rename(columns={"price": "Close"}).to_csv().encode()


def with_split(frame, row, ratio=4):
    frame = frame.copy()
    frame.iloc[row:, 0] /= ratio
    frame.iloc[row:, 1] *= ratio
    return frame


def damaged(frame):
    """With two bad ticks, a split, a halt, a hole in volume and a change of its unit."""
    frame = with_split(frame, 520)
    frame.iloc[[150, 430], 0] *= [100, 0.3]
    frame.iloc[600:625, 0] = frame.iloc[599, 0]
    frame.iloc[600:625, 1] = np.nan
    frame.iloc[470:478, 1] = np.nan
    frame.iloc[660:, 1] *= 100
    return frame


def kinds(notices):
    return {notice.kind for notice in notices}


def with_bars(frame):
    """As a vendor's table, in which each bar keeps within 1% of its close."""
    close = frame["price"]
    return pd.DataFrame(
        {
            "Open": close * 1.002,
            "High": close * 1.01,
            "Low": close * 0.99,
            "Close": close,
            "Volume": frame["volume"],
        }
    )
