"""Portfolios: the record of their value at risk, weights by regime, and time and memory."""

import sys
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

import regimes
from inputs import shared, simulate
from measure import header, main, row, timed, timed_process
from regimes.api.portfolios import PortfolioResult

SHARE_FUNDS = ("SPY", "QQQ", "IWM", "EFA", "EEM", "IYR", "XLE")
MIXES = (
    "SPY=60,IEF=40",
    "SPY=60,TLT=40",
    "SPY=20,AGG=80",
    "SPY=25,TLT=25,GLD=25,SHY=25",
    "SPY=30,TLT=40,IEF=15,GLD=7.5,DBC=7.5",
    "SPY=50,EFA=30,EEM=20",
    "QQQ=40,IWM=30,XLE=30",
    "SPY=20,EFA=20,IYR=20,DBC=20,IEF=20",
    "HYG=50,AGG=30,IYR=20",
    "QQQ=100,IWM=-50,cash=50",
)


def of_funds(mix: str) -> PortfolioResult:
    names = [pair.partition("=")[0] for pair in mix.split(",")]
    return regimes.portfolio([shared(f"markets/{n}.csv.gz") for n in names if n != "cash"], mix)


def coverage() -> None:
    print("\n| Mix, in % | Days | Over 95% VaR | Over 99% VaR | Loss over shortfall |")
    print("|---" * 5 + "|")
    for mix in MIXES:
        loose, strict = of_funds(mix).backtest.risk_record.breaches.itertuples()
        print(
            f"| {mix.replace('=', ' ').replace(',', ', ')} | {strict.bars:,} | {loose.rate:.1%} "
            f"| {strict.rate:.2%} | {strict.loss_over_shortfall:.2f} |"
        )


def rotation() -> None:
    print(
        "\n| With IEF | Fixed 60/40 | By regime | The same mean weights | Sharpe gain (95%) "
        "| Drawdown ratio |\n" + "|---" * 6 + "|"
    )
    figures = []
    for fund in SHARE_FUNDS:
        result = of_funds(f"{fund}=60,IEF=40").rotation
        found = [result.strategies[name] for name in ("fixed_mix", "regimes", "constant_weight")]
        gap, ratio = result.sharpe_gaps["fixed_mix"], found[1].max_drawdown / found[0].max_drawdown
        cells = [(one.sharpe, 100 * one.cagr, 100 * one.max_drawdown) for one in found]
        figures.append([*np.ravel(cells), gap.difference, ratio])
        _print(
            f"{fund}, from {result.dates[0].year}",
            figures[-1],
            f" ({gap.low:+.2f} to {gap.high:+.2f})",
        )
    _print("**Mean**", np.mean(figures, axis=0).tolist())


def _print(label: str, figures: list[float], interval: str = "") -> None:
    cells = ["{:.2f} / {:.1f} / {:.0f}".format(*figures[k : k + 3]) for k in (0, 3, 6)]
    print(f"| {label} | {' | '.join(cells)} | {figures[9]:+.2f}{interval} | {figures[10]:.2f} |")


def simulated(count: int) -> dict[str, regimes.Prices]:
    """Twenty years of holdings that share one market with regimes."""
    market = np.log(simulate(5040, (0.006, 0.01, 0.022))["price"])
    random = np.random.default_rng(1)
    own = 0.01 * random.standard_normal((len(market), count)).cumsum(axis=0)
    levels = pd.DataFrame(np.exp(np.outer(market, random.uniform(0.3, 1.5, count)) + own))
    frame = levels.set_axis(market.index).add_prefix("S")
    return {symbol: regimes.read_prices(closes.rename("Close")) for symbol, closes in frame.items()}


def speed() -> None:
    """Each side computes all that its `--json` and `--out` hold, from prices that are read."""

    def whole(function: Callable, source: object) -> None:
        result = function(source)
        _ = result.to_dict(), result.table

    def fresh(prices: regimes.Prices) -> regimes.Prices:
        return replace(prices)  # without what earlier runs have cached

    header("Twenty years", "One backtest")
    held = simulated(50)
    one = timed(lambda: whole(regimes.backtest, fresh(held["S0"])), 7)
    many = timed(lambda: whole(regimes.portfolio, {s: fresh(p) for s, p in held.items()}), 7)
    row("50 holdings", many, one)
    row(
        "500 holdings",
        timed_process([sys.executable, __file__, "--large"]),
        one,
        "A new process, with reading",
    )


if __name__ == "__main__":
    if "--large" in sys.argv:
        regimes.portfolio(simulated(500)).to_dict()
    else:
        main(coverage, rotation, speed)
