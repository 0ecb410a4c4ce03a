"""What these charts share. Names of classes and columns come from users' files."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from regimes.charts.style import (
    BLUE,
    CATEGORY_COLOURS,
    RED,
    Figure,
    Trace,
    as_text,
    faded,
    figure,
    state_colours,
)
from regimes.learn.wording import shortened, shortened_apart

# Three regimes then keep the colours that they have on the main page.
_COLOURS = tuple(dict.fromkeys((*state_colours(3), *CATEGORY_COLOURS)))
_SYMBOLS = ("circle", "diamond", "square", "cross", "x")
_MOST_LABELLED_CELLS = 12
_CLEAR = "rgba(128,128,128,0.06)"
_ONE_SIDED = [[0, _CLEAR], [1, faded(BLUE, 0.5)]]
_TWO_SIDED = [[0, faded(RED, 0.5)], [0.5, _CLEAR], [1, faded(BLUE, 0.5)]]


def label(name: object, longest: int = 30) -> str:
    return as_text(shortened(str(name), longest))


def labels(names: Iterable[object], longest: int = 30) -> list[str]:
    """For names that are shown together, and so must stay different."""
    return [as_text(text) for text in shortened_apart(names, longest)]


def class_colour(code: int) -> str:
    return _COLOURS[code % len(_COLOURS)]


def class_marker(code: int, size: float) -> dict[str, Any]:
    """Once the colours run out, the shape changes."""
    symbol = _SYMBOLS[code // len(_COLOURS) % len(_SYMBOLS)]
    return {"color": class_colour(code), "size": size, "symbol": symbol, "opacity": 0.8}


def axis(title: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": title}, "zeroline": False, **more}


def named_axis(names: Iterable[object], title: str = "", **more: Any) -> dict[str, Any]:
    """Names at 0, 1, 2 and so on. As categories, Plotly would read some as numbers or dates."""
    texts = labels(names, 24)
    ticks = {"tickvals": list(range(len(texts))), "ticktext": texts}
    return axis(title, showgrid=False, fixedrange=True, **ticks, **more)


def matrix_chart(
    shown: pd.DataFrame, shades: Any, spelling: str, titles: tuple[str, str] = ("", "")
) -> Figure:
    """Cells written by `spelling`, and coloured by `shades` from 0, or else -1, up to 1."""
    shades = np.asarray(shades, np.float64)
    texts = [["" if pd.isna(v) else format(v, spelling) for v in row] for row in shown.to_numpy()]
    columns = labels(shown.columns)
    hovers = [
        [f"{down} · {across}: {text}" for across, text in zip(columns, row, strict=True)]
        for down, row in zip(labels(shown.index), texts, strict=True)
    ]
    signed = bool((shades < 0).any())
    cells = {
        "type": "heatmap",
        "z": shades,
        "zmin": -1 if signed else 0,
        "zmax": 1,
        "colorscale": _TWO_SIDED if signed else _ONE_SIDED,
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
        "hovertext": hovers,
        "hoverinfo": "text",
    }
    traces: list[Trace] = [cells]
    if len(shown.columns) <= _MOST_LABELLED_CELLS:
        # A heatmap's own labels ignore the page behind the cells, and vanish on a dark one.
        down, across = np.indices(shades.shape).reshape(2, -1)
        written = {"x": across, "y": down, "text": np.ravel(texts), "hoverinfo": "skip"}
        traces.append({"type": "scatter", "mode": "text", **written})
    return figure(
        traces,
        int(np.clip(130 + 26 * len(shown), 280, 720)),
        xaxis=named_axis(shown.columns, titles[1], range=[-0.5, len(shown.columns) - 0.5]),
        yaxis=named_axis(shown.index, titles[0], range=[len(shown) - 0.5, -0.5]),
    )


def bar_chart(values: pd.Series) -> Figure:
    """A named bar for each value, the first on top."""
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": values.to_numpy(),
        "y": np.arange(len(values)),
        "marker": {"color": [BLUE if value > 0 else RED for value in values]},
        "hovertext": [
            f"{name}: {value:.2f}"
            for name, value in zip(labels(values.index, 60), values, strict=True)
        ],
        "hoverinfo": "text",
    }
    return figure(
        [bars],
        70 + 22 * len(values),
        xaxis={"fixedrange": True},
        yaxis=named_axis(values.index, autorange="reversed"),
    )
