"""A model's decision regions on two columns."""

import numpy as np

from regimes.charts.learn.parts import axis, class_colour, class_marker, labels
from regimes.charts.style import GREY, Figure, faded, figure
from regimes.charts.traces import colour_by_code
from regimes.learn.explain.regions import Plane, Region


def region_chart(plane: Plane, region: Region, classes: tuple[str, ...]) -> Figure:
    """With an SVM's margins dashed, and its support vectors ringed."""
    assert region.classes is not None
    n, grid = len(classes), {"x": plane.x, "y": plane.y, "showscale": False, "hoverinfo": "skip"}
    shading = colour_by_code([faded(class_colour(code), 0.22) for code in range(n)])
    traces = [{"type": "heatmap", "z": region.classes.astype(np.int8), **shading, **grid}]
    if region.clearance is not None and region.support is not None:
        margin = {
            "type": "contour",
            "z": region.clearance.astype(np.float32),
            "contours": {"start": 1, "end": 1, "size": 1, "coloring": "none"},
            "line": {"color": GREY, "dash": "dash", "width": 1.5},
            "showlegend": False,
        }
        x, y = plane.points[region.support].T
        ring = {"symbol": "circle-open", "size": 10, "color": GREY}
        rings = {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": ring}
        traces += [margin | grid, rings | {"showlegend": False, "hoverinfo": "skip"}]
    for code, name in enumerate(labels(classes)):
        x, y = plane.points[plane.labels == code].T
        look = {"mode": "markers", "marker": class_marker(code, 5), "name": name}
        traces.append({"type": "scatter", "x": x, "y": y, **look})
    across, up = (
        axis(name, range=[ticks[0], ticks[-1]], showgrid=False)
        for name, ticks in zip(labels(plane.columns), (plane.x, plane.y), strict=True)
    )
    return figure(traces, 360, xaxis=across, yaxis=up)
