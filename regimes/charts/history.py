"""The price coloured by regime, with volume and regime probabilities beneath it."""

from collections.abc import Iterator
from textwrap import wrap

import numpy as np
import pandas as pd

from regimes.arrays import Floats, Integers
from regimes.charts.outside import with_outside
from regimes.charts.period import ALL, rows_in
from regimes.charts.style import (
    GREY,
    Figure,
    Labels,
    Trace,
    as_text,
    date_labels,
    faded,
    figure,
    state_colours,
)
from regimes.charts.thinning import outline_rows, prevailing_labels, rows_to_draw
from regimes.data.history.prices import Prices
from regimes.errors import Notice
from regimes.market.fit.labelling import Labelling, runs_of
from regimes.market.fit.study import Study
from regimes.market.saved.applying import Applied

_STRIP_POINTS = 1300  # five years of days
_WIDE_SPAN = 4
_MOST_MARKS = 100  # for each notice
_SILENT: Trace = {"type": "scatter", "mode": "lines", "hoverinfo": "skip", "showlegend": False}


def history_chart(
    labelling: Labelling,
    period: str = ALL,
    log_scale: bool | None = None,
    height: int = 540,
) -> Figure:
    """Only the rows in `period` are drawn, so the axes fit them."""
    study, names = labelling.study, labelling.states.names
    index = study.prices.frame.index
    shown = rows_in(period, index)
    dates, price = index[shown], study.price_on(index[shown])
    # For each row of the chart, its row in the labelling. Warm-up rows and halts have none.
    labelled = labelling.dates.searchsorted(dates).clip(0, len(labelling.dates) - 1)
    present = labelling.dates[labelled] == dates
    labels = np.where(present, labelling.labels[labelled], -1)

    rows = rows_to_draw(price, labels, len(names) - 1)
    x, colours = date_labels(dates[rows]), state_colours(len(names))
    named = labelling.names_at(labelled[rows])

    # The strips are filled areas, which browsers paint slowly, so each point sums up a stretch.
    stops = np.unique(np.linspace(1, len(dates), _STRIP_POINTS).round().astype(np.int64))
    firsts, ends = np.append(0, stops[:-1]), date_labels(dates[stops - 1])
    shares = np.array(
        [np.add.reduceat(state[labelled] * present, firsts) for state in labelling.labelled_by]
    )
    traded = study.prices.frame["volume"].to_numpy()[shown]
    volume = np.fmax.reduceat(traded, firsts)
    has_volume = bool(np.isfinite(volume).any())

    firmness = np.where(present[rows], labelling.labelled_by[:, labelled[rows]].max(axis=0), 0.0)
    figures = np.column_stack([firmness.clip(max=0.99), np.nan_to_num(traded[rows])])

    traces = [
        *_regimes(x, price[rows], prevailing_labels(labels, rows, len(names)), names, colours),
        *_probabilities(ends, shares / (stops - firsts), colours),
        *([_volume(ends, volume)] if has_volume else []),
        _hover(x, price[rows], np.where(present[rows], named, "No regime"), figures, study),
        *_end_of_training(labelling, dates),
        *_marks(study.notices, x[0], x[-1]),
    ]
    if log_scale is None:
        log_scale = spans_widely(price)
    legend_rows = len(names) // 2 + 1  # on a phone
    floor = 0.35 if has_volume else 0.18
    chart = figure(
        traces,
        height,
        hovermode="x",
        # With automatic margins, Plotly would draw everything twice.
        margin={"l": 64, "r": 8, "t": 8 + 19 * legend_rows, "b": 36, "autoexpand": False},
        legend={
            "orientation": "h",
            "tracegroupgap": 0,
            "x": 0,
            "y": 1,
            "xref": "container",
            "yref": "container",
            "yanchor": "top",
        },
        xaxis={"type": "date", "anchor": "y3", "range": [x[0], x[-1]], "hoverformat": _when(study)},
        yaxis={"domain": [floor, 1], "type": "log" if log_scale else "linear", "title": "Price"}
        | _ticks(price, log_scale),
        yaxis2=_strip("Volume", 0.18, height) | {"nticks": 2},
        yaxis3=_strip(study.settings.family.confidence.title(), 0, height)
        | {"range": [0, 1], "tickformat": ".0%", "dtick": 1},
        yaxis4={"overlaying": "y", "range": [0, 1], "visible": False, "fixedrange": True},
    )
    return with_outside(chart, labelling.source.study.prices.extras, dates)


def price_alone(history: Figure, legend: bool) -> Figure:
    """A `history_chart` without its strips, for where there is little room."""
    layout = {
        key: value for key, value in history["layout"].items() if key not in ("yaxis2", "yaxis3")
    }
    layout |= {
        "xaxis": layout["xaxis"] | {"anchor": "y"},
        "yaxis": layout["yaxis"] | {"domain": [0, 1], "title": None, "dtick": None, "nticks": 4},
        "margin": layout["margin"] | {"l": 44, "t": 30 if legend else 6, "b": 20},
        "showlegend": legend,
    }
    traces = [trace for trace in history["data"] if trace.get("yaxis") not in ("y2", "y3")]
    return {"data": traces, "layout": layout}


def spans_widely(price: Floats) -> bool:
    """Whether a linear scale would hide the moves at the low end."""
    return bool(price.max() > _WIDE_SPAN * price.min())


def price_chart(prices: Prices) -> Figure:
    """The price alone, for while there are no regimes yet."""
    price = prices.frame["price"].to_numpy()
    rows = outline_rows(price)
    line = {"x": date_labels(prices.frame.index[rows]), "y": price[rows], "line": {"color": GREY}}
    return figure([_SILENT | line], 400, xaxis={"type": "date"}, yaxis={"title": "Price"})


