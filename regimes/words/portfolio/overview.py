"""Words about a portfolio's reading and risk."""

import pandas as pd

from regimes.data.holdings.holdings import CASH
from regimes.market.portfolio.portfolio import LATEST_BARS, Portfolio
from regimes.words import regimes, risk
from regimes.words.figures import counted, level, number, percent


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
    """The regime on one line."""
    walked = result.walked
    return (
        f"{regimes.reading_title(walked)}: {regimes.headline(walked.current)}, "
        f"{regimes.confidence(walked)}."
    )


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
