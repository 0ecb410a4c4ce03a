"""Words about risk forecasts and their record."""

import pandas as pd

from regimes.market.fit.labelling import Labelling
from regimes.market.risk.ahead import RiskAhead
from regimes.market.risk.forecast import FORECAST_BARS
from regimes.market.validation.risk_record import RiskRecord
from regimes.words.figures import level, number, percent

_FORECASTS = {
    "with_regimes": "Recent volatility blended with the regimes",
    "without_regimes": "The same blend without the regimes",
    "exponential": "Recent volatility alone (decay 0.94)",
}


def risk_rows(view: RiskAhead, labelling: Labelling) -> pd.DataFrame:
    """Expected volatility, value at risk and expected shortfall."""
    spacing = labelling.study.spacing
    rows = {
        f"Volatility a year, over the next {spacing.count(FORECAST_BARS)}": level(view.volatility),
        "The same forecast without the regimes": level(view.volatility_without_regimes),
    }
    for tail in view.tails:
        label = f"One-{spacing.unit} value at risk / expected shortfall, {percent(1 - tail.chance)}"
        rows[label] = f"{percent(tail.value_at_risk, 2)} / {percent(tail.expected_shortfall, 2)}"
    return pd.DataFrame({"Risk": list(rows), "Forecast": list(rows.values())})


def breach_rows(record: RiskRecord) -> pd.DataFrame:
    """How often the next return was worse than the value at risk."""
    return pd.DataFrame(
        {
            "Value at risk": percent(1 - row.chance),
            "Should be breached": level(row.chance),
            "Was breached": f"{level(row.rate)} ({row.breaches:,} of {row.bars:,})",
        }
        for row in record.breaches.itertuples()
    )


def loss_rows(record: RiskRecord) -> pd.DataFrame:
    """Each volatility forecast's mean loss."""
    return pd.DataFrame(
        {"Forecast": _FORECASTS[name], "Error (QLIKE)": number(loss, 3)}
        for name, loss in record.volatility_losses.items()
    )
