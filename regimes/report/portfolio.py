"""What a brief says of a portfolio."""

import hashlib
from dataclasses import fields
from typing import Any

import pandas as pd

from regimes.charts.backtest import equity_chart
from regimes.charts.history import history_chart
from regimes.charts.portfolio import correlation_chart
from regimes.data.holdings.holdings import CASH
from regimes.errors import InputError
from regimes.market.portfolio.mix import REBALANCE_MONTHS
from regimes.market.portfolio.portfolio import Portfolio
from regimes.report.document import bullets, chart, document, element, side_by_side, table
from regimes.report.provenance import pinned, provenance
from regimes.words import risk_record as judged
from regimes.words.backtest import strategy_rows
from regimes.words.command import explain
from regimes.words.portfolio import by_regime, overview, scenarios
from regimes.words.regimes import AS_KNOWN
from regimes.words.risk import risk_rows

_MOST_ROWS = 15


def portfolio_brief(result: Portfolio, source: dict[str, Any]) -> bytes:
    """`source` holds the command-line options that read the prices and name the market."""
    record = result.backtest.risk_record
    risk = f"{overview.loss_sentence(result)} {judged.verdict(record)}"
    digests = "".join(prices.digest for prices in result.book.prices.values())
    digest = hashlib.sha256(digests.encode()).hexdigest()
    grows = source | {"ticker": source.get("ticker") or source.get("fetch")}
    settings = pinned(result.settings, grows, result.panel.last_date.isoformat())
    parts = [
        element("h1", "Portfolio"),
        element("p", overview.introduction(result), "quiet"),
        element("p", overview.reading(result), "lead"),
        element("p", by_regime.diversification(result)),
        chart(history_chart(result.walked, height=230)),
        element("p", f"{overview.duration(result)} {AS_KNOWN}", "quiet"),
        element("h2", "Risk, and where it comes from"),
        side_by_side(table(risk_rows(result.ahead)), element("p", risk)),
        element("p", overview.source_sentence(result)),
        table(overview.holding_rows(result)),
        element("p", overview.holdings_basis(result), "quiet"),
        *_by_regime(result),
        element("h2", "Stress"),
        element("p", scenarios.stress_sentence(result)),
        table(scenarios.stress_rows(result)),
        element("p", scenarios.STRESS, "quiet"),
        element("h2", "Weights by regime"),
        *_rotation(result),
        element("h2", "Data notices"),
        bullets([notice.message for notice in result.notices] or ["None."]),
        *provenance("portfolio", _options(result, source), settings, digest),
    ]
    return document("Regimes: portfolio", parts)


def _by_regime(result: Portfolio) -> list[str]:
    largest = result.holdings["risk_share"].abs().nlargest(_MOST_ROWS).index
    note = by_regime.BY_REGIME
    if len(result.holdings) > _MOST_ROWS:
        note += f" The tables show the {_MOST_ROWS} largest sources of risk."
    parts = []
    for title, period in ((by_regime.WHOLE, result.whole), (by_regime.RECENT, result.recent)):
        parts.append(element("h2", f"By regime: {title.lower()}"))
        if len(period.symbols) > 1:
            parts.append(chart(correlation_chart(period, min(90 + 16 * len(period.symbols), 250))))
        for measure in ("risk_share", "volatility"):
            rows: pd.DataFrame = by_regime.regime_rows(period, measure)
            rows = rows[rows["Holding"].isin(largest)]
            parts.append(table(rows.rename(columns={"Holding": by_regime.MEASURES[measure][0]})))
    return [*parts, element("p", note, "quiet")]


def _rotation(result: Portfolio) -> list[str]:
    rotation = result.rotation
    try:
        verdict = rotation.verdict
    except InputError as error:
        return [element("p", explain(error))]
    growth = equity_chart(rotation)
    growth["layout"]["height"] = 260
    return [
        element("p", verdict),
        table(strategy_rows(rotation)),
        chart(growth),
        element("p", scenarios.rotation_terms(rotation), "quiet"),
    ]


def _options(result: Portfolio, source: dict[str, Any]) -> dict[str, Any]:
    """Those that differ from the defaults. Holdings that were typed are spelled out."""
    options: dict[str, Any] = {
        field.name: value
        for group in (result.walked.schedule, result.trading)
        for field in fields(group)
        if (value := getattr(group, field.name)) != field.default
    }
    if result.rebalance_months != REBALANCE_MONTHS:
        options["rebalance_months"] = result.rebalance_months
    options["holdings"] = source.get("holdings") or _spelled(result.mix.weights, result.mix.worth)
    if result.regime_mixes:
        mixes = result.rotation.mixes.items()
        options["regime_weights"] = "; ".join(f"{name}: {_spelled(mix)}" for name, mix in mixes)
    return source | options


def _spelled(weights: pd.Series, worth: float | None = None) -> str:
    cash = round(1 - weights.sum(), 10)
    pairs = [*weights.items(), *([(CASH, cash)] if cash else [])]
    if worth:
        return ",".join(f"{symbol}={weight * worth:.2f}$" for symbol, weight in pairs)
    return ",".join(f"{symbol}={weight:.12g}" for symbol, weight in pairs)
