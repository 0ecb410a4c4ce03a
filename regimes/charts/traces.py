"""Traces that several charts use."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimes.arrays import Floats
from regimes.charts.style import Trace, date_labels, state_colours

ELLIPSE_SHARE = 0.95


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


def ellipses(mean: Floats, covariance: Floats) -> Iterator[Floats]:
    """Outlines, (axes, points), of what holds 95% of a Gaussian: one in a plane, three in space."""
    from scipy.special import chdtri  # slow to import, and the first page draws no ellipse

    variances, directions = np.linalg.eigh(covariance)
    radii = (directions * np.sqrt(variances.clip(0) * chdtri(len(mean), 1 - ELLIPSE_SHARE))).T
    angles = np.linspace(0, 2 * np.pi, 61)[:, None]
    for first, second in combinations(radii, 2):
        yield (mean + np.cos(angles) * first + np.sin(angles) * second).T


def colour_by_code(colours: Sequence[str]) -> Trace:
    """The properties that give a heatmap's cells of 0, 1, 2 and so on a colour each."""
    n = len(colours)
    scale = [[(code + end) / n, colour] for code, colour in enumerate(colours) for end in (0, 1)]
    return {"zmin": -0.5, "zmax": n - 0.5, "colorscale": scale}


def state_strips(
    dates: pd.DatetimeIndex, rows: list[str], states: NDArray[np.number], n_states: int
) -> Trace:
    """A strip of regime colours over time for each row. A negative state leaves a gap."""
    return {
        "type": "heatmap",
        "x": date_labels(dates),
        "y": rows,
        "z": np.where(states < 0, np.nan, states).astype(np.float32),
        **colour_by_code(state_colours(n_states)),
        "showscale": False,
        "hoverongaps": False,
        "hovertemplate": "%{y}<br>%{x|%Y-%m-%d}<extra></extra>",
    }
