"""Where a model goes wrong."""

from collections.abc import Sequence

import numpy as np

from regimes.arrays import Floats
from regimes.charts.learn.parts import axis, class_colour, label, labels, matrix_chart
from regimes.charts.style import BLUE, GREY, Figure, Trace, faded, figure
from regimes.charts.traces import dots, line
from regimes.learn.compare.fitting import sample_rows
from regimes.learn.explain.mistakes import Curve, Mistakes

MOST_POINTS = 3000
_UNIT = [-0.02, 1.02]


def confusion_chart(found: Mistakes) -> Figure:
    """Each cell is shaded by its share of the actual class."""
    counts = found.confusion
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0)
    return matrix_chart(counts, shares, ",d", ("Actual", "Predicted"))


def roc_chart(found: Mistakes) -> Figure:
    classes = labels(found.confusion.index)
    names = [f"{classes[curve.label]} ({curve.area:.3f})" for curve in found.roc]
    return _curves(found.roc, names, "lines", "Share of other rows caught", "Share of class caught")


def calibration_chart(found: Mistakes) -> Figure:
    classes = labels(found.confusion.index)
    names = [classes[curve.label] for curve in found.calibration]
    titles = ("Probability given", "Share that was the class")
    return _curves(found.calibration, names, "lines+markers", *titles)


def predicted_chart(actual: Floats, predicted: Floats, target: str) -> Figure:
    """Predicted against actual. A perfect model lies on the diagonal."""
    drawn = sample_rows(actual, MOST_POINTS)
    hover = "Actual %{x:.6g}<br>Predicted %{y:.6g}<extra></extra>"
    points = dots(actual[drawn], predicted[drawn], faded(BLUE, 0.55), hovertemplate=hover)
    return figure(
        [points, _diagonal(np.array([actual.min(), actual.max()]))],
        420,
        xaxis=axis(f"Actual {label(target)}"),
        yaxis=axis(f"Predicted {label(target)}"),
        showlegend=False,
    )


def _curves(curves: Sequence[Curve], names: list[str], mode: str, across: str, up: str) -> Figure:
    hover = "%{x:.2f}, %{y:.2f}"
    traces = [
        line(c.x, c.y, class_colour(c.label), name=name, mode=mode, hovertemplate=hover)
        for c, name in zip(curves, names, strict=True)
    ]
    layout = {"xaxis": axis(across, range=_UNIT), "yaxis": axis(up, range=_UNIT)}
    return figure([_diagonal(np.array([0.0, 1.0])), *traces], 380, showlegend=True, **layout)


def _diagonal(ends: Floats) -> Trace:
    return line(ends, ends, GREY, "dot", showlegend=False, hoverinfo="skip")
