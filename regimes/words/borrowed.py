"""Words about a series in another market's regimes."""

import math

import pandas as pd

from regimes.data.files.documents import UNNAMED
from regimes.market.features.outside import plain_name
from regimes.market.fit.borrowing import Borrowed
from regimes.market.validation.by_call import TAIL, waits
from regimes.words.figures import change, level, number, with_intervals
from regimes.words.regimes import direction


def market_name(borrowed: Borrowed) -> str:
    """Safe to show as Markdown."""
    title = borrowed.market.study.prices.origin.title
    return "the other market" if title == UNNAMED else plain_name(title.partition(" (")[0])


def whose_calls(borrowed: Borrowed) -> str:
    """Where the regimes come from, and which of the market's closes each bar may know."""
    name = market_name(borrowed)
    opening = f"The regimes are those of {name}, as called at the time."
    if borrowed.lag:
        late = borrowed.market.study.spacing.count(borrowed.lag)
        return f"{opening} Each bar has the call made {late} earlier, as you chose."
    if waits(borrowed):
        return (
            f"{opening} Its moves show here a bar later, as when it closes later in the day, so "
            "each bar has its call from before that date."
        )
    return f"{opening} Each bar has its latest call up to that date."


def explanation(borrowed: Borrowed, table: pd.DataFrame) -> str:
    """What is said beneath the reading's name. `table` is from `by_call`."""
    now, spacing = borrowed.current, borrowed.study.spacing
    (since,) = spacing.iso(borrowed.dates[[-now.age]])
    row, name = table.iloc[now.state], market_name(borrowed)
    sentences = [f"The call on {name} has been {now.name} since {since.replace('T', ' ')}."]
    if math.isfinite(row["beta"]):
        sentences.append(
            f"After such calls, this series had a beta of {number(row['beta'])} to it, and its "
            f"worst {spacing.unit} was {change(-row['worst_loss'])}."
        )
    return " ".join([*sentences, direction(borrowed)])


def by_call_rows(borrowed: Borrowed, table: pd.DataFrame) -> pd.DataFrame:
    """The result of `by_call`."""
    unit = borrowed.study.spacing.unit
    return pd.DataFrame(
        {
            "Regime called": table["regime"],
            f"{unit.title()}s": [number(bars, 0) for bars in table["bars"]],
            "Return a year": with_intervals(table, "return", change),
            "Volatility": with_intervals(table, "volatility", level),
            f"Worst {unit}": (-table["worst_loss"]).map(change),
            f"Loss on the worst {TAIL:.0%}": with_intervals(table, "tail_loss", level),
            "Beta": with_intervals(table, "beta", number),
        }
    )


def by_call_caption(borrowed: Borrowed) -> str:
    """How to read that table."""
    return (
        f"Each figure is of the {borrowed.study.spacing.unit} after a call, with no hindsight. "
        f"Beta is to {market_name(borrowed)}. In brackets, 95% intervals: where two overlap "
        "widely, the regimes may not differ."
    )
