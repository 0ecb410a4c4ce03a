"""`backtest`: regimes as they were known at the time, and what acting on them gave."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from regimes.api.borrowing import about_borrowing, borrowed_from, of_borrowing
from regimes.api.keywords import PriceSource, from_keywords, public
from regimes.api.outside import ExtraSource, WithOutside, prices_with
from regimes.api.records import Record, of_prices, of_table
from regimes.api.results import Presented, Text, as_plotly, paragraphs
from regimes.api.risk import WithRisk, of_risk_record
from regimes.charts.backtest import equity_chart
from regimes.charts.risk import breach_chart
from regimes.charts.style import Figure
from regimes.data.history.answers import Splits
from regimes.errors import Notice
from regimes.market.fit.borrowing import Borrowed, borrow
from regimes.market.fit.description import episodes
from regimes.market.fit.detection import Detection, fit_in_hindsight
from regimes.market.fit.labelling import Labelling, Reading
from regimes.market.fit.walk_forward import Schedule, walk
from regimes.market.risk.outlook import Outlook, outlook
from regimes.market.risk.series import RiskSeries
from regimes.market.settings import Settings
from regimes.market.trading.backtest import Backtest
from regimes.market.trading.strategies import Trading
from regimes.market.validation.by_call import by_call
from regimes.market.validation.track_record import (
    HeldUp,
    Revisions,
    held_up,
    revisions,
    what_followed,
)
from regimes.options import Day
from regimes.threads import Progress
from regimes.words import risk_record as judged
from regimes.words.backtest import strategy_rows, terms
from regimes.words.data import introduction

if TYPE_CHECKING:
    import plotly.graph_objects as go


class BacktestResult(Presented, WithRisk, WithOutside, Backtest):
    """`table` has a row per scored bar, and `strategies` each rule's figures."""

    @property
    def current(self) -> Reading:
        """The latest call."""
        return self.walked.current

    @property
    def notices(self) -> tuple[Notice, ...]:
        """About the data, then about the latest refit."""
        return self.walked.notices

    @cached_property
    def what_followed(self) -> pd.DataFrame:
        """The return and volatility of the 20 bars after each regime was called."""
        return what_followed(self.walked)

    @cached_property
    def by_regime(self) -> pd.DataFrame:
        """Return, volatility, losses and beta on the bar after each call, with intervals."""
        walked = self.walked
        if not isinstance(walked, Borrowed):
            walked = borrow(walked.study.prices, walked, walked.study.settings, lag=0)
        return by_call(walked)

    @cached_property
    def revisions(self) -> Revisions:
        """How the calls differ from hindsight's, and how late they were."""
        return revisions(self.walked.source, self._hindsight)

    @property
    def held_up(self) -> HeldUp | None:
        """How earlier calls as firm as the latest fared."""
        return held_up(self.walked.source, self._hindsight, float(self.walked.today.max()))

    @cached_property
    def _hindsight(self) -> Detection:
        study = self.walked.source.study
        return fit_in_hindsight(study.prices, study.settings)

    @property
    def episodes(self) -> pd.DataFrame:
        """Each unbroken run of one call, the latest first."""
        return episodes(self.walked)

    @cached_property
    def outlook(self) -> Outlook:
        """What the latest refit expects after the last bar."""
        return outlook(self.walked.source)

    def summary(self) -> Text:
        walked = self.walked
        opening = introduction(walked.study.prices)
        risk = (
            f"{judged.verdict(self.risk_record)} {judged.traffic_light_sentence(self.risk_record)}"
        )
        return paragraphs(
            opening,
            *(about_borrowing(walked, self.by_regime) if isinstance(walked, Borrowed) else ()),
            terms(self),
            strategy_rows(self),
            self.verdict,
            risk,
            *self._about_outside(),
        )

    def plot_breaches(self) -> "go.Figure":
        """Each bar's loss against its 99% value at risk, as a Plotly figure."""
        return as_plotly(breach_chart(self.risk_record))

    def _risk_series(self) -> RiskSeries:
        return self.risk_record.series

    def _labelling(self) -> Labelling:
        return self.walked

    def _chart(self) -> Figure:
        return equity_chart(self)

    def _gist(self) -> str:
        study = self.walked.study
        first, last = study.spacing.iso(self.dates[[0, -1]])
        return f"{study.prices.origin.title}, {len(self.dates):,} bars from {first} to {last}"

    def _record(self) -> Record:
        study, record = self.walked.study, self.record
        return of_prices(study.prices, self.walked.notices) | {
            "bars_per_year": study.spacing.bars_per_year,
            "strategies": {name: asdict(figures) for name, figures in self.strategies.items()},
            "scored_from": study.spacing.iso(self.dates[:1])[0],
            "years": self.ledger.years,
            "scored_bars_per_year": self.ledger.bars_per_year,
            "sharpe_gaps": {name: asdict(gap) for name, gap in self.sharpe_gaps.items()},
            "verdict": self.verdict,
            "current": asdict(self.walked.current),
            "outlook": asdict(self.outlook),
            **self._of_risk(),
            **self._of_outside(),
            **(
                of_borrowing(self.walked, self.by_regime)
                if isinstance(self.walked, Borrowed)
                else {}
            ),
            "by_year": of_table(self.by_year.reset_index()),
            "what_followed": of_table(self.what_followed),
            "held_up": self.held_up and asdict(self.held_up),
            "revisions": asdict(self.revisions),
            "record": {
                **of_risk_record(self.risk_record),
                "calibration": of_table(record.calibration),
            },
        }


@public
def backtest(
    prices: PriceSource,
    *,
    states: int = Settings.states,
    features: str = Settings.features,
    model: str = Settings.model,
    windows: tuple[int, int] = Settings.windows,
    tame_volume: bool = Settings.tame_volume,
    jump_penalty: float = Settings.jump_penalty,
    splits: Splits = None,
    start: Day = None,
    end: Day = None,
    seed: int = Settings.seed,
    plain: bool = Settings.plain,
    extra: ExtraSource = None,
    regimes_from: PriceSource | None = None,
    regimes_lag: int | None = None,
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
) -> BacktestResult:
    """Refit on past rows only, call each bar's regime at its close, and trade on the calls."""
    keywords = locals()
    settings, trading = from_keywords(Settings, keywords), from_keywords(Trading, keywords)
    trading.weights_for(states)  # fail before the slow part
    walked = borrowed_from(keywords) or walk(
        prices_with(prices, extra), settings, from_keywords(Schedule, keywords), progress
    )
    return BacktestResult(walked, trading)
