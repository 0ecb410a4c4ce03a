"""Why classifiers answer as they do: their regions, the classes' shapes, and one row in full."""

import math

import numpy as np
import pandas as pd
import streamlit as st

from regimes.charts.learn.parts import bar_chart, matrix_chart
from regimes.charts.learn.regions import region_chart
from regimes.errors import InputError
from regimes.learn.compare.comparison import Comparison
from regimes.learn.explain.explanation import Explanation, explain_row
from regimes.learn.explain.profiles import Assumption, Profiles, profile
from regimes.learn.explain.regions import MOST_ROWS, decision_regions
from regimes.learn.prepare.table_task import TableTask
from regimes.learn.wording import listed
from regimes.ui.learn.files import KEPT
from regimes.ui.learn.results import choose_model, derived, in_grid, show_figures
from regimes.ui.widgets import draw, note, problem, show_frame

_BAYES = (
    "Posterior = prior × likelihood, divided by the sum of that over the classes. "
    "The likelihood says how typical this row would be of each class."
)
_DISTANCES = (
    "The signed distance from each boundary of the predicted class, positive on its side. "
    "A decision value under 1 lies inside the margin."
)
_SUMMED = "All columns add up to its lead, with {:+z.2f} from the priors or the intercept."
_ONE_AT_A_TIME = (
    "This model is no sum over columns, so a bar is the lead that is lost when that column alone "
    "takes the values of other rows."
)
_COLUMNS_SHOWN = 10


def show_regions(comparison: Comparison) -> None:
    task = _table_task(comparison)
    telling = _profiles(comparison).separation[task.numbers].nlargest(2).index
    with st.container(horizontal=True):
        across, up = (
            st.selectbox(
                label,
                task.numbers,
                task.numbers.index(name),
                key=f"table_{label}:{hash(task)}",
                width=300,
                **KEPT,
            )
            for label, name in zip(("Across", "Up"), telling, strict=True)
        )
    models = tuple(key for key in comparison.models if key in comparison.usable)
    plane = derived("table_regions", comparison, decision_regions, (across, up), models)
    rows = f", from {MOST_ROWS} random rows" if len(task.rows) > MOST_ROWS else ""
    st.caption(
        f"Each model is trained again on these two columns alone{rows}. For an SVM, rings mark "
        "the support vectors and dashes the margins."
    )
    for cell, key in in_grid(models, 3):
        with cell:
            region = plane.regions[key]
            st.markdown(f"**{region.name}**")
            if region.failure:
                problem(region.failure)
            else:
                chart = region_chart(plane, region, task.classes)
                draw(chart, f"Decision regions of {region.name}", f"table_region_{key}")


def show_differences(comparison: Comparison) -> None:
    found = _profiles(comparison)
    left, right = st.columns(2, gap="medium")
    with left:
        claim = "Naive Bayes assumes that columns are independent within a class"
        _show_assumption(claim, found.independence, "LDA and QDA allow for such links.")
    with right:
        claim = "LDA assumes that all classes have the same covariance"
        _show_assumption(claim, found.equal_covariances, "QDA gives each class its own.")
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("Priors", False)
        priors = pd.DataFrame({"Prior": found.priors, "Rows": found.rows}).rename_axis("Class")
        show_figures(priors, "%.4f", "Each class's prior", Rows="%d")
    with right:
        st.subheader("Correlations", False, help="Blue is positive, and red negative.")
        name = st.selectbox("Within class", found.correlations, width=300)
        correlations = found.correlations[name]
        draw(matrix_chart(correlations, correlations, "z.2f"), "Correlations within the class")
    moments = {"Means": found.means, "Variances": found.variances}
    for cell, title in zip(st.columns(2, gap="medium"), moments, strict=True):
        with cell:
            st.subheader(title, False, help="In the table's own units, with gaps filled.")
            show_figures(moments[title].T, "%.6g", f"{title} of each class")


