"""A portfolio's reading, and what its holdings do in each regime."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from regimes.arrays import Flags, Integers
from regimes.data.history.jumps import Verdict
from regimes.data.holdings.holdings import Holdings, listed
from regimes.errors import InputError, Notice
from regimes.market.fit.borrowing import walk_borrowed
from regimes.market.fit.labelling import Reading
from regimes.market.fit.walk_forward import Schedule, WalkForward, walk
from regimes.market.portfolio.book import Book
from regimes.market.portfolio.by_regime import RECENT_YEARS, ByRegime, Estimate, Shift, shifts
from regimes.market.portfolio.comovement import Comovement
from regimes.market.portfolio.mix import (
    LONGEST_REBALANCE,
    Mix,
    mix_of,
    simple_returns,
    value_of,
)
from regimes.market.portfolio.overhang import Overhang, with_overhang
from regimes.market.portfolio.panel import Panel, align
from regimes.market.portfolio.rotation import Rotation
from regimes.market.portfolio.stress import Scenario, turbulent, worst_episodes
from regimes.market.risk.ahead import RiskAhead
from regimes.market.settings import Settings
from regimes.market.trading.backtest import Backtest
from regimes.market.trading.strategies import Trading
from regimes.options import require_between
from regimes.threads import Progress

LATEST_BARS = 125
_SAID_OF_HOLDINGS = {"no_volume", "training_volume", "gap", *Verdict}


@dataclass(frozen=True, eq=False, repr=False)
class Portfolio:
    """`walked` labels the portfolio's value. Every figure by regime uses today's weights."""

    book: Book
    panel: Panel
    mix: Mix
    settings: Settings
    walked: WalkForward
    trading: Trading
    rebalance_months: int
    overhang: Overhang | None
    regime_mixes: dict[int, Holdings] = field(default_factory=dict)

    @cached_property
    def open_jumps(self) -> list[tuple[pd.Timestamp, str]]:
        """The date and symbol of each unanswered jump in what is held, oldest first."""
        weights, jumps = self.mix.weights, self.panel.open_jumps
        return sorted((date, s) for s in jumps if weights.get(s, 1) for date in jumps[s])

    @cached_property
    def _jump_rows(self) -> Integers:
        dates = pd.DatetimeIndex([date for date, _ in self.open_jumps])
        return np.unique(self.panel.levels.index.searchsorted(dates))

    @cached_property
    def current(self) -> Reading:
        """The regime of the last bar. The value's own history cannot show a holding's open jump."""
        now, rows = self.walked.current, self._jump_rows
        if self._is_one_holding or not (rows >= len(self.panel.levels) - LATEST_BARS).any():
            return now
        (date,) = self.walked.study.spacing.iso(pd.DatetimeIndex([self.open_jumps[-1][0]]))
        return replace(now, open_jump=date)

    @property
    def _is_one_holding(self) -> bool:
        return self.walked.study.prices.origin in (p.origin for p in self.book.prices.values())

    @cached_property
    def backtest(self) -> Backtest:
        """Of the portfolio's value as one series."""
        return Backtest(self.walked, self.trading)

    @cached_property
    def rotation(self) -> Rotation:
        """Weights by regime, against the fixed mix."""
        weights, months = self.mix.weights, self.rebalance_months
        return Rotation(self.walked, self.trading, self.panel, weights, months, self.regime_mixes)

    @cached_property
    def ahead(self) -> RiskAhead:
        """The forecast from the portfolio's value."""
        return RiskAhead(self.backtest.risk_record.series)

    @cached_property
    def comovement(self) -> Comovement:
        """Over all the shared bars, those that only trained included."""
        returns = simple_returns(self.panel.levels.to_numpy())
        per_year = self.walked.study.spacing.bars_per_year
        return Comovement(returns, self.mix.weights.to_numpy(), per_year)

    @cached_property
    def _calls(self) -> Integers:
        """The state called at each shared close; -1 where there is no scored call."""
        scored = pd.Series(self.walked.labels[self.backtest.first :], self.backtest.dates)
        return np.asarray(scored.reindex(self.panel.levels.index, fill_value=-1))

    @cached_property
    def _is_recent(self) -> Flags:
        dates = self.panel.levels.index
        return np.asarray(dates[1:] > self.walked.dates[-1] - pd.DateOffset(years=RECENT_YEARS))

    def _period(self, within: Flags | bool) -> ByRegime:
        names = self.walked.states.names
        calls = self._calls[:-1].copy()
        calls[self._jump_rows - 1] = -1
        rows = [np.flatnonzero((calls == k) & within) for k in range(len(names))]
        estimates = tuple(Estimate(self.comovement, own) for own in rows)
        return ByRegime(self.mix.weights.index, names, estimates)

    @cached_property
    def whole(self) -> ByRegime:
        """The bars after every scored call."""
        return self._period(True)

    @cached_property
    def recent(self) -> ByRegime:
        """Those of the last three years."""
        return self._period(self._is_recent)

    @cached_property
    def lost_in_turbulence(self) -> list[Shift]:
        """The holdings that diversify less in the most turbulent regime than in the calmest."""
        return shifts(self.whole.symbols, self.whole.states[0], self.whole.states[-1])

    @cached_property
    def lost_lately(self) -> list[Shift]:
        """Those that diversify less in the last three years' turbulence than in earlier."""
        earlier = self._period(~self._is_recent)
        return shifts(self.whole.symbols, earlier.states[-1], self.recent.states[-1])

    @cached_property
    def holdings(self) -> pd.DataFrame:
        """By symbol, the weight and where the risk comes from, over the latest 125 bars."""
        latest = self.comovement.figures(np.arange(len(self.comovement.returns))[-LATEST_BARS:])
        weights = self.mix.weights
        limit = self.ahead.table.set_index(["bars", "level"]).loc[(1, 0.99), "value_at_risk"]
        columns = {
            "weight": weights,
            "amount": weights * (self.mix.worth or np.nan),
            "volatility": latest.volatility,
            "beta": latest.beta,
            "risk_share": latest.risk_share,
            "var_99_part": latest.risk_share * limit,
        }
        return pd.DataFrame(columns).rename_axis("symbol")

    @cached_property
    def scenarios(self) -> list[Scenario]:
        """Turbulence, then the worst episodes. Cash stands still. None crosses an open jump."""
        levels, weights = self.panel.levels, self.mix.weights.to_numpy()
        called = np.flatnonzero(self._calls == len(self.walked.states.names) - 1)
        return [
            *turbulent(levels.to_numpy(), weights, called, self._jump_rows),
            *worst_episodes(
                levels, weights, self.walked.study.price_on(levels.index), self._jump_rows
            ),
        ]

    @property
    def stress(self) -> pd.DataFrame:
        """A row for each scenario and symbol. A scenario's parts add up to its `total`."""
        columns = ["scenario", "start", "end", "bars", "total", "symbol", "part"]
        rows = [
            ("episode" if one.start else "turbulent", one.start, one.end, one.bars, total, *part)
            for one in self.scenarios
            for total in [float(one.parts.sum())]
            for part in zip(self.mix.weights.index, one.parts.tolist(), strict=True)
        ]
        return pd.DataFrame(rows, columns=columns)

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        """About the holdings, their prices, and then the fit."""
        mixes = [notice for mix in self.regime_mixes.values() for notice in mix.notices]
        if self._is_one_holding:
            return (*self.book.notices, *mixes, *self.walked.notices)
        of_fit = [notice for notice in self.walked.notices if notice.kind not in _SAID_OF_HOLDINGS]
        return (*self.book.notices, *mixes, *self.panel.notices, *self._hours(), *of_fit)

    def _hours(self) -> list[Notice]:
        late, symbols = self.comovement.late, self.mix.weights.index
        if not late.any():
            return []
        message = (
            f"Moves of {listed(list(symbols[late.any(axis=1)]), 3)} reach "
            f"{listed(list(symbols[late.any(axis=0)]), 3)} a bar late, as where markets close at "
            "different hours. Correlations, betas and shares of risk count that late part. The "
            "portfolio's value is marked at each market's own close, which smooths it."
        )
        return [Notice("different_hours", message)]


