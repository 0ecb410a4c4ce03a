"""A figure that Streamlit sends without copying each of its labels."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from regimes.charts.style import Figure


class QuickFigure(go.Figure):
    """Plotly deep-copies text arrays item by item, which doubles the time to send a price chart."""

    def __init__(self, figure: Figure) -> None:
        texts = [
            {name: values.tolist() for name, values in trace.items() if _is_text_array(values)}
            for trace in figure["data"]
        ]
        rest = [
            {name: value for name, value in trace.items() if not _is_text_array(value)}
            for trace in figure["data"]
        ]
        super().__init__(rest, figure["layout"])
        self._texts = texts

    def to_dict(self) -> Figure:
        figure: Figure = super().to_dict()
        for trace, texts in zip(figure["data"], self._texts, strict=True):
            trace.update(texts)
        return figure


def _is_text_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind == "U"
