"""The parts of the Projection page."""

import numpy as np
import pandas as pd
import streamlit as st

from regimes.charts.learn.projection import (
    MOST_POINTS,
    Cloud,
    cloud_chart,
    drivers_chart,
)
from regimes.charts.traces import ELLIPSE_SHARE
from regimes.learn.compare.models import BASELINE, SAME_AS_TODAY
from regimes.learn.explain.projection import APART, Axes, Projection, project_task
from regimes.ui.learn.files import KEPT
from regimes.ui.learn.results import in_a_sentence, in_grid, show_notices, show_verdict
from regimes.ui.learn.source import Subject
from regimes.ui.memory import progress_bar, remember
from regimes.ui.widgets import download_csv, draw
from regimes.words.figures import level, percent

_POINTS = ("Held out", "Fitted")
_POINTS_HELP = (
    "Held out: each row is placed by axes found without it, so noise cannot look separable. "
    "Fitted: by axes found from all rows, which flatters."
)
_AXES_HELP = "There can be one axis fewer than there are classes, and no more than columns."


def projected(subject: Subject) -> Projection:
    with st.spinner("Finding and testing the axes"), progress_bar("") as progress:
        return remember("table_axes", subject.key, lambda: project_task(subject.task, progress), 1)


def show_projection(projection: Projection) -> None:
    """The verdict is on the axes that are drawn, so it waits for their control."""
    show_notices(projection.notices)
    verdict = st.container()
    shown, held_out = _choose_axes(projection)
    with verdict:
        _show_separation(shown)
    _show_axes(shown, held_out)


def _show_separation(projection: Projection) -> None:
    comparison = projection.comparison
    scores, lda = comparison.scores[comparison.metric], comparison.scores.loc["lda"]
    good, detail = projection.separates, ""
    if good:
        finding = "The classes separate"
        axes = len(projection.held_out.columns)
        if axes < len(projection.task.classes) - 1 and (drawn := projection.apart_as_drawn) < APART:
            finding += ", but overlap in this picture"
            detail = (
                f" That takes more axes: on the {axes} drawn, {level(drawn)} of a class is "
                "nearest its own centre, on average."
            )
    elif projection.differs:
        finding = "The classes differ, but overlap"
        if not projection.beats_guessing:
            detail = f" Its AUC is {lda['auc']:.2f}, and guessing gives 0.50."
        elif comparison.metric == "accuracy":
            detail = f" It finds {level(lda['balanced_accuracy'])} of a class, on average."
    else:
        finding = "No separation"
        if scores["lda"] > scores[BASELINE]:
            detail = " That much could be chance."
        detail += " LDA cannot see classes that differ only in spread: try QDA, in Classifiers."
    message = (
        f"**{finding}.** On held-out rows, LDA's {in_a_sentence(comparison.metric)} is "
        f"{level(scores['lda'])}, against {level(scores[BASELINE])} for always naming the "
        f"commonest class.{detail}"
    )
    if SAME_AS_TODAY in scores:
        beats = projection.beats_guessing and comparison.verdict.beats_baseline
        good = good and beats
        outcome = "LDA beats" if beats else "LDA does not clearly beat"
        message += f" {outcome} “same as today”, at {level(scores[SAME_AS_TODAY])}."
    show_verdict(message, good)


def _choose_axes(projection: Projection) -> tuple[Projection, bool]:
    """The axes to draw, and whether with the held-out points."""
    most = len(projection.lda.shares)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        fixed = {"required": True, **KEPT}
        count = most > 1 and st.segmented_control(
            "Axes",
            range(1, most + 1),
            default=min(most, 2),
            key=f"table_axes:{most}",
            help=_AXES_HELP,
            **fixed,
        )
        kind = st.segmented_control(
            "Points", _POINTS, default=_POINTS[0], key="table_points", help=_POINTS_HELP, **fixed
        )
        shown = projection.first(count or 1)
        download_csv("Download coordinates", lambda: shown.table, "coordinates.csv")
    return shown, kind == _POINTS[0]


def _show_axes(shown: Projection, held_out: bool) -> None:
    """LDA beside PCA, then the columns behind each of LDA's axes."""
    task = shown.task
    fitted = np.arange(len(task.rows))
    rows, points = (task.validation.tested, shown.held_out) if held_out else (fitted, shown.points)
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("LDA", False, help="The axes along which the classes lie furthest apart.")
        cloud = Cloud(task, rows, points.to_numpy(), _titles(shown.lda, "separation"))
        draw(cloud_chart(cloud), "The rows on the discriminant axes")
    with right:
        hint = "The axes along which the rows vary most, found without the classes."
        st.subheader("PCA, for contrast", False, help=hint)
        cloud = Cloud(task, fitted, shown.pca.points.to_numpy(), _titles(shown.pca, "variance"))
        draw(cloud_chart(cloud), "The rows on the principal components")
    remarks = []
    if len(shown.lda.shares) > 1:
        remarks.append(f"An ellipse would hold {percent(ELLIPSE_SHARE)} of a Gaussian class.")
    if max(len(rows), len(fitted)) > MOST_POINTS:
        remarks.append(f"At most {MOST_POINTS:,} random rows are drawn. The download has all.")
    if remarks:
        st.caption(" ".join(remarks))
    _show_drivers(shown.lda.loadings)


def _show_drivers(loadings: pd.DataFrame) -> None:
    st.subheader("What drives each axis", False)
    for cell, name in in_grid(list(loadings), max(len(loadings.columns), 2)):
        with cell:
            st.caption(f"Each column's correlation with {name}")
            draw(drivers_chart(loadings[name]), f"The columns behind {name}", f"table_{name}")


def _titles(axes: Axes, whole: str) -> list[str]:
    of = f" of the {whole}" if len(axes.shares) < 3 else ""
    return [f"{name}: {level(share)}{of}" for name, share in axes.shares.items()]
