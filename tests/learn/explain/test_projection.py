import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import regimes
from regimes.charts.learn.projection import MOST_POINTS, Cloud, cloud_chart


def chart_of(projection):
    task, points = projection.task, projection.held_out
    return cloud_chart(Cloud(task, task.validation.tested, points.to_numpy(), list(points)))


def test_iris_gives_fishers_axes(iris):
    projection = regimes.project(iris, "species", axes=3)
    peer = LinearDiscriminantAnalysis().fit(iris.iloc[:, :4], iris["species"])
    assert projection.points.shape == (150, 2)
    assert projection.lda.shares.tolist() == pytest.approx(peer.explained_variance_ratio_, abs=1e-3)
    for ours, theirs in zip(projection.points, peer.transform(iris.iloc[:, :4]).T, strict=True):
        assert abs(np.corrcoef(projection.points[ours], theirs)[0, 1]) > 0.999
    assert projection.lda.loadings["LD1"].idxmax() == "petal length (cm)"
    assert projection.pca.shares.iloc[0] == pytest.approx(0.7296, abs=1e-4)
    assert projection.separates
    assert (projection.held_out.corrwith(projection.points) > 0.98).all()


@pytest.mark.parametrize("seed", range(5))
def test_noise_separates_only_in_sample(seed):
    side = np.arange(60) % 2
    noise = pd.DataFrame(np.random.default_rng(seed).normal(size=(60, 50))).assign(label=side)
    projection = regimes.project(noise, "label")
    assert not projection.separates
    assert not projection.differs
    assert abs(projection.points["LD1"].corr(noise["label"])) > 0.65
    assert abs(projection.held_out["LD1"].corr(noise["label"])) < 0.35


def test_beating_a_guess_is_not_separating(random):
    y = np.arange(3000) % 25
    projection = regimes.project(pd.DataFrame({"x": random.normal(y, 3), "age": y}), "age")
    assert (projection.beats_guessing, projection.differs) == (True, True)
    assert not projection.separates
    assert "age looks like a quantity" in projection.notices[0].message


def test_a_rare_class_can_differ_without_separating(random):
    rare = random.random(3000) < 0.03
    projection = regimes.project(pd.DataFrame({"x": random.normal(rare * 0.8), "y": rare}), "y")
    assert (projection.separates, projection.differs) == (False, True)


@pytest.mark.parametrize(("n_classes", "axes", "kind"), [(2, 1, "scatter"), (5, 3, "scatter3d")])
def test_axes_are_one_fewer_than_classes_and_at_most_three(random, n_classes, axes, kind):
    frame = pd.DataFrame(random.normal(size=(100, 6))).assign(y=np.arange(100) % n_classes)
    projection = regimes.project(frame, "y", axes=9)
    assert projection.points.shape == (100, axes)
    traces = chart_of(projection)["data"]
    assert {trace["type"] for trace in traces} == {kind}
    assert any(trace.get("fill") == "tozeroy" for trace in traces) == (axes == 1)


def test_the_download_lines_coordinates_up_with_their_rows(table):
    table.loc[0, "label"] = None
    projection = regimes.project(table[:150], "label", test=table[150:])
    rows = projection.table
    assert rows["signal"].tolist() == table["signal"][1:].tolist()
    assert rows["LD1"].notna().tolist() == [True] * 149 + [False] * 50
    assert rows["LD1 held out"].corr(rows["signal"]) > 0.95


def test_hover_shows_the_row_as_text_and_large_clouds_are_sampled(random):
    names = np.resize(["<b>a</b>", "%{x}"], 5000)
    frame = pd.DataFrame({"<i>x</i>": random.normal(size=5000), "y": names})
    points = [t for t in chart_of(regimes.project(frame, "y"))["data"] if t["mode"] == "markers"]
    assert sum(len(trace["x"]) for trace in points) == MOST_POINTS
    assert [trace["name"] for trace in points] == ["%&#123;x}", "&lt;b&gt;a&lt;/b&gt;"]
    title, _, cell = points[0]["text"][0].split("<br>")
    row = int(title.removeprefix("<b>Row ").removesuffix("</b>").replace(",", ""))
    assert cell == f"&lt;i&gt;x&lt;/i&gt;: {frame.iat[row - 1, 0]:.6g}"
