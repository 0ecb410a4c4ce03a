"""Words about this week against last. `week` is from `week_on_week`."""

import pandas as pd

from regimes.market.fit.labelling import Labelling
from regimes.words.figures import chance, change, level, price
from regimes.words.risk import loss


def week_sentence(week: pd.DataFrame, shown: Labelling, at_the_time: Labelling) -> str:
    """Whether the regime changed, and whether a refit has since changed last week's call."""
    then, now = week.itertuples()
    moved = f"The price moved {change(now.price / then.price - 1)}."
    if shown.current.noise:
        return moved
    if then.regime != now.regime:
        news = f"Changed from {then.regime} to {now.regime} this week."
    elif shown.current.age <= shown.bars_in_last_week:
        news = f"{now.regime}, as a week ago, but {shown.current.previous} in between."
    else:
        news = f"No change of regime this week: still {now.regime}."
    (row,) = at_the_time.dates.get_indexer([pd.Timestamp(then.date)])
    called = at_the_time.states.names[at_the_time.calls[row]] if row >= 0 else then.regime
    refit = f" Before a refit, last week's call was {called}." if called != then.regime else ""
    return f"{news}{refit} {moved}"


def week_rows(week: pd.DataFrame, shown: Labelling) -> pd.DataFrame:
    """A row for each of the two dates."""
    rows = pd.DataFrame(
        {
            "": ["A week ago", "Latest"],
            "Date": week["date"].str.replace("T", " "),
            "Regime": week["regime"],
            shown.study.settings.family.confidence.title(): week["probability"].map(chance),
            "Price": week["price"].map(price),
            "Volatility, 20 bars": week["volatility"].map(level),
            "Value at risk, 99%": week["var_99"].map(loss),
            "Shortfall, 99%": week["es_99"].map(loss),
        }
    )
    return rows.drop(columns=rows.columns[2:4]) if shown.current.noise else rows
