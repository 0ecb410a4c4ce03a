"""Traces that several market charts use."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimes.charts.style import Trace, date_labels, state_colours


def line(
    x: object, y: object, colour: str, dash: str = "solid", width: float = 2, **more: object
) -> Trace:
    """Keywords are further properties of the trace."""
    style = {"color": colour, "dash": dash, "width": width}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": style, **more}


def dots(x: object, y: object, colour: str, size: int = 6, **more: object) -> Trace:
    """Keywords are further properties of the trace."""
    style = {"color": colour, "size": size}
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": style, **more}


def state_strips(
    dates: pd.DatetimeIndex, rows: list[str], states: NDArray[np.number], n_states: int
) -> Trace:
    """A strip of regime colours over time for each row. A negative state leaves a gap."""
    scale = [
        [(state + end) / n_states, colour]
        for state, colour in enumerate(state_colours(n_states))
        for end in (0, 1)
    ]
    return {
        "type": "heatmap",
        "x": date_labels(dates),
        "y": rows,
        "z": np.where(states < 0, np.nan, states).astype(np.float32),
        "zmin": -0.5,
        "zmax": n_states - 0.5,
        "colorscale": scale,
        "showscale": False,
        "hoverongaps": False,
        "hovertemplate": "%{y}<br>%{x|%Y-%m-%d}<extra></extra>",
    }
