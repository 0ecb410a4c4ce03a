"""Words about what the holdings did in each regime."""

from collections.abc import Callable

import pandas as pd

from regimes.data.holdings.holdings import listed
from regimes.market.portfolio.by_regime import RECENT_YEARS, ByRegime, Shift
from regimes.market.portfolio.comovement import FEWEST_BARS
from regimes.market.portfolio.portfolio import Portfolio
from regimes.words.figures import counted, level, number, percent, with_intervals

WHOLE, RECENT = "Whole period", f"Last {RECENT_YEARS} years"
MEASURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "volatility": ("Volatility", level),
    "return": ("Return a year", percent),
    "beta": ("Beta", number),
    "risk_share": ("Share of risk", level),
    "correlation_with_rest": ("Correlation with the rest", number),
}
BY_REGIME = (
    "Each figure is of the bars that followed a call, as it was made at the time, with today's "
    "weights. Beta is to the portfolio. Brackets hold 95% intervals."
)
_STOP = ("stops diversifying", "stop diversifying")
TOO_FEW = "Too few bars"


def diversification(result: Portfolio) -> str:
    """One sentence on which holdings stop diversifying in turbulence."""
    names = result.whole.names
    calm, *_, rough = result.whole.states
    if (result.mix.weights != 0).sum() < 2:
        return "A single holding has nothing to diversify it."
    for name, estimate in ((names[-1], rough), (names[0], calm)):
        if not estimate.enough:
            few = too_few(result, name, len(estimate.rows))
            return f"{few} to say which holdings stop diversifying in turbulence."
    lately, clauses = f"the last {RECENT_YEARS} years", []
    if lost := result.lost_in_turbulence:
        hedges = lost[0].after < 0
        verbs = ("hedges less", "hedge less") if hedges else _STOP
        span = _span(lost, f"in {names[0]}", f"in {names[-1]}")
        clauses.append(f"{_subject(lost, *verbs)} in turbulence{span}")
    if faded := result.lost_lately:
        have = _subject(faded, "has", "have")
        span = _span(faded, "earlier", "since")
        clauses.append(f"{have} diversified less in the turbulence of {lately}{span}")
    if clauses:
        return f"{'; '.join(clauses)}."
    table = result.whole.table.round({"correlation_with_rest": 6})  # two holdings tie
    table = table[table["risk_share"] != 0]
    best = table[table["regime"] == names[-1]].nsmallest(1, ["correlation_with_rest", "risk_share"])
    example = [
        f": the most independent, {row.symbol}, then has a correlation of "
        f"{row.correlation_with_rest:+z.2f} with the rest"
        for row in best.dropna(subset="correlation_with_rest").itertuples()
    ]
    return f"No holding clearly stops diversifying in turbulence{''.join(example)}."


def too_few(result: Portfolio, name: str, bars: int) -> str:
    """The start of a sentence on what a regime has too few bars for."""
    spacing = result.walked.study.spacing
    if not bars:
        return f"No {spacing.unit} has yet followed a {name} call, so it is too early"
    return f"Only {spacing.count(bars)} followed a {name} call, too few"


def _subject(found: list[Shift], one: str, many: str) -> str:
    return f"{listed([shift.symbol for shift in found], 3)} {one if len(found) == 1 else many}"


def _span(found: list[Shift], before: str, after: str) -> str:
    first, whose = found[0], "its" if len(found) == 1 else f"{found[0].symbol}'s"
    return (
        f" ({whose} correlation with the rest was {first.before:+z.2f} {before}, and "
        f"{first.after:+z.2f} {after})"
    )


def regime_rows(period: ByRegime, measure: str) -> pd.DataFrame:
    """One measure with its intervals: a row for each holding, and a column for each regime."""
    columns = {"Holding": list(period.symbols)}
    for (_, table), estimate in zip(period.table.groupby("state"), period.states, strict=True):
        cells = with_intervals(table, measure, MEASURES[measure][1])
        title = f"{table['regime'].iloc[0]}, {counted(len(estimate.rows), 'bar')}"
        columns[title] = cells if estimate.enough else [TOO_FEW] * len(cells)
    return pd.DataFrame(columns)


def shortage(period: ByRegime) -> str:
    """Which regimes have too few bars; empty if none."""
    short = [
        f"{name} has {len(estimate.rows):,}"
        for name, estimate in zip(period.names, period.states, strict=True)
        if not estimate.enough
    ]
    return f"A regime needs {FEWEST_BARS} bars to be shown, and {listed(short)}." if short else ""
