"""What all charts share. A figure is a plain Plotly dictionary, which is quick to build."""

import html
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimes.market.fit.ladder import regime_names

Figure = dict[str, Any]
Trace = dict[str, Any]
Labels = NDArray[np.str_]

# After Okabe and Ito: distinct under colour blindness, and legible on light and dark pages.
BLUE, SKY, GREEN, AMBER, PURPLE, RED = (
    "#1F77C4", "#56B4E9", "#009E73", "#E6A817", "#CC79A7", "#D5381C",
)  # fmt: skip
GREY = "#8792A2"
CATEGORY_COLOURS = (BLUE, AMBER, GREEN, RED, PURPLE, SKY, "#7B61C9", "#8C6D31", "#A3B521", GREY)

_REGIME_COLOURS = {
    "Calm": BLUE,
    "Steady": GREEN,
    "Normal": AMBER,
    "Unsettled": PURPLE,
    "Stressed": "#7B61C9",
    "Turbulent": RED,
}


def state_colours(n_states: int) -> tuple[str, ...]:
    """A regime's name has one colour everywhere."""
    return tuple(_REGIME_COLOURS[name] for name in regime_names(n_states))


def faded(colour: str, opacity: float) -> str:
    """A #RRGGBB colour made translucent, so that it suits any background."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def as_text(text: object) -> str:
    """Text that Plotly shows as it is, not as markup or as a placeholder of a template."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def date_labels(dates: pd.DatetimeIndex) -> Labels:
    """Dates for an axis. As numbers, Plotly would shift them into the browser's time zone."""
    unit: Literal["D", "s"] = "D" if dates.is_normalized else "s"
    return np.asarray(np.datetime_as_string(dates.to_numpy(), unit))


def figure(traces: list[Trace], height: int = 340, **layout: Any) -> Figure:
    """Traces with tight margins and the legend on top. Keywords are Plotly layout properties."""
    defaults = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
    }
    return {"data": traces, "layout": defaults | layout}
