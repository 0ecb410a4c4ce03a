"""Words about a scanned list."""

import pandas as pd

from regimes.market.risk.chances import CHANGE_BARS
from regimes.market.watchlist import Watchlist
from regimes.words.data import notice_label
from regimes.words.figures import chance, level
from regimes.words.risk import loss

MOST_STRIPS = 100
VALUE_AT_RISK = "VaR 99%"
CHANGE_CHANCE = f"Change in {CHANGE_BARS} bars"


def headline(watchlist: Watchlist) -> str:
    """How many symbols changed regime, and how many are turbulent."""
    results, lookback = watchlist.results, watchlist.lookback
    changed = sum(one.changed(lookback) for one in results)
    worst = sum(one.current.state == watchlist.settings.states - 1 for one in results)
    bars = "bar" if lookback == 1 else f"{lookback} bars"
    return (
        f"{changed:,} of {len(results):,} symbols changed regime in the last {bars}. "
        f"{worst:,} {'is' if worst == 1 else 'are'} turbulent."
    )


def timeline_caption(watchlist: Watchlist) -> str:
    """What the timeline's colours knew, and which symbols it shows."""
    caption = (
        "Each date shows the filtered reading: it uses no later bar, though each symbol's model is "
        "fitted to its whole history."
    )
    if len(watchlist.results) > MOST_STRIPS:
        caption += f" The first {MOST_STRIPS} symbols have a strip."
    return caption


def symbol_rows(watchlist: Watchlist) -> pd.DataFrame:
    """Named columns that stay numbers, so that they sort."""
    table = watchlist.table
    return pd.DataFrame(
        {
            "Symbol": table["symbol"],
            "Changed": table["changed"].map({True: "yes", False: ""}),
            "Regime": [
                one.current.name + (", if the jump is real" if one.current.open_jump else "")
                for one in watchlist.ranked
            ],
            "Probability": table["probability"],
            "Age": table["age"],
            "Previous": table["previous_regime"].fillna(""),
            CHANGE_CHANCE: table["change_chance"],
            "Volatility": table["volatility_forecast"],
            VALUE_AT_RISK: table["var_99"],
            "Last bar": table["date"].str.replace("T", " "),
            "Notices": [", ".join(map(notice_label, kinds.split())) for kinds in table["notices"]],
        }
    )


def printed_symbol_rows(watchlist: Watchlist) -> pd.DataFrame:
    """`symbol_rows` as text."""
    rows = symbol_rows(watchlist)
    spellings = {
        "Probability": chance,
        CHANGE_CHANCE: chance,
        "Volatility": level,
        VALUE_AT_RISK: loss,
    }
    return rows.assign(**{name: rows[name].map(spell) for name, spell in spellings.items()})
