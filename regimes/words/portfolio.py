"""Words about a portfolio. They quote the user's symbols, so none may be shown as Markdown."""

from collections.abc import Callable

import pandas as pd

from regimes.data.holdings.holdings import CASH, listed
from regimes.market.portfolio.by_regime import RECENT_YEARS, ByRegime, Shift
from regimes.market.portfolio.comovement import FEWEST_BARS
from regimes.market.portfolio.portfolio import LATEST_BARS, Portfolio
from regimes.market.portfolio.rotation import Rotation
from regimes.market.portfolio.stress import TAIL, Scenario
from regimes.words import backtest, regimes, risk
from regimes.words.figures import ABSENT, change, counted, level, number, percent, with_intervals

WHOLE, RECENT = "Whole period", f"Last {RECENT_YEARS} years"
MEASURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "volatility": ("Volatility", level),
    "return": ("Return a year", lambda value: percent(value, signed=True)),
    "beta": ("Beta", number),
    "risk_share": ("Share of risk", level),
    "correlation_with_rest": ("Correlation with the rest", number),
}
BY_REGIME = (
    "Each figure is of the bars that followed a call, as it was made at the time, with today's "
    "weights. Beta is to the portfolio. Brackets hold 95% intervals."
)
STRESS = (
    "Today's weights are bought at the start and held. Each holding's part is in points of the "
    "portfolio's value, so the parts add up to the total."
)
_STOP = ("stops diversifying", "stop diversifying")
TOO_FEW = "Too few bars"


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


def diversification(result: Portfolio) -> str:
    """One sentence on which holdings stop diversifying in turbulence."""
    names, spacing = result.whole.names, result.walked.study.spacing
    calm, *_, rough = result.whole.states
    if (result.mix.weights != 0).sum() < 2:
        return "A single holding has nothing to diversify it."
    for name, estimate in ((names[-1], rough), (names[0], calm)):
        if not estimate.enough:
            return (
                f"Only {spacing.count(len(estimate.rows))} followed a {name} call, too few to say "
                "which holdings stop diversifying in turbulence."
            )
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
    best = table[table["regime"] == names[-1]].nsmallest(1, ["correlation_with_rest", "risk_share"])
    example = [
        f": the most independent, {row.symbol}, then has a correlation of "
        f"{row.correlation_with_rest:+z.2f} with the rest"
        for row in best.dropna(subset="correlation_with_rest").itertuples()
    ]
    return f"No holding clearly stops diversifying in turbulence{''.join(example)}."


def _subject(found: list[Shift], one: str, many: str) -> str:
    return f"{listed([shift.symbol for shift in found], 3)} {one if len(found) == 1 else many}"


def _span(found: list[Shift], before: str, after: str) -> str:
    first, whose = found[0], "its" if len(found) == 1 else f"{found[0].symbol}'s"
    return (
        f" ({whose} correlation with the rest was {first.before:+z.2f} {before}, and "
        f"{first.after:+z.2f} {after})"
    )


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


def stress_sentence(result: Portfolio) -> str:
    """Turbulence against the latest forecast."""
    name, rough = result.whole.names[-1], result.whole.states[-1]
    if not rough.enough:
        bars = result.walked.study.spacing.count(len(rough.rows))
        return f"Only {bars} followed a {name} call, too few for a scenario."
    return (
        f"After {name} calls, today's weights had a volatility of "
        f"{level(float(rough.values.portfolio_volatility))}, against a forecast of "
        f"{level(result.ahead.volatility)} now."
    )


def scenario_name(result: Portfolio, one: Scenario) -> str:
    """An episode by its dates."""
    spacing = result.walked.study.spacing
    if one.start is None:
        span = f"{spacing.unit}s" if one.bars == 1 else f"spans of {spacing.count(one.bars)}"
        return f"{result.whole.names[-1]}: its worst {percent(TAIL)} of {span}"
    start, end = spacing.iso(pd.DatetimeIndex([one.start, one.end]))
    return f"{start} to {end}".replace("T", " ")


def stress_rows(result: Portfolio) -> pd.DataFrame:
    """A row for each scenario, with the holdings that did most harm and most good."""
    rows, symbols, worth = [], result.mix.weights.index, result.mix.worth
    for one in result.scenarios:
        parts = pd.Series(one.parts, symbols).sort_values()
        hurt, helped = parts[parts < 0][:3], parts[parts > 0][::-1][:2]
        row = {"Scenario": scenario_name(result, one), "Total": change(parts.sum())}
        row |= {"Amount": number(parts.sum() * worth, 0)} if worth else {}
        rows.append(row | {"Lost most": _parts(hurt), "Gained most": _parts(helped)})
    return pd.DataFrame(rows)


def _parts(parts: pd.Series) -> str:
    return ", ".join(f"{symbol} {change(part)}" for symbol, part in parts.items()) or ABSENT


def part_rows(result: Portfolio) -> pd.DataFrame:
    """A row for each holding, and a column for each scenario."""
    parts = {scenario_name(result, one): one.parts for one in result.scenarios}
    table = pd.DataFrame(parts, result.mix.weights.index)
    return table.map(lambda part: percent(part, 2, signed=True)).reset_index(names="Holding")


def cash_left(mixes: pd.DataFrame) -> str:
    """What each regime's weights leave, or borrow."""
    return f"Cash: {', '.join(f'{level(1 - mix.sum())} in {name}' for name, mix in mixes.items())}."


def rotation_terms(rotation: Rotation) -> str:
    """The rule and every assumption."""
    if rotation.chosen:
        held = "It holds the weights chosen for each call."
    else:
        refuge = list(rotation.refuge.index[rotation.refuge > 0])
        rest = (
            f"{listed(refuge)}, which before the first call was calm and hedged the others"
            if refuge
            else "cash, since before the first call no holding was calm and hedged the others"
        )
        rule = backtest.rule(rotation.trading, rotation.walked.states.names)
        held = f"{rule.replace('It holds', 'Of the mix, it holds')} The rest goes to {rest}."
    return f"{backtest.terms(rotation, held)} Rebalancing drift costs as much as any trade."
