"""The parts of the Classifiers page."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from regimes.learn.compare.comparison import Comparison
from regimes.learn.compare.entry_points import catalogue_for, default_models
from regimes.learn.compare.models import BASELINE
from regimes.learn.prepare.table_task import TableTask
from regimes.ui.learn.files import KEPT, upload_table
from regimes.ui.learn.reasons import show_differences, show_regions, show_row
from regimes.ui.learn.results import (
    choose_model,
    compared,
    show_leaderboard,
    show_mistakes,
    show_notices,
    show_predictions,
)
from regimes.ui.learn.settings import choose_settings
from regimes.ui.memory import remember
from regimes.ui.shell import lazy_tabs

_MODELS_HELP = (
    "NB: naive Bayes. LDA and QDA: linear and quadratic discriminant analysis. "
    "SVC and SVR: support vector machines for classes and for quantities."
)


def choose_comparison(task: TableTask) -> Comparison:
    """The controls for the models, and their comparison."""
    catalogue = catalogue_for(task)
    names = {key: model.name for key, model in catalogue.items() if key != BASELINE}
    usual = remember("table_usual_models", task, lambda: default_models(task), keep=1)
    with st.container(horizontal=True):
        with st.popover("Models", icon=":material/checklist:"), st.container(width=420):
            keys = st.pills(
                "Models to compare",
                names,
                selection_mode="multi",
                default=usual,
                format_func=names.__getitem__,
                key=f"table_models:{'+'.join(usual)}",
                help=_MODELS_HELP,
                **KEPT,
            )
        with st.popover("Settings", icon=":material/tune:"), st.container(width=420):
            settings = choose_settings("table", [catalogue[key] for key in keys], task.classes)
    return compared("table", task, catalogue, keys, settings)


def show_comparison(comparison: Comparison) -> None:
    show_notices(comparison.notices)
    show_leaderboard(comparison, leave_out="weighted_f1")
    errors = partial(show_mistakes, "table")
    parts: dict[str, Callable[[Comparison], None]] = {"Predicted against actual": errors}
    if comparison.task.classes:
        parts = {
            "Mistakes": errors,
            "Decision regions": show_regions,
            "Why they differ": show_differences,
            "One row": show_row,
        }
        if isinstance(comparison.task, TableTask) and len(comparison.task.numbers) < 2:
            del parts["Decision regions"]
    parts["Score a file"] = _score_file
    key = "table_view" if comparison.task.classes else "table_fit_view"
    lazy_tabs(key, {name: partial(show, comparison) for name, show in parts.items()})


def _score_file(comparison: Comparison) -> None:
    model = choose_model("table", comparison)
    hint = "It needs the columns in use, but not the target. The model learns from every row."
    if table := upload_table("File to score", "table_new", hint, comparison.task.decimal):
        show_predictions("table", comparison, model, table)