def _ticks(price: Floats, log_scale: bool) -> dict[str, object]:
    """Left alone, Plotly labels the ticks between powers of ten with one digit."""
    if not log_scale or price.max() > 1e4 * price.min():
        return {}
    return {"dtick": "D2" if price.max() > 8 * price.min() else None, "minorloglabels": "complete"}


def _strip(title: str, foot: float, height: int) -> dict[str, object]:
    label = {"text": title, "font": {"size": min(12, height // 40)}}
    return {"domain": [foot, foot + 0.14], "title": label, "fixedrange": True, "showgrid": False}


def _when(study: Study) -> str:
    return "%Y-%m-%d %H:%M" if study.spacing.intraday else "%Y-%m-%d"


def _regimes(
    x: Labels, price: Floats, labels: Integers, names: tuple[str, ...], colours: tuple[str, ...]
) -> Iterator[Trace]:
    """A line and a band for each state. A row's colour covers the move that ended on it."""
    firsts, stops = runs_of(labels)
    for state, name, colour in [
        (-1, "No regime", GREY),
        *zip(range(len(names)), names, colours, strict=True),
    ]:
        own = labels == state
        drawn = own | np.append(own[1:], False)
        # A NaN breaks the line before each run, so no stretch is drawn in a neighbour's colour.
        breaks = np.flatnonzero(~own[drawn])
        line = {
            "x": np.insert(x[drawn], breaks, x[drawn][breaks]),
            "y": np.insert(price[drawn], breaks, np.nan),
        }
        label = {"name": name, "legendgroup": name, "showlegend": state >= 0}
        yield _SILENT | line | label | {"line": {"color": colour, "width": 1.5}}
        runs = labels[firsts] == state
        if state >= 0 and runs.any():
            left, right = x[(firsts[runs] - 1).clip(0)], x[stops[runs] - 1]
            # One outline along the foot of the chart draws far faster than a shape for each run.
            yield _SILENT | {
                "x": np.column_stack([left, left, right, right]).ravel(),
                "y": np.tile(np.array([0, 1, 1, 0], np.int8), len(left)),
                "yaxis": "y4",
                "mode": "none",
                "fill": "toself",
                "fillcolor": faded(colour, 0.2 if state == len(names) - 1 else 0.1),
                "legendgroup": name,
            }


def _probabilities(x: Labels, shares: Floats, colours: tuple[str, ...]) -> Iterator[Trace]:
    """Stacked with the most turbulent at the foot. Level stretches need only their ends."""
    for total, colour in zip(shares[::-1].cumsum(axis=0).round(2), colours[::-1], strict=True):
        turning = np.flatnonzero(np.diff(total, prepend=-1) != 0)
        rows = np.union1d(turning, np.append(turning[1:] - 1, len(x) - 1))
        area = {"mode": "none", "fill": "tonexty", "fillcolor": faded(colour, 0.7), "yaxis": "y3"}
        yield _SILENT | area | {"x": x[rows], "y": total[rows].astype(np.float32)}


def _volume(x: Labels, volume: Floats) -> Trace:
    area = {"mode": "none", "fill": "tozeroy", "fillcolor": faded(GREY, 0.7), "yaxis": "y2"}
    return _SILENT | area | {"x": x, "y": np.nan_to_num(volume).astype(np.float32)}


def _hover(x: Labels, price: Floats, regimes: np.ndarray, figures: Floats, study: Study) -> Trace:
    """`figures` holds each row's probability and volume."""
    lines = [
        f"%{{x|{_when(study)}}}",
        f"<b>%{{y:{',.2f' if price.min() >= 10 else '.5~g'}}}</b>",
        "%{text}",
        f"{study.settings.family.confidence.title()} %{{customdata[0]:.0%}}",
        *(["Volume %{customdata[1]:,.0f}"] if figures[:, 1].any() else []),
    ]
    return {
        "type": "scatter",
        "mode": "none",
        "x": x,
        "y": price,
        "text": regimes.astype(str),
        "customdata": figures,
        "showlegend": False,
        "hovertemplate": "<br>".join(lines) + "<extra></extra>",
    }


def _end_of_training(labelling: Labelling, dates: pd.DatetimeIndex) -> Iterator[Trace]:
    if isinstance(labelling, Applied):
        end = pd.Timestamp(labelling.saved.training.last_date)
        if dates[0] <= end < dates[-1]:
            yield _SILENT | {
                "x": date_labels(pd.DatetimeIndex([end, end])),
                "y": [0, 1],
                "yaxis": "y4",
                "name": "End of training",
                "showlegend": True,
                "line": {"color": GREY, "dash": "dash", "width": 2},
            }


def _marks(notices: tuple[Notice, ...], earliest: str, latest: str) -> Iterator[Trace]:
    x, text = [], []
    for notice in notices:
        spread = notice.dates[:: 1 + len(notice.dates) // _MOST_MARKS]
        moments = [date for date in spread if earliest <= date <= latest]
        x += moments
        text += ["<br>".join(map(as_text, wrap(notice.message, 50)))] * len(moments)
    if x:
        yield {
            "type": "scatter",
            "mode": "markers",
            "name": "Data notice",
            "x": x,
            "y": np.full(len(x), 0.985),
            "yaxis": "y4",
            "text": text,
            "cliponaxis": False,
            "marker": {"symbol": "triangle-down", "size": 10, "color": GREY},
            "hovertemplate": "%{text}<extra></extra>",
        }
