"""Words about a backtest."""

import numpy as np
import pandas as pd

from regimes.market.fit.walk_forward import LEAST_GROWTH, WalkForward
from regimes.market.trading.backtest import Backtest, SharpeGap
from regimes.market.trading.strategies import SMALLEST_TRADE, Trading
from regimes.words.figures import ABSENT, change, level, number, percent


def terms(result: Backtest, held: str = "") -> str:
    """Every assumption in force. `held` words a rule other than the usual."""
    spacing, trading, ledger = result.walked.study.spacing, result.trading, result.ledger
    first, last = spacing.iso(result.dates[[0, -1]])
    held = held or rule(trading, result.walked.states.names)
    return (
        f"Scored from {first} to {last}, with a year of "
        f"{spacing.count(ledger.bars_per_year)}. {held} "
        f"Trades come {spacing.count(trading.delay)} after each signal, at {trading.cost_bp:g} "
        f"bp a side. Cash earns {_exact(trading.cash_yield)}. {refitting(result.walked)}"
    )


def rule(trading: Trading, names: tuple[str, ...]) -> str:
    """How calls become positions."""
    weights = zip(trading.weights_for(len(names)), names, strict=True)
    sentence = "It holds " + ", ".join(f"{_exact(weight)} in {name}" for weight, name in weights)
    if trading.weights is None:
        sentence += (
            f", blended by their probabilities, and trades only {_exact(SMALLEST_TRADE)} or more"
        )
    if trading.confirm:
        sentence += f", acting only on calls of {_exact(trading.confirm)} or more"
    return f"{sentence}."


def refitting(walked: WalkForward) -> str:
    """What each model was fitted to."""
    schedule, steps = walked.schedule, np.diff(walked.edges)
    months, study = schedule.refit_months, walked.source.study
    window = study.spacing.count(study.features.first + walked.source.first)
    rows = f"the last {window}" if schedule.rolling else f"all earlier bars, at first {window}"
    interval = "month" if months == 1 else f"{months:g} months"
    if steps.max() > steps[0]:
        interval += f" (later, once the bars have grown by {_exact(LEAST_GROWTH)})"
    return f"The model is refitted every {interval}, on {rows}."


def _exact(fraction: float) -> str:
    return f"{100 * fraction:.10g}%"


def strategy_rows(result: Backtest) -> pd.DataFrame:
    """Each strategy's figures. Growth over less than a year is not annualised."""
    brief = result.ledger.years < 1
    totals = result.equity.iloc[-1] - 1
    return pd.DataFrame(
        {
            "Strategy": result.labels[name],
            "Total return" if brief else "CAGR": change(totals[name] if brief else figures.cagr),
            "Volatility": level(figures.volatility),
            "Sharpe": number(figures.sharpe),
            "Max drawdown": level(figures.max_drawdown),
            "Mean weight": percent(figures.mean_weight),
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
