"""Today's weights, and the value that they would have had through the shared history."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regimes.arrays import Flags, Floats
from regimes.data.history.assembly import assemble
from regimes.data.history.evidence import Evidence
from regimes.data.history.prices import Origin, Prices
from regimes.data.history.spacing import spacing_of
from regimes.data.holdings.holdings import CASH, Line, Unit
from regimes.data.parsing.currencies import main_unit
from regimes.errors import InputError, Notice
from regimes.market.portfolio.book import Book
from regimes.market.portfolio.panel import Panel
from regimes.market.trading.ledger import Ledger, equity_of
from regimes.market.trading.strategies import Trading

REBALANCE_MONTHS = 1
LONGEST_REBALANCE = 1200
_FIRST_VALUE = 100.0
_FAR_DRIFT = 0.1  # of the value, that would have to change hands


@dataclass(frozen=True, eq=False)
class Mix:
    """What `weights` leave of 1 is cash. `worth` is known if the sizes were no mere weights."""

    weights: pd.Series
    worth: float | None
    currency: str | None  # of `worth`

    @property
    def cash(self) -> float:
        """Negative if borrowed."""
        return round(1 - float(self.weights.sum()), 12) + 0.0


def mix_of(book: Book, panel: Panel) -> Mix:
    """Shares are valued at the last shared close."""
    holdings = book.holdings
    stated = {line.currency for line in holdings.lines if line.currency}
    as_written = holdings.unit is not Unit.QUANTITY and len(stated) < 2

    def worth(line: Line) -> float:
        if as_written or holdings.unit is Unit.WEIGHT:
            return line.size
        size, code = line.size, line.currency
        if holdings.unit is Unit.QUANTITY and line.symbol != CASH:
            size *= float(panel.prices[line.symbol].frame["price"].asof(panel.levels.index[-1]))
            code = book.quoted_in.get(line.symbol)
        currency, share = main_unit(code or "")
        return size * share * panel.last_rates.get(currency, 1.0)

    sizes = pd.Series(map(worth, holdings.lines), [line.symbol for line in holdings.lines])
    if not (total := float(sizes.sum())) > 1e-9 * sizes.abs().sum():
        raise InputError(
            f"The holdings are worth {total:,.2f} together, so they have no weights. Add the cash "
            "that backs the short positions."
        )
    weights = sizes.groupby(level=0).sum().reindex(panel.levels.columns, fill_value=0.0) / total
    if not weights.any():
        raise InputError("Every holding has a size of zero, cash aside. Give one a size.")
    currency = next(iter(stated), book.currency) if as_written else book.currency
    return Mix(weights, None if holdings.unit is Unit.WEIGHT else total, currency)


def rebalanced(dates: pd.DatetimeIndex, months: int) -> Flags:
    """The bars that open on fresh weights: each that follows the first close of a period.

    A period's last close is known to be the last only in hindsight.
    """
    if not months:
        return np.ones(len(dates), bool)
    periods = dates.to_numpy().astype("datetime64[M]").view(np.int64) // months
    return np.append([False, False], np.diff(periods)[:-1] > 0)[: len(dates)]


def simple_returns(levels: Floats) -> Floats:
    """From each row to the next."""
    return np.asarray(levels[1:] / levels[:-1] - 1)


def value_of(mix: Mix, panel: Panel, months: int, trading: Trading) -> Prices:
    """From 100, after the costs of rebalancing. A single holding is its own history."""
    if list(mix.weights) == [1.0] and not panel.last_rates:
        return next(iter(panel.prices.values()))
    dates, returns = panel.levels.index, simple_returns(panel.levels.to_numpy())
    ledger = Ledger(dates, spacing_of(dates).bars_per_year, trading.cost_bp, trading.cash_yield)
    targets = np.broadcast_to(mix.weights.to_numpy(), panel.levels.shape)
    held = ledger.drifting(targets, returns, rebalanced(dates, months))
    value = _FIRST_VALUE * equity_of(ledger.net_returns(held, returns, drift=True))
    if not value[-1] > 0:
        raise InputError(
            f"These weights would have lost everything on {dates[value.argmin()]:%Y-%m-%d}. "
            "Use smaller short or borrowed positions, rebalance more often, or start later."
        )
    origin = Origin("Portfolio", "value", None, currency=mix.currency)
    prices = assemble(dates, value, None, origin, Evidence(adjusted=True))
    if (drift := np.abs(held[-1] - targets[-1]).sum() / 2) <= _FAR_DRIFT:
        return prices
    message = (
        f"Since they were last rebalanced, the weights have drifted by {drift:.0%} of the value. "
        "The reading and the forecast are of the drifted mix; rebalance more often for today's."
    )
    return Prices(prices.frame, prices.origin, (Notice("drift", message),), prices.evidence)
