"""Pictures of a portfolio."""

import numpy as np
import pandas as pd

from regimes.charts.style import BLUE, GREY, Figure, as_text, figure
from regimes.market.portfolio.by_regime import ByRegime
from regimes.market.portfolio.portfolio import Portfolio

MOST_IN_HEATMAP = 50
_MOST_BARS, _MOST_WITH_FIGURES = 12, 10
_SCALE = [[0, "#4F9BDB"], [0.5, "#F1F3F6"], [1, "#EC6A50"]]  # light enough for dark figures


def source_chart(result: Portfolio) -> Figure:
    """Each holding's share of the risk beside its weight. The smallest are summed."""
    table = result.holdings[["weight", "risk_share"]]
    table = table.loc[table["risk_share"].abs().sort_values(ascending=False).index]
    if len(table) > _MOST_BARS + 1:
        rest = table[_MOST_BARS:]
        table = pd.concat([table[:_MOST_BARS], rest.sum().to_frame(f"{len(rest):,} others").T])
    traces = [
        {
            "type": "bar",
            "x": [as_text(symbol) for symbol in table.index],
            "y": table[column].to_numpy(),
            "name": name,
            "marker": {"color": colour},
            "hovertemplate": "%{y:.1%}",
        }
        for column, name, colour in (("weight", "Weight", GREY), ("risk_share", "Risk", BLUE))
    ]
    axes = {"xaxis": {"type": "category"}, "yaxis": {"tickformat": ".0%", "title": "Share"}}
    return figure(traces, 320, hovermode="x unified", **axes)


def correlation_chart(
    period: ByRegime, height: int | None = None, only: int | None = None
) -> Figure:
    """All regimes or `only` one, for the largest holdings. One with too few bars stays empty."""
    weights = np.abs(period.states[0].comovement.weights)
    shown = np.sort(np.argsort(-weights, kind="stable")[:MOST_IN_HEATMAP])
    symbols, cells = [as_text(symbol) for symbol in period.symbols[shown]], np.ix_(shown, shown)
    states = list(zip(period.names, period.states, strict=True))
    states = states if only is None else [states[only]]
    traces, layout, titles, count = [], {}, [], len(states)
    with_figures = len(shown) <= _MOST_WITH_FIGURES
    scale = {
        "showscale": only is None or not with_figures,
        "colorbar": {"thickness": 10, "xpad": 0},
    }
    for k, (name, estimate) in enumerate(states):
        axis = str(k + 1) if k else ""
        bounded = estimate.bounded("value", "correlation", -1, 1)
        value, low, high = (values[cells].astype(np.float32) for values in bounded.values())
        hidden = np.eye(len(shown), dtype=bool) | (not estimate.enough)
        traces.append(
            {
                "type": "heatmap",
                "x": symbols,
                "y": symbols,
                "z": np.where(hidden, np.float32("nan"), value),
                "customdata": np.dstack([low, high]),
                "xaxis": f"x{axis}",
                "coloraxis": "coloraxis",
                "hoverongaps": False,
                "textfont": {"color": "#1B2430"},
                "texttemplate": "%{z:.2f}" if with_figures else "",
                "hovertemplate": "%{y} and %{x}: %{z:.2f} "
                "(%{customdata[0]:.2f} to %{customdata[1]:.2f})<extra></extra>",
            }
        )
        domain = [(k + 0.03) / count, (k + 0.97) / count]
        layout[f"xaxis{axis}"] = {"domain": domain, "type": "category", "showgrid": False}
        layout[f"xaxis{axis}"] |= {"automargin": True}
        title = f"{name}<br>{len(estimate.rows):,} bars" + (
            ": too few" if not estimate.enough else ""
        )
        place = {"x": (k + 0.5) / count, "y": 1, "xref": "paper", "yref": "paper"}
        titles.append(
            place | {"text": title, "showarrow": False, "xanchor": "center", "yanchor": "bottom"}
        )
    return figure(
        traces,
        height or min(140 + 28 * len(shown), 440),
        margin={"l": 8, "r": 8, "t": 42, "b": 8},
        annotations=titles,
        coloraxis={"colorscale": _SCALE, "cmin": -1, "cmax": 1} | scale,
        yaxis={"type": "category", "autorange": "reversed", "showgrid": False},
        **layout,
    )
