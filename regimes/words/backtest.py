"""Words about a backtest."""

import pandas as pd

from regimes.market.trading.backtest import Backtest, SharpeGap
from regimes.market.trading.strategies import STRATEGIES
from regimes.words.figures import ABSENT, change, level, number, percent


def terms(result: Backtest) -> str:
    """The dates and costs that all strategies share."""
    spacing, trading = result.walked.study.spacing, result.trading
    first, last = spacing.iso(result.dates[[0, -1]])
    return (
        f"Scored from {first} to {last}, at {trading.cost_bp:g} bp a side, trading "
        f"{spacing.count(trading.delay)} after each signal. "
        f"Cash earns {level(trading.cash_yield)}. That is {result.ledger.years:.3g} years, of "
        f"{spacing.count(result.ledger.bars_per_year)} each."
    )


def strategy_rows(result: Backtest) -> pd.DataFrame:
    """Each strategy's figures. Growth over less than a year is not annualised."""
    brief = result.ledger.years < 1
    totals = result.equity.iloc[-1] - 1
    return pd.DataFrame(
        {
            "Strategy": STRATEGIES[name],
            "Total return" if brief else "CAGR": change(totals[name] if brief else figures.cagr),
            "Volatility": level(figures.volatility),
            "Sharpe": number(figures.sharpe),
            "Max drawdown": level(figures.max_drawdown),
            "Time invested": percent(figures.time_invested),
            "Switches a year": number(figures.switches_per_year, 1),
            "Regimes' Sharpe lead (95%)": _gap(result.sharpe_gaps.get(name)),
        }
        for name, figures in result.strategies.items()
    )


def _gap(gap: SharpeGap | None) -> str:
    if gap is None:
        return ABSENT
    span = "" if gap.low is None else f" ({gap.low:+z.2f} to {gap.high:+z.2f})"
    return f"{gap.difference:+z.2f}{span}"


def year_rows(result: Backtest) -> pd.DataFrame:
    """Returns by calendar year, the latest first."""
    years = result.by_year[::-1].map(change).rename(columns=STRATEGIES)
    return years.rename(index=str).rename_axis("Year").reset_index()
