"""Words about how the risk forecasts fared. Every verdict comes from the result."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from regimes.market.risk.forecast import FORECAST_BARS
from regimes.market.validation.coverage import BASEL_BARS
from regimes.market.validation.risk_record import LimitRecord, RiskRecord
from regimes.words.figures import ABSENT, level, number, percent

TESTS = (
    "Storms are the tenth of bars with the highest recent volatility. A test fails at p below "
    "0.05, which even a right limit does now and then."
)
_SIGNIFICANT = 0.05
_FEWEST_EXPECTED_BREACHES = 5
_FEWEST_FOR_SHORTFALL = 10
_NEGLIGIBLE = 0.01
_FORECASTS = {
    "forecast": "The forecast",
    "with_regimes": "The same, learning from the regimes too",
    "exponential": "Recent volatility alone (decay 0.94)",
}


def passed(record: LimitRecord) -> bool | None:
    """Whether the 99% limit passes every test; None if there are too few bars to tell."""
    row = _strictest(record)
    if row.bars * row.chance >= _FEWEST_EXPECTED_BREACHES:
        return not any(_faults(row))
    return False if row.coverage_p < _SIGNIFICANT and row.rate > row.chance else None


def verdict(record: LimitRecord) -> str:
    """On the one-bar 99% value at risk."""
    row, spacing = _strictest(record), record.series.study.spacing
    if not row.bars:
        return "No bar has followed a forecast yet, so the value at risk has no record."
    opening = (
        f"The 99% value at risk was breached on {row.breaches:,} of {spacing.count(row.bars)} "
        f"({percent(row.rate, 2)}, against 1%)"
    )
    if (outcome := passed(record)) is None:
        return f"{opening}. That is too few {spacing.unit}s to judge it."
    if outcome:
        return f"{opening}, and passes the tests of coverage and clustering."
    return f"{opening}, and fails: {'; '.join(_faults(row))}."


def _strictest(record: LimitRecord) -> Any:
    return list(record.breaches.itertuples())[-1]


def _faults(row: Any) -> Iterator[str]:
    if row.coverage_p < _SIGNIFICANT:
        yield f"it is too {'low' if row.rate > row.chance else 'cautious'}"
    elif row.storm_coverage_p < _SIGNIFICANT:
        yield f"it is too {'low' if row.storm_rate > row.chance else 'cautious'} in storms"
    if row.independence_p < _SIGNIFICANT:
        yield "breaches come in clusters"
    elif row.dynamic_quantile_p < _SIGNIFICANT <= row.coverage_p:
        yield "recent breaches or the limit's own level foretell the next breach"


def traffic_light_sentence(record: LimitRecord) -> str:
    """The Basel zone, or why there is none."""
    span = record.series.study.spacing.count(BASEL_BARS)
    if (light := record.traffic_light) is None:
        return f"The Basel traffic light needs {span}, and this record has {len(record.losses):,}."
    count = f"{light.breaches} breach" + ("es" if light.breaches != 1 else "")
    return (
        f"Basel traffic light: {light.zone}, with {count} in the last {span} "
        "(yellow from 5, red from 10)."
    )


def shortfall_sentence(record: LimitRecord) -> str:
    """Whether breaches of the 99% limit cost what its expected shortfall said."""
    row = _strictest(record)
    if row.breaches < _FEWEST_FOR_SHORTFALL:
        return "There are too few breaches to judge the expected shortfall."
    ratio, noise = row.loss_over_shortfall, 2 * row.loss_over_shortfall_error
    reading = "more than stated" if ratio > 1 else "less than stated"
    return (
        f"Breaches cost {ratio:.2f} ± {noise:.2f} times the expected shortfall: "
        f"{'as stated, within noise' if abs(ratio - 1) <= noise else reading}."
    )


def month_sentence(record: LimitRecord) -> str:
    """How often the 20-bar limit was breached."""
    span = record.series.study.spacing.count(FORECAST_BARS)
    if math.isnan(rate := record.breach_rate_20):
        return f"No forecast for {span} has run its course yet."
    return f"The 95% value at risk for {span} was breached {level(rate)} of the time, against 5%."


def breach_rows(record: LimitRecord) -> pd.DataFrame:
    """Counts and tests, with a column for each one-bar limit."""
    columns = {
        percent(1 - row.chance): {
            "Should be breached": level(row.chance),
            "Was breached": f"{level(row.rate)} ({row.breaches:,} of {row.bars:,})",
            "In storms": f"{level(row.storm_rate)} ({row.storm_breaches:,} of {row.storm_bars:,})",
            "Coverage (Kupiec)": _test(row.coverage_p, row),
            "Coverage in storms": _test(row.storm_coverage_p, row),
            "Clustering (Christoffersen)": _test(row.independence_p, row),
            "Both (dynamic quantile)": _test(row.dynamic_quantile_p, row),
            "Loss over stated shortfall": number(row.loss_over_shortfall),
        }
        for row in record.breaches.itertuples()
    }
    return pd.DataFrame(columns).reset_index(names="Value at risk")


def _test(p: float, row: Any) -> str:
    if math.isnan(p):
        return ABSENT
    shown = "p < 0.001" if p < 0.001 else f"p = {p:.{3 if p < 0.1 else 2}f}"
    if row.bars * row.chance < _FEWEST_EXPECTED_BREACHES:
        return shown
    return f"{'Fails' if p < _SIGNIFICANT else 'Passes'}, {shown}"


def loss_rows(record: RiskRecord) -> pd.DataFrame:
    """Each volatility forecast's mean loss."""
    title = f"Volatility over {record.series.study.spacing.count(FORECAST_BARS)}"
    return pd.DataFrame(
        {title: _FORECASTS[name], "Error (QLIKE)": number(loss, 3)}
        for name, loss in record.volatility_losses.items()
    )


def volatility_sentence(record: RiskRecord) -> str:
    """The forecast against the usual rule, and what the regimes would add to it."""
    ours, with_regimes, usual = record.volatility_losses.values()
    if not ours > 0:
        return "There are too few bars to score the volatility forecast."
    lead, gain = 1 - ours / usual, 1 - with_regimes / ours
    effect = (
        f"change it by under {percent(_NEGLIGIBLE)}"
        if abs(gain) < _NEGLIGIBLE
        else f"{'lower' if gain > 0 else 'raise'} it by {percent(abs(gain))}"
    )
    return (
        f"The forecast's error is {percent(abs(lead))} {'below' if lead > 0 else 'above'} that of "
        f"recent volatility alone. It does not use the regimes: here they would {effect}."
    )
