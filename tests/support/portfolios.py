"""Made-up holdings for tests."""

import numpy as np
import pandas as pd

from markets import simulate


def funds(rows=1600, seed=0):
    """Shares; bonds that hedge them; and credit, which joins them only in turbulence."""
    market = simulate(rows, seed=seed)
    shares, rough = np.log(market["price"]).diff().fillna(0), market["state"] == 1
    noise = np.random.default_rng(seed + 100).standard_normal((2, rows))
    returns = {
        "SHARES": shares,
        "BONDS": 0.003 * noise[0] - 0.1 * shares,
        "CREDIT": 0.006 * noise[1] + 0.3 * shares * rough,
    }
    return 50 * np.exp(pd.DataFrame(returns).cumsum())


MIX = {"SHARES": 0.5, "BONDS": 0.3, "CREDIT": 0.2}
