"""Outside series, each in a strip beneath the price."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from regimes.charts.style import Figure, as_text, date_labels
from regimes.charts.thinning import outline_rows
from regimes.charts.traces import line
from regimes.data.history.outside import Extra

_STRIP, _GAP = 0.16, 0.04  # of the height of the chart without them
_FIRST_AXIS = 5
_INK = "#5F7187"


def with_outside(chart: Figure, extras: Sequence[Extra], dates: pd.DatetimeIndex) -> Figure:
    """Each as it was known on those dates. The chart grows, so nothing else shrinks."""
    if not extras:
        return chart
    layout, added = chart["layout"], len(extras) * (_STRIP + _GAP)
    margins = layout["margin"]["t"] + layout["margin"]["b"]
    layout["height"] += round(added * (layout["height"] - margins))
    floor = layout["yaxis"]["domain"][0] + added
    layout["yaxis"]["domain"] = [floor / (1 + added), 1]
    for strip in (layout["yaxis2"], layout["yaxis3"]):
        strip["domain"] = [edge / (1 + added) for edge in strip["domain"]]
    for place, extra in enumerate(extras):
        values, top = extra.known_at(dates), floor - _GAP - place * (_STRIP + _GAP)
        rows = outline_rows(np.nan_to_num(values))
        name = as_text(extra.name[:40] + (", change" if extra.use == "change" else ""))
        axis = _FIRST_AXIS + place
        trace = line(date_labels(dates[rows]), values[rows], _INK, width=1, yaxis=f"y{axis}")
        hover = f"{name}: %{{y:,.4~g}}<extra></extra>"
        chart["data"].append(trace | {"name": name, "showlegend": False, "hovertemplate": hover})
        layout[f"yaxis{axis}"] = layout["yaxis2"] | {
            "domain": [(top - _STRIP) / (1 + added), top / (1 + added)],
            "title": layout["yaxis2"]["title"] | {"text": as_text(extra.name[:10])},
            "type": "log" if extra.use == "log" else "linear",
            "minorloglabels": "complete",
            "nticks": 4,
            "zeroline": bool(np.any(values < 0)),
            "zerolinecolor": _INK,
        }
    return chart
