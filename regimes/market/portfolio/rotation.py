"""Weights that follow the regimes, against the fixed mix. Rebalancing drift costs as trades do."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from regimes.arrays import Floats
from regimes.data.history.answers import FOR_ALL
from regimes.data.holdings.holdings import CASH, Holdings, Unit, listed
from regimes.data.holdings.reading import HoldingsSource, read_holdings
from regimes.errors import ChoiceNeeded, InputError
from regimes.market.fit.ladder import regime_names
from regimes.market.portfolio.book import key_of
from regimes.market.portfolio.comovement import Comovement
from regimes.market.portfolio.mix import rebalanced, simple_returns
from regimes.market.portfolio.panel import Panel
from regimes.market.trading.backtest import Backtest
from regimes.market.trading.strategies import last_confirmed, regime_signal

_REFUGE_CORRELATION = 0.2
_FEWEST_BARS_TO_CHOOSE = 60


def read_regime_weights(given: Mapping[Any, HoldingsSource], n_states: int) -> dict[int, Holdings]:
    """By state, from mixes under a regime's name or number."""
    names, mixes = regime_names(n_states), {}
    states = {spelt: k for k, name in enumerate(names) for spelt in (name.casefold(), str(k))}
    for regime, source in given.items():
        if (state := states.get(str(regime).strip().casefold())) is None:
            raise InputError(f"There is no regime {regime!r}. Use {listed(names)}.")
        try:
            mixes[state] = read_holdings(source)
        except InputError as error:
            raise InputError(f"In {names[state]}: {error}") from error
        if mixes[state].unit is not Unit.WEIGHT:
            raise InputError(f"In {names[state]}: give weights or percentages, not amounts.")
    return mixes


@dataclass(frozen=True, eq=False)
class Rotation(Backtest):
    """With `chosen` mixes, each call has its own; a state without one keeps the fixed mix.

    Otherwise the share that a backtest would keep in cash goes to the `refuge`.
    """

    panel: Panel
    fixed: pd.Series
    rebalance_months: int
    chosen: dict[int, Holdings]

    labels: ClassVar[dict[str, str]] = {
        "regimes": "Weights by regime",
        "fixed_mix": "The fixed mix",
        "constant_weight": "The same mean weights",
    }

    @cached_property
    def refuge(self) -> pd.Series:
        """The holdings that, before the first call, were calmer than most and hedged the rest.

        They keep their proportions. All zero, so cash, if there is none.
        """
        levels, weights = self.panel.levels.loc[: self.walked.dates[0]], self.fixed.to_numpy()
        safe = np.zeros(len(weights), bool)
        if len(levels) > _FEWEST_BARS_TO_CHOOSE:
            returns = simple_returns(levels.to_numpy())
            early = Comovement(returns, weights, 1.0).figures(np.arange(len(returns)))
            calm = early.volatility < np.average(early.volatility, weights=np.abs(weights))
            safe = calm & (early.correlation_with_rest < _REFUGE_CORRELATION) & (weights > 0)
        return self.fixed * safe / (weights[safe].sum() or 1.0)

    @cached_property
    def mixes(self) -> pd.DataFrame:
        """The weights wanted in each regime, a column for each."""
        names = self.walked.states.names
        if not self.chosen:
            shares = np.array(self.trading.weights_for(len(names)))
            return pd.DataFrame(self._blend(shares).T, self.fixed.index, names)
        return pd.DataFrame({name: self._chosen(state) for state, name in enumerate(names)})

    def _blend(self, shares: Floats) -> Floats:
        return np.asarray(np.outer(shares, self.fixed) + np.outer(1 - shares, self.refuge))

    def _chosen(self, state: int) -> pd.Series:
        if state not in self.chosen:
            return self.fixed
        weights, symbols = self.fixed * 0.0, {key_of(s): s for s in self.fixed.index}
        for line in self.chosen[state].lines:
            if line.symbol != CASH:
                weights[symbols[key_of(line.symbol)]] += line.size
        return weights

    @cached_property
    def _positions(self) -> dict[str, Floats]:
        """The weights wanted from the close before each row to that row's."""
        filtered, trading = self.walked.filtered, self.trading
        signalled = np.arange(self.first, filtered.shape[1]) - 1 - trading.delay
        if self.chosen:
            calls = last_confirmed(filtered, trading.confirm).argmax(axis=0)
            wanted = self.mixes.to_numpy().T[calls[signalled]]
        else:
            wanted = self._blend(regime_signal(filtered, trading)[signalled])
        return {
            "regimes": wanted,
            "fixed_mix": np.broadcast_to(self.fixed.to_numpy(), wanted.shape),
            "constant_weight": np.broadcast_to(wanted[1:].mean(axis=0), wanted.shape),
        }

    @cached_property
    def _moves(self) -> Floats:
        levels = self.panel.levels
        return simple_returns(levels.to_numpy()[levels.index.searchsorted(self.dates, "right") - 1])

    def _held(self, strategy: str) -> Floats:
        schedule = rebalanced(self.dates, self.rebalance_months)
        return self.ledger.drifting(self._positions[strategy], self._moves, schedule)

    def _net_returns(self, strategy: str) -> Floats:
        return self.ledger.net_returns(self._held(strategy), self._moves, drift=True)

    @property
    def table(self) -> pd.DataFrame:
        """By date, the weights that the regimes held over the bar, drift included."""
        return pd.DataFrame(self._held("regimes"), self.dates.rename("date"), self.fixed.index)

    def require_answers(self) -> None:
        """Ask about any holding's open jump among the scored bars."""
        spacing = self.walked.study.spacing
        jumps = [
            (symbol, date)
            for symbol, dates in self.panel.open_jumps.items()
            for date in spacing.iso(dates[dates > self.dates[0]])
        ]
        if jumps:
            question = (
                f"The jump of {listed([f'{symbol} on {date}' for symbol, date in jumps])} may be "
                "an unadjusted split or a real move, and performance depends on which. Answer for "
                f"all at once, or date by date, as in {jumps[0][1]}=keep."
            )
            raise ChoiceNeeded(question, "splits", FOR_ALL)
