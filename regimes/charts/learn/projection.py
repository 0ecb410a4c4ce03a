"""Rows on one, two or three axes, and the columns behind each axis."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from regimes.arrays import Floats, Integers
from regimes.charts.learn.parts import axis, bar_chart, class_colour, class_marker, label, labels
from regimes.charts.style import Figure, Trace, faded, figure
from regimes.charts.traces import ellipses, line
from regimes.learn.compare.fitting import sample_rows
from regimes.learn.prepare.table_task import TableTask

MOST_POINTS = 3000
_COLUMNS_IN_HOVER, _COLUMNS_PER_AXIS = 10, 8
_HEIGHT, _DENSITY_BINS = 430, 300


@dataclass(frozen=True, eq=False)
class Cloud:
    """`points` has a row for each of the task's `rows`. `titles` name its axes."""

    task: TableTask
    rows: Integers
    points: Floats
    titles: list[str]


def cloud_chart(cloud: Cloud) -> Figure:
    """Ellipses and densities rest on every row, even where only a sample is drawn."""
    task, n_axes = cloud.task, cloud.points.shape[1]
    y = task.y[cloud.rows]
    drawn = sample_rows(y, MOST_POINTS)
    hovers = _hovers(task, cloud.rows[drawn])
    kind = "scatter3d" if n_axes == 3 else "scatter"
    size = (7 if len(drawn) < 600 else 4.5) * (0.55 if n_axes == 3 else 1)
    traces = []
    for code, name in enumerate(labels(task.classes)):
        own, shown = cloud.points[y == code], y[drawn] == code
        shared = {"type": kind, "legendgroup": str(code)}
        outlines = _density(own[:, 0], cloud.points, code) if n_axes == 1 else _ellipses(own, code)
        traces += [t | shared | {"showlegend": False, "hoverinfo": "skip"} for t in outlines]
        places = dict(zip("xyz", cloud.points[drawn[shown]].T, strict=False))
        if n_axes == 1:
            jitter = np.random.default_rng(code).uniform(-0.3, 0.3, shown.sum())
            places |= {"y": code + jitter, "yaxis": "y2"}
        look = {"mode": "markers", "marker": class_marker(code, size), "name": name}
        traces.append(shared | places | look | {"text": hovers[shown], "hoverinfo": "text"})

    axes = {
        f"{letter}axis": axis(title) for letter, title in zip("xyz", cloud.titles, strict=False)
    }
    if n_axes == 3:
        camera = {"eye": {"x": 1.45, "y": 1.45, "z": 0.7}, "center": {"z": -0.2}}
        axes = {"scene": axes | {"aspectmode": "cube", "camera": camera}}
    if n_axes == 1:
        axes["xaxis"]["anchor"] = "y2"
        axes["yaxis"] = axis("Density", domain=[0.24, 1], showticklabels=False, showgrid=False)
        axes["yaxis2"] = {"domain": [0, 0.22], "visible": False}
    chart = figure(traces, _HEIGHT, hovermode="closest", showlegend=True, **axes)
    chart["layout"]["legend"]["itemsizing"] = "constant"
    return chart


def drivers_chart(loadings: pd.Series) -> Figure:
    """The columns that correlate most with one axis."""
    strongest = loadings.loc[loadings.abs().nlargest(_COLUMNS_PER_AXIS).index]
    chart = bar_chart(strongest)
    chart["layout"]["xaxis"]["range"] = [-1, 1]
    return chart


def _hovers(task: TableTask, rows: Integers) -> np.ndarray:
    numbers, table = task.locate(rows)
    others = [name for name in table.columns if name != task.target][:_COLUMNS_IN_HOVER]
    lines = [[f"<b>Row {number:,}</b>" for number in numbers]]
    target, *titles = labels([task.target, *others])
    classes = labels(task.classes)
    lines.append([f"{target}: {classes[code]}" for code in task.y[rows]])
    for name, title in zip(others, titles, strict=True):
        cells = table[name].astype(object).where(table[name].notna(), "")
        texts = (f"{cell:.6g}" if isinstance(cell, float) else label(cell) for cell in cells)
        lines.append([f"{title}: {text}" for text in texts])
    return np.array(["<br>".join(row) for row in zip(*lines, strict=True)], dtype=object)


def _ellipses(points: Floats, code: int) -> Iterator[Trace]:
    """One in the plane, or in space the three that gird an ellipsoid."""
    n_rows, n_axes = points.shape
    if n_rows <= n_axes:
        return
    colour = class_colour(code)
    for x, y, *z in ellipses(points.mean(axis=0), np.cov(points.T)):
        more = {"z": z[0]} if z else {"fill": "toself", "fillcolor": faded(colour, 0.08)}
        yield line(x, y, faded(colour, 0.6), **more)


def _density(values: Floats, everything: Floats, code: int) -> Iterator[Trace]:
    """A Gaussian kernel estimate with Scott's bandwidth, on a grid so that any size is quick."""
    if len(values) < 2:
        return
    room = 0.1 * np.ptp(everything) or 1.0
    span = (everything.min() - room, everything.max() + room)
    heights, edges = np.histogram(values, _DENSITY_BINS, span, density=True)
    width = max(values.std() * len(values) ** -0.2 / (edges[1] - edges[0]), 1.0)
    smooth, colour = gaussian_filter1d(heights, width, mode="constant"), class_colour(code)
    middles = (edges[1:] + edges[:-1]) / 2
    yield line(middles, smooth, colour, fill="tozeroy", fillcolor=faded(colour, 0.15))
