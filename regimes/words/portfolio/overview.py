"""Words about a portfolio's reading and risk."""

import numpy as np
import pandas as pd

from regimes.data.holdings.holdings import CASH, listed
from regimes.market.portfolio.portfolio import LATEST_BARS, Portfolio
from regimes.words import regimes, risk
from regimes.words.figures import change, counted, level, number, percent


def introduction(result: Portfolio) -> str:
    """Holdings, dates and terms, on one line."""
    mix, spacing, months = result.mix, result.walked.study.spacing, result.rebalance_months
    first, last = spacing.iso(result.panel.levels.index[[0, -1]])
    often = spacing.unit if not months else "month" if months == 1 else f"{months} months"
    market = result.book.market
    parts = [
        counted(len(mix.weights), "holding")
        + (f" and {percent(mix.cash, 1)} cash" if mix.cash else ""),
        f"worth {number(mix.worth, 0)} {mix.currency or ''}".strip() if mix.worth else "",
        f"{spacing.count(len(result.panel.levels))}, {first} to {last}".replace("T", " "),
        f"rebalanced every {often}, at {result.trading.cost_bp:g} bp",
        f"the regimes of {market.origin.title}" if market else "its own regimes",
    ]
    return " · ".join(filter(None, parts))


def reading(result: Portfolio) -> str:
    """The regime, and what it takes on trust, on one line."""
    walked = result.walked
    return (
        f"{regimes.reading_title(walked)}: {regimes.headline(walked.current)}, "
        f"{confidence(result)}. {caveat(result)}"
    ).strip()


def confidence(result: Portfolio) -> str:
    """The reading's probability, and its conditions."""
    stated = regimes.confidence(result.walked)
    if result.current.open_jump and not result.walked.current.open_jump:
        stated += ", if the jump is real"
    if result.overhang and result.overhang.until > result.walked.dates[-1]:
        stated += ", before a large move"
    return stated


def caveat(result: Portfolio) -> str:
    """Large moves after the last shared date, and open jumps; empty if there is neither."""
    sentences = [_overhang(result)]
    if result.open_jumps:
        sentences.append(f"This takes {open_jumps(result)} as real; a split would mean less risk.")
    return " ".join(filter(None, sentences))


def open_jumps(result: Portfolio) -> str:
    """Such as "the jump of SPY on 2020-03-12", the latest first."""
    dates, symbols = zip(*result.open_jumps[::-1], strict=True)
    days = result.walked.study.spacing.iso(pd.DatetimeIndex(dates))
    jumps = [f"{s} on {day.replace('T', ' ')}" for s, day in zip(symbols, days, strict=True)]
    return f"the jump{'s' if len(jumps) > 1 else ''} of {listed(jumps, 3)}"


def _overhang(result: Portfolio) -> str:
    if (late := result.overhang) is None:
        return ""
    dates = result.walked.study.spacing.iso(pd.DatetimeIndex([late.since, late.until]))
    since, until = (date.replace("T", " ") for date in dates)
    moves = listed([f"{symbol} moved {change(move)}" for symbol, move in late.moves.items()], 3)
    effect = (
        "That is not in this reading or its risk: bring all prices up to date."
        if late.until > result.walked.dates[-1]
        else "That counts in the value as one bar, with other holdings at their last prices."
    )
    return f"Not every holding has prices after {since}, and by {until} {moves}. {effect}"


def duration(result: Portfolio) -> str:
    """How long the regime has lasted, and the recent move."""
    direction = regimes.direction(result.walked).replace("The price", "The portfolio")
    return f"{regimes.duration(result.walked)} {direction}"


def loss_sentence(result: Portfolio) -> str:
    """In the portfolio's own money, if that is known."""
    sentence = risk.holding_sentence(result.ahead, result.mix.worth or risk.HOLDING)
    return sentence.replace("A holding", "A portfolio")


def source_sentence(result: Portfolio) -> str:
    """The holding that most of the risk comes from."""
    table = result.holdings.dropna(subset="risk_share")
    span = result.walked.study.spacing.count(min(LATEST_BARS, len(result.comovement.returns)))
    if table.empty:
        return f"The portfolio has not moved in the last {span}."
    top = table.loc[table["risk_share"].idxmax()]
    return (
        f"Over the last {span}, {top.name} gave {percent(top['risk_share'])} of the risk, with "
        f"{percent(top['weight'])} of the value."
    )


def holdings_basis(result: Portfolio) -> str:
    """The period of `holding_rows`, which is not that of the forecast."""
    rows = np.arange(len(result.comovement.returns))[-LATEST_BARS:]
    measured = float(result.comovement.figures(rows).portfolio_volatility)
    return (
        f"The holdings' figures are of the last {result.walked.study.spacing.count(len(rows))}, "
        f"over which today's weights had a volatility of {level(measured)}. The forecast is of "
        "the bars to come, and leans on the latest ones."
    )


def holding_rows(result: Portfolio) -> pd.DataFrame:
    """The largest source of risk first, and cash last."""
    table, mix = result.holdings.sort_values("risk_share", ascending=False), result.mix
    if mix.cash:
        table.loc[CASH, ["weight", "amount"]] = mix.cash, mix.cash * (mix.worth or 0)
    rows = pd.DataFrame(
        {
            "Holding": table.index,
            "Weight": table["weight"].map(level),
            "Amount": [number(amount, 0) for amount in table["amount"]],
            "Volatility": table["volatility"].map(level),
            "Beta": table["beta"].map(number),
            "Share of risk": table["risk_share"].map(level),
            "Part of 99% VaR": [percent(part, 2) for part in table["var_99_part"]],
        }
    )
    return (rows if mix.worth else rows.drop(columns="Amount")).reset_index(drop=True)
