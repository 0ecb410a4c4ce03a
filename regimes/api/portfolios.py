"""`portfolio`: what several holdings do in each regime, and what they could lose."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from regimes.api.keywords import PriceSource, as_prices, from_keywords, public
from regimes.api.records import Record, of_notices, of_table
from regimes.api.results import Presented, Text, as_plotly, paragraphs
from regimes.api.risk import WithRisk, of_risk_record
from regimes.charts.backtest import equity_chart
from regimes.charts.history import history_chart
from regimes.charts.portfolio import correlation_chart
from regimes.charts.style import Figure
from regimes.data.history.answers import Splits
from regimes.data.holdings.reading import HoldingsSource, names_a_file, read_holdings
from regimes.data.listings import Sources, histories
from regimes.errors import InputError
from regimes.market.fit.walk_forward import Schedule
from regimes.market.portfolio.book import SAMPLE, open_book
from regimes.market.portfolio.mix import REBALANCE_MONTHS
from regimes.market.portfolio.portfolio import Portfolio, study_portfolio
from regimes.market.portfolio.rotation import read_regime_weights
from regimes.market.risk.series import RiskSeries
from regimes.market.settings import Settings
from regimes.market.trading.ledger import Figures
from regimes.market.trading.strategies import Trading
from regimes.options import Day
from regimes.threads import Progress
from regimes.words import risk_record as judged
from regimes.words.backtest import strategy_rows
from regimes.words.command import explain
from regimes.words.figures import counted
from regimes.words.portfolio import by_regime, overview, scenarios
from regimes.words.risk import risk_rows

if TYPE_CHECKING:
    import plotly.graph_objects as go


class PortfolioResult(Presented, WithRisk, Portfolio):
    """`holdings`, `by_regime`, `correlations` and `stress` are its tables. `recent` repeats two."""

    @property
    def table(self) -> pd.DataFrame:
        """As `backtest` gives it, for the portfolio's value."""
        return self.backtest.table

    @property
    def by_regime(self) -> pd.DataFrame:
        """A row for each state and symbol, of the bars after that call, with 95% intervals."""
        return self.whole.table

    @property
    def correlations(self) -> dict[int, pd.DataFrame]:
        """By state, of the holdings' returns on the bars after that call."""
        return self.whole.correlations

    @property
    def headline(self) -> str:
        """Which holdings stop diversifying in turbulence."""
        return by_regime.diversification(self)

    @property
    def strategies(self) -> dict[str, Figures]:
        """Weights by regime, the fixed mix, and the former's mean weights held throughout."""
        return self.rotation.strategies

    def plot_correlations(self) -> "go.Figure":
        """The regimes' correlations side by side, as a Plotly figure."""
        return as_plotly(correlation_chart(self.whole))

    def plot_strategies(self) -> "go.Figure":
        """The growth and drawdown of `strategies`, as a Plotly figure."""
        return as_plotly(equity_chart(self.rotation))

    def summary(self) -> Text:
        blocks: list[str | pd.DataFrame] = [
            f"Portfolio\n{overview.introduction(self)}",
            f"{overview.reading(self)}\n{self.headline}",
            risk_rows(self.ahead),
            f"{overview.loss_sentence(self)} {judged.verdict(self.backtest.risk_record)}",
            overview.holdings_basis(self),
            overview.holding_rows(self),
        ]
        for title, period in ((by_regime.WHOLE, self.whole), (by_regime.RECENT, self.recent)):
            rows = by_regime.regime_rows(period, "correlation_with_rest")
            blocks += [f"{title}: correlation with the rest (95% interval)", rows]
        blocks += [scenarios.stress_sentence(self), scenarios.stress_rows(self)]
        try:
            blocks += [strategy_rows(self.rotation), self.rotation.verdict]
            blocks.append(scenarios.rotation_terms(self.rotation))
        except InputError as error:
            blocks.append(f"Weights by regime are not scored. {explain(error)}")
        return paragraphs(*blocks)

    def _risk_series(self) -> RiskSeries:
        return self.ahead.series

    def _chart(self) -> Figure:
        return history_chart(self.walked)

    def _gist(self) -> str:
        held = counted(len(self.mix.weights), "holding")
        return f"{held}, {self.current.name} on {self.current.date}"

    def _record(self) -> Record:
        spacing, dates = self.walked.study.spacing, self.panel.levels.index
        first, last = spacing.iso(dates[[0, -1]])
        return {
            "rows": len(dates),
            "first_date": first,
            "last_date": last,
            "scored_from": spacing.iso(self.backtest.dates[:1])[0],
            "bars_per_year": spacing.bars_per_year,
            "holdings": of_table(self.holdings.reset_index()),
            "cash": self.mix.cash,
            "worth": self.mix.worth,
            "currency": self.mix.currency,
            "regimes_from": self.book.market and self.book.market.origin.title,
            "current": asdict(self.current),
            "caveat": overview.caveat(self) or None,
            "headline": self.headline,
            **self._of_risk(),
            "record": of_risk_record(self.backtest.risk_record),
            **_of_period(self.by_regime, self.correlations),
            "recent": _of_period(self.recent.table, self.recent.correlations),
            "stress": of_table(self.stress.astype(object).where(self.stress.notna(), None)),
            **self._of_rotation(),
            "notices": of_notices(self.notices),
        }

    def _of_rotation(self) -> Record:
        rotation = self.rotation
        weights = {"regime_weights": rotation.mixes.to_dict()}
        try:
            return weights | {
                "strategies": {name: asdict(one) for name, one in rotation.strategies.items()},
                "sharpe_gaps": {name: asdict(gap) for name, gap in rotation.sharpe_gaps.items()},
                "verdict": rotation.verdict,
            }
        except InputError as error:
            return weights | {"strategies": None, "sharpe_gaps": None, "verdict": explain(error)}


