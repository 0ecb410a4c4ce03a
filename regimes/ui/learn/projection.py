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
from regimes.learn.models import BASELINE, SAME_AS_TODAY
from regimes.learn.projection import Axes, Projection, project_task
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
    with progress_bar("Finding and testing the axes") as progress:
        return remember("table_axes", subject.key, lambda: project_task(subject.task, progress), 1)


def show_separation(projection: Projection) -> None:
    """Whether the classes come apart on rows that the axes have not seen."""
    show_notices(projection.notices)
    comparison = projection.comparison
    scores = comparison.scores[comparison.metric]
    measure = in_a_sentence(comparison.metric)
    finding = "The classes differ, but overlap" if projection.differs else "No separation"
    message = (
        f"**{'The classes separate' if projection.separates else finding}.** "
        f"On held-out rows, LDA's {measure} is {level(scores['lda'])}, against "
        f"{level(scores[BASELINE])} for always naming the commonest class."
    )
    good = projection.separates
    if projection.differs and not good:
        message += f" Its AUC is {comparison.scores.at['lda', 'auc']:.2f}, and guessing gives 0.50."
    elif not good and scores["lda"] > scores[BASELINE]:
        message += " That much could be chance."
    if SAME_AS_TODAY in scores:
        good = good and comparison.verdict.beats_baseline
        outcome = "LDA beats" if good else "LDA does not clearly beat"
        message += f" {outcome} “same as today”, at {level(scores[SAME_AS_TODAY])}."
    show_verdict(message, good)


def show_axes(projection: Projection) -> None:
    """LDA beside PCA, then the columns behind each of LDA's axes."""
    task, most = projection.task, len(projection.lda.shares)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        fixed = {"required": True, **KEPT}
        count = st.segmented_control(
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

    fitted = np.arange(len(task.rows))
    rows, points = (
        (task.validation.tested, shown.held_out) if kind == _POINTS[0] else (fitted, shown.points)
    )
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
    remarks = ["Hover over a point to see its row."]
    if count != 1:
        remarks.append(f"An ellipse would hold {percent(ELLIPSE_SHARE)} of a Gaussian class.")
    if max(len(rows), len(fitted)) > MOST_POINTS:
        remarks.append(f"At most {MOST_POINTS:,} random rows are drawn. The download has all.")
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