def show_row(comparison: Comparison) -> None:
    task = _table_task(comparison)
    with st.container(horizontal=True):
        model = choose_model("table", comparison)
        first, key = int(task.rows[0]) + 1, f"table_row:{hash(task)}"
        number = st.number_input("Row", 1, len(task.frame), first, key=key, width=160, **KEPT)
    rows = np.flatnonzero(task.rows == number - 1)
    if not len(rows):
        raise InputError(f"Row {number:,} was set aside. Choose another.")
    show_frame(task.locate(rows)[1], hide_index=True, alt="The row")
    explanation = derived("table_explained", comparison, explain_row, model, int(rows[0]))
    actual = task.classes[task.y[rows[0]]]
    note(f"Trained on all rows, the model says {explanation.predicted}. The table says {actual}.")
    left, right = st.columns(2, gap="medium")
    with left:
        _show_contributions(explanation)
    with right:
        st.subheader("The model's figures", False)
        _show_workings(explanation)


def _show_contributions(explanation: Explanation) -> None:
    found = explanation.contributions
    st.subheader("The columns that decided", False)
    strongest = found.columns.head(_COLUMNS_SHOWN)
    ahead, behind = (
        listed(strongest.index[side][:3]) or "no column" for side in (strongest > 0, strongest < 0)
    )
    st.text(
        f"For {explanation.predicted}: {ahead}.\nFor the runner-up, {found.runner_up}: {behind}."
    )
    draw(bar_chart(strongest), "Each column's push towards the answer", "table_contributions")
    unit = "log odds" if explanation.distances is None else "decision values"
    method = _ONE_AT_A_TIME if found.rest is None else _SUMMED.format(found.rest)
    st.caption(f"A bar to the right speaks for the answer, in {unit}. {method}")


def _show_workings(explanation: Explanation) -> None:
    if explanation.distances is not None:
        st.caption(_DISTANCES)
        names = {"against": "Against", "distance": "Signed distance", "decision": "Decision value"}
        distances = explanation.distances.rename(columns=names).set_index("Against")
        show_figures(distances, "%.3f", "Signed distances")
        return
    bayes = explanation.bayes
    assert bayes is not None
    table = pd.DataFrame({"Class": bayes.index, "Posterior": bayes["posterior"]})
    if "prior" in bayes:
        st.caption(_BAYES)
        table.insert(1, "Prior", bayes["prior"])
        table.insert(2, "Likelihood", bayes["log_likelihood"].map(_from_log))
    else:
        st.caption("Logistic regression gives the posterior directly, with no likelihood.")
    config = {
        "Prior": st.column_config.NumberColumn(format="%.4f"),
        "Posterior": st.column_config.ProgressColumn(None, format="%.4f", min_value=0, max_value=1),
    }
    show_frame(table, hide_index=True, column_config=config, alt="Bayes' theorem for the row")


def _show_assumption(claim: str, assumption: Assumption, remedy: str) -> None:
    with st.container(border=True, height="stretch"):
        outcome = ":green[Nothing speaks against it.]" if assumption.holds else ":orange[Not here.]"
        st.markdown(f"**{claim}.** {outcome}")
        st.text(assumption.evidence if assumption.holds else f"{assumption.evidence} {remedy}")


def _profiles(comparison: Comparison) -> Profiles:
    return derived(
        "table_profiles",
        comparison,
        lambda _: profile(_table_task(comparison), comparison.settings),
    )


def _table_task(comparison: Comparison) -> TableTask:
    assert isinstance(comparison.task, TableTask)
    return comparison.task


def _from_log(logarithm: float) -> str:
    """Written from its logarithm, since a likelihood can be too small for a float."""
    if abs(logarithm) < 700:
        return f"{math.exp(logarithm):.4g}"
    power, rest = divmod(logarithm / math.log(10), 1)
    return f"{10**rest:.4g}e{power:+.0f}"
