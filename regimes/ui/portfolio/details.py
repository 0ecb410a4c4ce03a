"""The Portfolio page's tabs, and its downloads."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from regimes.charts.history import history_chart
from regimes.charts.portfolio import MOST_IN_HEATMAP, correlation_chart, source_chart
from regimes.data.output.export import without_formulas
from regimes.market.portfolio.by_regime import ByRegime
from regimes.market.portfolio.portfolio import Portfolio
from regimes.market.portfolio.rotation import read_regime_weights
from regimes.report.portfolio import portfolio_brief
from regimes.ui import controls
from regimes.ui.market.backtest import show_strategies
from regimes.ui.market.risk import show_risk_record
from regimes.ui.memory import remember
from regimes.ui.portfolio.holdings import lasting_editor
from regimes.ui.portfolio.source import Chosen
from regimes.ui.shell import lazy_tabs
from regimes.ui.widgets import (
    download_brief,
    download_csv,
    draw,
    lead,
    note,
    show_frame,
)
from regimes.words.portfolio import by_regime, overview, scenarios
from regimes.words.regimes import AS_KNOWN

_MOST_ROWS_IN_VIEW, _TALL_PIXELS = 13, 460
_OWN_HELP = "In percent. What they leave is cash. To move into another holding, add it at size 0."


def show_details(chosen: Chosen) -> None:
    """Only the open tab is computed."""
    result = chosen.result
    lazy_tabs(
        "part",
        {
            "By regime": partial(_by_regime, result),
            "Sources of risk": partial(_sources, result),
            "Stress": partial(_stress, result),
            "Weights by regime": partial(_rotation, chosen),
            "History": partial(_history, result),
            "Value at risk": lambda: show_risk_record(result.backtest.risk_record),
        },
    )
    briefed = st.session_state.get("rotated", {}).get(chosen.key, result)
    download_brief(lambda: portfolio_brief(briefed, chosen.source))


def _show(rows: pd.DataFrame) -> None:
    """A table that holds the user's symbols."""
    height = _TALL_PIXELS if len(rows) > _MOST_ROWS_IN_VIEW else "content"
    show_frame(rows, hide_index=True, height=height)


def _by_regime(result: Portfolio) -> None:
    titles = (by_regime.WHOLE, by_regime.RECENT)
    title = controls.segments(
        "Period", "period", titles, by_regime.WHOLE, label_visibility="collapsed"
    )
    period = result.whole if title == by_regime.WHOLE else result.recent
    if shortage := by_regime.shortage(period):
        note(shortage)
    if len(period.symbols) > 1:
        _correlations(period)
        some = f" of the {MOST_IN_HEATMAP} largest" if len(period.symbols) > MOST_IN_HEATMAP else ""
        st.caption(f"Correlations{some}. Point at one for its 95% interval.")
    measure = controls.segments(
        "Measure",
        "measure",
        by_regime.MEASURES,
        "risk_share",
        format_func=lambda name: by_regime.MEASURES[name][0],
        label_visibility="collapsed",
    )
    rows = by_regime.regime_rows(period, measure).set_index("Holding")
    _show(
        rows.replace("-", "−", regex=True).reset_index()
    )  # a hyphen would be guarded as a formula
    st.caption(by_regime.BY_REGIME)
    with st.container(horizontal=True):
        download_csv("Download figures", lambda: period.table, "by-regime.csv")
        download_csv("Download correlations", lambda: period.pairs, "correlations.csv")


def _correlations(period: ByRegime) -> None:
    """A chart for each regime, so that a phone stacks them."""
    across = 2 if len(period.names) in (2, 4) else 3
    for state, name in enumerate(period.names):
        if state % across == 0:
            columns = st.columns(across, gap="xsmall")
        with columns[state % across]:
            draw(correlation_chart(period, only=state), f"The holdings' correlations in {name}")


def _sources(result: Portfolio) -> None:
    lead(overview.source_sentence(result))
    draw(source_chart(result), "Each holding's share of the risk beside its weight")
    _show(overview.holding_rows(result))
    st.caption(
        f"{overview.holdings_basis(result)} A share of risk is the weight times the beta to the "
        "portfolio. A hedge's is negative."
    )
    download_csv("Download holdings", lambda: result.holdings, "holdings.csv")


def _stress(result: Portfolio) -> None:
    lead(scenarios.stress_sentence(result))
    _show(scenarios.stress_rows(result))
    st.caption(scenarios.STRESS)
    with st.expander("Every holding's part"):
        _show(scenarios.part_rows(result))
    download_csv("Download stress", lambda: result.stress, "stress.csv")


def _rotation(chosen: Chosen) -> None:
    result = _with_chosen_weights(chosen)
    rotation = result.rotation
    show_strategies(rotation, "Growth and drawdown of weights by regime and of the fixed mix")
    note(scenarios.rotation_terms(rotation))
    download_csv("Download weights", lambda: rotation.table, "weights.csv")


def _with_chosen_weights(chosen: Chosen) -> Portfolio:
    result = chosen.result
    st.session_state["rotated"] = {}
    if not controls.toggle("Choose the weights in each regime", "own_weights", help=_OWN_HELP):
        return result
    offered = (100 * result.rotation.mixes).round(4).reset_index(names="Holding")
    percent = st.column_config.NumberColumn(format="%g%%", required=True)
    edited = lasting_editor(
        f"regime weights:{hash((*result.mix.weights.items(), *offered.columns))}",
        without_formulas(offered),
        disabled=["Holding"],
        column_config=dict.fromkeys(offered.columns[1:], percent),
    )
    weights = edited.drop(columns="Holding").set_axis(offered["Holding"]).fillna(0.0) / 100
    st.caption(scenarios.cash_left(weights))
    given = {
        name: {symbol: f"{100 * w:.10f}%" for symbol, w in [*mix.items(), ("cash", 1 - mix.sum())]}
        for name, mix in weights.items()
    }
    mixes = read_regime_weights(given, len(given))
    key = (chosen.key, repr(given))
    rotated = remember("rotation", key, lambda: replace(result, regime_mixes=mixes), keep=1)
    st.session_state["rotated"] = {chosen.key: rotated}
    return rotated


def _history(result: Portfolio) -> None:
    draw(history_chart(result.walked), "The portfolio's value coloured by regime")
    st.caption(AS_KNOWN)
    download_csv("Download table", lambda: result.backtest.table, "portfolio.csv")
