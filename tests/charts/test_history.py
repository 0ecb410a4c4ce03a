import numpy as np

import regimes
from markets import as_prices, damaged, simulate
from regimes.charts.history import history_chart
from regimes.charts.style import date_labels
from regimes.charts.thinning import MOST_POINTS, prevailing_labels, rows_to_draw


def hover_trace(chart):
    return next(trace for trace in chart["data"] if trace["mode"] == "none" and "text" in trace)


def test_every_bar_shows_its_own_regime_and_damage_is_marked():
    frame = damaged(simulate(800))
    detection = regimes.detect(as_prices(frame))
    chart = history_chart(detection)
    expected = detection.table.set_index("date")["regime"].reindex(frame.index).fillna("No regime")
    assert hover_trace(chart)["text"].tolist() == expected.tolist()
    assert hover_trace(chart)["y"].max() < frame["price"].max() / 10  # the bad tick is not drawn

    x, by_name = date_labels(frame.index), {trace.get("name"): trace for trace in chart["data"]}
    for name in expected.unique():
        line = by_name[name]
        ends_of_moves = line["x"][1:][np.isfinite(np.diff(line["y"]))]
        assert set(ends_of_moves) == set(x[1:][expected[1:] == name])
    assert set(x[[150, 430, 520, 600, 660]]) <= set(by_name["Data notice"]["x"])


def test_a_range_shows_only_its_rows():
    detection = regimes.detect(as_prices(simulate()))
    assert len(hover_trace(history_chart(detection, "1M"))["x"]) == 24
    shown = hover_trace(history_chart(detection, "2002-01-01..2002-01-31"))["x"]
    assert (shown[0], shown[-1], len(shown)) == ("2002-01-01", "2002-01-31", 23)


def test_a_reduced_chart_keeps_extremes_and_turbulent_episodes():
    price = simulate(300_000, [0.0005], freq="min")["price"].to_numpy()
    labels = np.zeros(len(price), int)
    labels[123_457:123_460] = 2
    labels[price.argmax()] = 1
    rows = rows_to_draw(price, labels, worst=2)
    drawn = prevailing_labels(labels, rows, 3)
    assert rows[drawn != 0].tolist() == [123_459]
    assert len(rows) < MOST_POINTS
    assert {0, price.argmin(), price.argmax(), 123_456, 123_459, len(price) - 1} <= set(rows)
