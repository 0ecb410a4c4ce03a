"""Words about the risk that follows the last bar."""

import pandas as pd

from regimes.market.risk.ahead import RISK_HORIZONS, RiskAhead
from regimes.market.risk.forecast import FORECAST_BARS
from regimes.words.figures import level, number, percent

HOLDING = 100_000
DEFINITIONS = (
    "Value at risk is the loss not exceeded with that probability. Shortfall is the mean loss when "
    "it is. Volatility is annualised."
)
_SHORT_HISTORY = 500
_MOSTLY = 0.5


def loss(value: float) -> str:
    """A fraction of the price, to two significant digits at least: a minute's risk is small."""
    return percent(value, 2 if abs(value) >= 0.001 else 4)


def risk_rows(ahead: RiskAhead) -> pd.DataFrame:
    """Volatility, value at risk and expected shortfall, with a column for each horizon."""
    columns = {}
    for bars, rows in ahead.table.groupby("bars"):
        cells = {"Volatility": level(rows["volatility"].iloc[0])}
        for row in rows.itertuples():
            cells[f"Value at risk, {percent(row.level)}"] = loss(row.value_at_risk)
            cells[f"Shortfall, {percent(row.level)}"] = loss(row.expected_shortfall)
        columns[ahead.series.study.spacing.count(bars)] = cells
    return pd.DataFrame(columns).reset_index(names="Over the next")


def holding_sentence(ahead: RiskAhead, holding: float = HOLDING) -> str:
    """What a holding of that size could lose."""
    spacing, table = ahead.series.study.spacing, ahead.table.set_index(["bars", "level"])
    soon, later = table.loc[RISK_HORIZONS[0], 0.99], table.loc[FORECAST_BARS, 0.95]

    def money(share: float) -> str:
        amount = float(f"{share * holding:.3g}")  # more digits would claim too much
        return number(amount, 0 if amount >= 100 else 2)

    return (
        f"A holding of {holding:,.0f} has a 1 in 100 chance of losing more than "
        f"{money(soon.value_at_risk)} over the next {spacing.unit}; such a loss would average "
        f"{money(soon.expected_shortfall)}. It has a 1 in 20 chance of being down more than "
        f"{money(later.value_at_risk)} after {spacing.count(FORECAST_BARS)}."
    )


def basis(ahead: RiskAhead) -> str:
    """What the forecast rests on, and what weakens it."""
    study, share = ahead.series.study, ahead.share_with_ranges
    if share is None:
        parts = ["Forecast from closes alone: the source has no high and low."]
    elif share < _MOSTLY:
        parts = [
            "Forecast from closes: most recent highs and lows are missing, stale or impossible."
        ]
    else:
        parts = ["Forecast from closes, highs and lows."]
    if (bars := len(study.bars.dates)) < _SHORT_HISTORY:
        parts.append(
            f"With only {study.spacing.count(bars)}, it leans on how other markets behave."
        )
    if ahead.open_jump:
        parts.append(
            f"It takes the jump on {ahead.open_jump} as real; a split would mean less risk."
        )
    return " ".join(parts)