def study_portfolio(
    book: Book,
    settings: Settings,
    schedule: Schedule,
    trading: Trading,
    rebalance_months: int,
    progress: Progress | None = None,
    market_lag: int | None = None,
) -> Portfolio:
    """Align the prices, value the mix, and call its regimes as they were known at the time."""
    require_between("The months between rebalancing", rebalance_months, 0, LONGEST_REBALANCE, True)
    trading.weights_for(settings.states)  # fail before the slow part
    panel = align(book, settings)
    mix = mix_of(book, panel)
    panel, overhang = with_overhang(panel, mix.weights)
    value, answered = (
        value_of(mix, panel, rebalance_months, trading),
        replace(settings, splits=None),
    )
    try:
        if (market := book.market) is None:
            walked = walk(value, answered, schedule, progress)
        else:
            for symbol, held in book.prices.items():
                if held is market:
                    market = market.answered(panel.prices[symbol].answers.text)
            walked = walk_borrowed(value, market, answered, schedule, market_lag, progress)
            panel = replace(panel, levels=panel.levels.loc[: walked.dates[-1]])  # if it ends first
    except InputError as error:
        raise InputError(f"{error} {panel.limits}".strip()) from error
    return Portfolio(book, panel, mix, settings, walked, trading, rebalance_months, overhang)
