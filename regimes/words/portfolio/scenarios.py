"""Words about stress, and about weights by regime."""

import pandas as pd

from regimes.data.holdings.holdings import listed
from regimes.market.portfolio.portfolio import Portfolio
from regimes.market.portfolio.rotation import Rotation
from regimes.market.portfolio.stress import TAIL, Scenario
from regimes.words import backtest
from regimes.words.figures import ABSENT, change, level, number, percent
from regimes.words.portfolio.by_regime import too_few
from regimes.words.portfolio.overview import open_jumps

STRESS = (
    "Today's weights are bought at the start and held. Each holding's part is in points of the "
    "portfolio's value, so the parts add up to the total."
)


def stress_sentence(result: Portfolio) -> str:
    """Turbulence against the latest forecast, and what no scenario holds."""
    if not result.open_jumps:
        return _turbulence(result)
    return (
        f"{_turbulence(result)} The scenarios and the figures by regime leave out "
        f"{open_jumps(result)} until you say whether it was a split. If it was real, they "
        "understate the risk."
    )


def _turbulence(result: Portfolio) -> str:
    name, rough = result.whole.names[-1], result.whole.states[-1]
    if not rough.enough:
        return f"{too_few(result, name, len(rough.rows))} for a scenario of turbulence."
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
