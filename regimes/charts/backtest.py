"""Pictures of a backtest."""

import numpy as np

from regimes.charts.style import AMBER, BLUE, GREEN, GREY, PURPLE, Figure, date_labels, figure
from regimes.charts.thinning import outline_rows
from regimes.charts.traces import dots, line
from regimes.market.trading.backtest import Backtest
from regimes.market.trading.ledger import drawdown_of

_COLOURS = (BLUE, GREY, PURPLE, AMBER, GREEN)


def _colour(result: Backtest, strategy: str) -> str:
    return _COLOURS[list(result.labels).index(strategy)]


def equity_chart(result: Backtest) -> Figure:
    """The growth of 1 under each strategy, above its drawdown."""
    x, traces = date_labels(result.dates), []
    for name, column in reversed(list(result.equity.items())):  # the regimes last, so on top
        equity, width = column.to_numpy(), 2 if name == "regimes" else 1.1
        for axis, values, spelling in (("y", equity, ".2f"), ("y2", -drawdown_of(equity), ".1%")):
            rows = outline_rows(values)
            points = (x[rows], values[rows].astype(np.float32))
            trace = line(*points, _colour(result, name), width=width, yaxis=axis)
            label = {"name": result.labels[name], "legendgroup": name, "showlegend": axis == "y"}
            traces.append(trace | label | {"hovertemplate": f"%{{y:{spelling}}}"})
    chart = figure(
        traces,
        480,
        hovermode="x unified",
        xaxis={"type": "date", "anchor": "y2"},
        yaxis={"domain": [0.36, 1], "type": "log", "title": "Growth of 1", "tickformat": ".3~g"},
        yaxis2={"domain": [0, 0.3], "title": "Drawdown", "tickformat": ".0%"},
    )
    chart["layout"]["legend"]["traceorder"] = "reversed"
    return chart


def year_chart(result: Backtest) -> Figure:
    """Each calendar year's return. The legend brings in the other rules."""
    years = result.by_year
    traces = [
        {
            "type": "bar",
            "x": years.index.astype(str).tolist(),
            "y": returns.to_numpy(),
            "name": result.labels[name],
            "marker": {"color": _colour(result, name)},
            "visible": True if name in list(result.labels)[:2] else "legendonly",
            "hovertemplate": "%{y:+.1%}",
        }
        for name, returns in years.items()
    ]
    axes = {"xaxis": {"type": "category"}, "yaxis": {"tickformat": "+.0%", "title": "Return"}}
    return figure(traces, 340, hovermode="x unified", **axes)


def calibration_chart(result: Backtest) -> Figure:
    """The chances that the outlook gave, against how often the regime then came."""
    traces = [line([0, 1], [0, 1], GREY, "dash", showlegend=False, hoverinfo="skip")]
    horizons = result.record.calibration.groupby("horizon")
    for (bars, table), colour in zip(horizons, (BLUE, AMBER, PURPLE), strict=False):
        points = (table["forecast"].to_numpy(), table["observed"].to_numpy())
        name = f"{result.walked.study.spacing.count(bars)} ahead"
        traces.append(dots(*points, colour, 9, name=name) | {"mode": "lines+markers"})
    share = {"tickformat": ".0%", "range": [-0.02, 1.02]}
    return figure(
        traces,
        340,
        xaxis=share | {"title": "Chance given to a regime"},
        yaxis=share | {"title": "How often it came"},
    )
