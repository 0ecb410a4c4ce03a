import json

import plotly.graph_objects as go
import plotly.io

import regimes
from regimes.charts.history import history_chart
from regimes.ui.quick_figure import QuickFigure


def test_it_sends_what_a_plain_figure_would():
    chart = history_chart(regimes.detect(regimes.sample_prices()))
    quick, plain = (
        json.loads(plotly.io.to_json(kind(chart).to_dict(), validate=False))
        for kind in (QuickFigure, go.Figure)
    )
    assert quick == plain
