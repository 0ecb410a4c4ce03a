"""What acting on the regimes, as they were known at the time, would have given."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from regimes.arrays import Floats
from regimes.data.history.answers import FOR_ALL
from regimes.data.history.prices import as_day
from regimes.errors import ChoiceNeeded, InputError
from regimes.market.fit.labelling import Labelling
from regimes.market.fit.walk_forward import DECIMALS, WalkForward
from regimes.market.risk.forecast import FORECAST_BARS
from regimes.market.risk.series import risk_series
from regimes.market.trading.ledger import Figures, Ledger, equity_of
from regimes.market.trading.strategies import STRATEGIES, Trading, positions
from regimes.market.validation.resampling import interval, resampled_sums
from regimes.market.validation.risk_record import RiskRecord
from regimes.market.validation.track_record import OutlookRecord, outlook_record

_BLOCK = 60
_FEWEST_BARS_TO_JUDGE = 4 * _BLOCK


@dataclass(frozen=True)
class SharpeGap:
    """The regimes' Sharpe ratio minus a rival's, with a 95% interval if there are enough bars."""

    difference: float
    low: float | None
    high: float | None


@dataclass(frozen=True, eq=False)
class Backtest:
    """Every strategy starts at the close of the table's first row, already in position."""

    walked: WalkForward
    trading: Trading

    #: The strategies' names: the regimes, then the rival that the verdict is about, then others.
    labels: ClassVar[dict[str, str]] = STRATEGIES

    @cached_property
    def first(self) -> int:
        """The first scored row, among the labelled ones."""
        dates, asked = self.walked.dates, as_day(self.trading.score_from)
        first = max(1 + self.trading.delay, int(dates.searchsorted(asked)) if asked else 0)
        if asked and asked > dates[-1]:
            raise InputError(
                f"The history ends on {dates[-1]:%Y-%m-%d}. Score from an earlier date."
            )
        return first

    @property
    def dates(self) -> pd.DatetimeIndex:
        """The scored dates."""
        return self.walked.dates[self.first :]

    @cached_property
    def ledger(self) -> Ledger:
        """The dates, costs and cash that all strategies share."""
        per_year, trading = self.walked.study.prices.spacing.bars_per_year, self.trading
        return Ledger(self.dates, per_year, trading.cost_bp, trading.cash_yield)

    @cached_property
    def _positions(self) -> dict[str, Floats]:
        return positions(self.walked, self.trading, self.first)

    @property
    def table(self) -> pd.DataFrame:
        """A row per scored bar, whose values use nothing dated after it."""
        study, rows = self.walked.study, slice(-len(self.dates), None)
        risk, count = self.risk_record.series, len(self.dates)
        limits = risk.next_bar_columns(count)
        limits["var_95_20"] = risk.losses(count, FORECAST_BARS, 0.05)[0]
        # As traded: adjusted backward, a row's price would tell of later splits.
        price = study.prices.frame["price"][study.bars.dates].mask(np.isnan(study.bars.real.live))
        returns = np.expm1(np.diff(study.bars.real.level))
        return pd.DataFrame(
            {
                "date": self.dates,
                "price": price.ffill().to_numpy()[rows],
                **self.walked.state_columns(self.first),
                "position": self._positions["regimes"],
                "volatility_forecast": risk.volatility(count).round(DECIMALS),
                "return": returns[rows].round(DECIMALS + 3),
                "view": self.walked.view,
                **{name: values.round(DECIMALS) for name, values in limits.items()},
            }
        )

    @cached_property
    def returns(self) -> pd.DataFrame:
        """Each strategy's net return on each bar. Every figure of performance comes from here."""
        if len(self.dates) < 3:
            raise InputError(
                "Fewer than 3 bars are left to score. Use a longer history, a shorter training "
                "window or an earlier date to score from."
            )
        self.require_answers()
        return pd.DataFrame({name: self._net_returns(name) for name in self.labels}, self.dates[1:])

    def _net_returns(self, strategy: str) -> Floats:
        price = self.walked.study.price_on(self.dates)
        return self.ledger.net_returns(self._positions[strategy], price[1:] / price[:-1] - 1)

    def require_answers(self) -> None:
        """Ask about any open jump among the scored bars."""
        prices = self.walked.study.prices
        dates = prices.traded.dates[[jump.row for jump in prices.traded.moves.open_jumps]]
        if listed := prices.spacing.iso(dates[dates > self.dates[0]]):
            question = (
                f"The jump on {', '.join(listed[:10])} may be an unadjusted split or a real move, "
                "and performance depends on which. Answer for all at once, or date by date, as in "
                f"{listed[0]}=keep."
            )
            raise ChoiceNeeded(question, "splits", FOR_ALL)

    @cached_property
    def strategies(self) -> dict[str, Figures]:
        """Each strategy's figures."""
        return {
            name: self.ledger.figures(position, self.returns[name].to_numpy())
            for name, position in self._positions.items()
        }

    @property
    def equity(self) -> pd.DataFrame:
        """The growth of 1 under each strategy."""
        curves = {name: equity_of(r.to_numpy()) for name, r in self.returns.items()}
        return pd.DataFrame(curves, self.dates)

    @property
    def by_year(self) -> pd.DataFrame:
        """Each strategy's return in each calendar year."""
        return (1.0 + self.returns).groupby(self.returns.index.year.rename("year")).prod() - 1.0

    @cached_property
    def sharpe_gaps(self) -> dict[str, SharpeGap]:
        """Against each other strategy, with all of them resampled on the same blocks."""
        ours, *rivals = (figures.sharpe for figures in self.strategies.values())
        bounds: list[tuple[float | None, float | None]] = [(None, None)] * len(rivals)
        if len(self.returns) >= _FEWEST_BARS_TO_JUDGE:
            excess = self.returns.to_numpy().T - self.ledger.cash
            mean, square = (
                resampled_sums(x, _BLOCK) / excess.shape[1] for x in (excess, excess**2)
            )
            sharpes = (
                mean
                / np.sqrt((square - mean**2).clip(1e-18))
                * math.sqrt(self.ledger.bars_per_year)
            )
            bounds = interval(sharpes[0] - sharpes[1:]).T.tolist()
        return {
            name: SharpeGap(ours - sharpe, *bound)
            for name, sharpe, bound in zip(list(self.strategies)[1:], rivals, bounds, strict=True)
        }

    @property
    def verdict(self) -> str:
        """One sentence on the regimes against their first rival."""
        rival, gap = next(iter(self.sharpe_gaps.items()))
        ours, theirs = self.strategies["regimes"].sharpe, self.strategies[rival].sharpe
        result = (
            "matched" if abs(gap.difference) < 0.005 else "beat" if ours > theirs else "lost to"
        )
        ratios = f"Sharpe ratio ({ours:.2f} against {theirs:.2f})"
        opening = f"The regimes {result} {self.labels[rival].lower()} on {ratios}"
        if gap.low is None or gap.high is None:
            remedy = " A shorter first training window would leave more to score."
            if self.trading.score_from is not None:
                remedy = ""
            return f"{opening}, over too few bars to tell that from noise.{remedy}"
        clarity = "within noise" if gap.low <= 0 <= gap.high else "more than noise"
        span = f"95% interval {gap.low:+.2f} to {gap.high:+.2f}"
        return f"{opening}, and the difference is {clarity} ({span})."

    @cached_property
    def risk_record(self) -> RiskRecord:
        """How the risk forecasts fared over the scored bars."""
        return RiskRecord(risk_series(self.walked.study), len(self.dates), self.walked)

    @cached_property
    def record(self) -> OutlookRecord:
        """The outlook's own record over the scored bars."""
        return outlook_record(self.walked, self.risk_record, self.first)


def table_on_view(labelling: Labelling) -> pd.DataFrame:
    """The table behind a chart of either labelling, with the prices that it leaves out marked."""
    source: Any = (
        Backtest(labelling, Trading()) if isinstance(labelling, WalkForward) else labelling
    )
    table = source.table
    return table.assign(bad_tick=labelling.study.bad_ticks_on(pd.DatetimeIndex(table["date"])))
