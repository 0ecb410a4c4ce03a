"""Outside series, each in a strip beneath the price."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from regimes.charts.style import Figure, as_text, date_labels
from regimes.charts.thinning import outline_rows
from regimes.charts.traces import line
from regimes.data.history.outside import Extra

_STEP, _LEAST_PIXELS = 0.2, 52  # for each strip, of the height of the chart without them
_FILLED = 0.8  # of a step
_FIRST_AXIS = 5
_LOG_SCALE = {"type": "log", "dtick": "D2", "minorloglabels": "complete"}
_INK = "#5F7187"


def with_outside(chart: Figure, extras: Sequence[Extra], dates: pd.DatetimeIndex) -> Figure:
    """Each as it was known on those dates. The chart grows, so nothing else shrinks."""
    if not extras:
        return chart
    layout = chart["layout"]
    pixels = layout["height"] - layout["margin"]["t"] - layout["margin"]["b"]
    step = max(_STEP, _LEAST_PIXELS / pixels)
    added = len(extras) * step
    layout["height"] += round(added * pixels)
    floor = layout["yaxis"]["domain"][0] + added
    layout["yaxis"]["domain"] = [floor / (1 + added), 1]
    for strip in (layout["yaxis2"], layout["yaxis3"]):
        strip["domain"] = [edge / (1 + added) for edge in strip["domain"]]
    for place, extra in enumerate(extras):
        values, foot = extra.known_at(dates), floor - (place + 1) * step
        rows = outline_rows(np.nan_to_num(values))
        name = as_text(extra.name[:40] + (", change" if extra.use == "change" else ""))
        axis = _FIRST_AXIS + place
        trace = line(date_labels(dates[rows]), values[rows], _INK, width=1, yaxis=f"y{axis}")
        hover = f"{name}: %{{y:,.4~g}}<extra></extra>"
        chart["data"].append(trace | {"name": name, "showlegend": False, "hovertemplate": hover})
        layout[f"yaxis{axis}"] = layout["yaxis2"] | {
            "domain": [foot / (1 + added), (foot + _FILLED * step) / (1 + added)],
            "title": {"text": as_text(extra.name[:10]), "font": {"size": 10}},
            **(_LOG_SCALE if extra.use == "log" else {}),
            "nticks": 4,
            "zeroline": bool(np.any(values < 0)),
            "zerolinecolor": _INK,
        }
    return chart