def _of_period(table: pd.DataFrame, correlations: dict[int, pd.DataFrame]) -> Record:
    symbols = list(correlations[0])
    matrices = {
        state: {
            symbol: dict(zip(symbols, row, strict=True))
            for symbol, row in zip(symbols, matrix.to_numpy().tolist(), strict=True)
        }
        for state, matrix in correlations.items()
    }
    return {"by_regime": of_table(table), "correlations": matrices}


@public
def portfolio(
    sources: Sources = None,
    holdings: HoldingsSource | None = None,
    *,
    tickers: Iterable[str] | str | None = None,
    fetch: bool = False,
    reading: dict[str, Any] | list[dict[str, Any]] | None = None,
    currency: str | None = None,
    rebalance_months: int = REBALANCE_MONTHS,
    regimes_from: str | PriceSource | None = None,
    regimes_lag: int | None = None,
    regime_weights: Mapping[Any, HoldingsSource] | None = None,
    states: int = Settings.states,
    features: str = Settings.features,
    model: str = Settings.model,
    windows: tuple[int, int] = Settings.windows,
    tame_volume: bool = Settings.tame_volume,
    jump_penalty: float = Settings.jump_penalty,
    splits: Splits = None,
    splits_by_name: Mapping[str, Splits] | None = None,
    start: Day = None,
    end: Day = None,
    seed: int = Settings.seed,
    plain: bool = Settings.plain,
    train_years: float = Schedule.train_years,
    refit_months: float = Schedule.refit_months,
    rolling: bool = Schedule.rolling,
    weights: Sequence[float] | None = None,
    cost_bp: float = Trading.cost_bp,
    delay: int = Trading.delay,
    cash_yield: float = Trading.cash_yield,
    confirm: float = Trading.confirm,
    score_from: Day = None,
    progress: Progress | None = None,
) -> PortfolioResult:
    """The regime, risk, correlations and stress of a mix. With no arguments, a sample's."""
    keywords = locals()
    settings, trading = from_keywords(Settings, keywords), from_keywords(Trading, keywords)
    if regime_weights and weights is not None:
        raise InputError("Give weights or regime_weights, not both.")
    if regimes_lag is not None and regimes_from is None:
        raise InputError("regimes_lag applies to regimes_from. Give that too, or leave it out.")
    mixes = read_regime_weights(regime_weights or {}, settings.states)
    unsourced = sources is None and tickers is None
    holdings = SAMPLE if holdings is None and unsourced else holdings
    named = isinstance(regimes_from, str) and not names_a_file(regimes_from)
    held = None if holdings is None else read_holdings(holdings)
    also = [symbol for mix in mixes.values() for symbol in mix.symbols]
    expected = [*(held.symbols if held else ()), *also]
    book = open_book(
        held,
        () if unsourced and fetch else histories(sources, tickers, reading, expected),
        regimes_from=regimes_from if named or regimes_from is None else as_prices(regimes_from),  # type: ignore[arg-type]
        currency=currency,
        fetch=fetch,
        also=also,
        splits_by_name=splits_by_name,
    )
    schedule = from_keywords(Schedule, keywords)
    found = study_portfolio(
        book, settings, schedule, trading, rebalance_months, progress, regimes_lag
    )
    return PortfolioResult.of(replace(found, regime_mixes=mixes))
