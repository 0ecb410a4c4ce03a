"""The views of a comparison that tables and texts share."""

import math
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from regimes.charts.learn.mistakes import (
    calibration_chart,
    confusion_chart,
    predicted_chart,
    roc_chart,
)
from regimes.errors import InputError, Notice
from regimes.learn.compare.comparison import Comparison, compare
from regimes.learn.compare.models import Model
from regimes.learn.compare.settings import ModelSettings
from regimes.learn.compare.significance import LEVEL
from regimes.learn.explain.mistakes import mistakes
from regimes.learn.prepare.task import Task
from regimes.learn.wording import counted, listed, p_text
from regimes.ui.learn.files import KEPT, NamedTable
from regimes.ui.memory import progress_bar, remember, shelf_of
from regimes.ui.widgets import download_csv, draw, heading, note, show_frame
from regimes.words.figures import ABSENT, number

Item = TypeVar("Item")
#: Each metric's name and meaning.
METRICS = {
    "accuracy": ("Accuracy", "The share of rows given the right class."),
    "unseen_accuracy": ("Accuracy, new rows", "On the test rows that have no twin in training."),
    "balanced_accuracy": ("Balanced accuracy", "The mean over classes of the share found."),
    "f1": ("F1", "Precision and recall in one figure, with each class counting the same."),
    "weighted_f1": ("Weighted F1", "F1 with each class counting by its size."),
    "auc": ("AUC", "The chance that a row of a class ranks above another row. Guessing gives 0.5."),
    "log_loss": ("Log loss", "The surprise at the true class. Lower is better."),
    "r2": ("R²", "The share of the target's variance that is explained."),
    "unseen_r2": ("R², new rows", "On the test rows that have no twin in training."),
    "rmse": ("RMSE", "The root of the mean squared error, in the target's units."),
    "mae": ("MAE", "The mean absolute error, in the target's units."),
}
_ROUTINE = ("constant", "empty", "identifier", "free_text", "date", "order", "left_out")
_PREVIEW_ROWS = 200


def introduce(title: str, task: Task, inputs: str, remark: str = "") -> None:
    heading(title)
    kind = f" ({len(task.classes)} classes)" if task.classes else ""
    with st.container(key="what_was_read"):
        st.text(
            f"Predicting {task.target}{kind} from {inputs} in {counted(len(task.rows))}. "
            f"Tested on {task.validation.description}."
        )
    if remark:
        note(remark)


def show_notices(notices: Sequence[Notice]) -> None:
    if routine := [notice.message for notice in notices if notice.kind in _ROUTINE]:
        note(" ".join(routine))
    for notice in notices:
        if notice.kind not in _ROUTINE:
            note(notice.message, ":orange[:material/warning:]")


def show_verdict(message: str, good: bool) -> None:
    """`message` is in the product's own words."""
    show, icon = (st.success, "check_circle") if good else (st.warning, "do_not_disturb_on")
    show(message, icon=f":material/{icon}:")


def compared(
    prefix: str,
    task: Task,
    catalogue: Mapping[str, Model],
    keys: Collection[str],
    settings: ModelSettings,
) -> Comparison:
    """Only the models whose settings changed run again."""
    shelf = shelf_of("comparisons")
    earlier: Comparison | None = shelf.get(prefix)
    with st.spinner("Training and testing the models"), progress_bar("") as progress:
        comparison = compare(task, catalogue, keys, settings, progress, earlier)
    if earlier and earlier.trials == comparison.trials and earlier.settings == settings:
        return earlier  # with the models that it has fitted since
    shelf[prefix] = comparison
    return comparison


def derived(
    shelf: str, comparison: Comparison, compute: Callable[..., Item], *more: Hashable
) -> Item:
    """`compute(comparison, *more)`, kept until any of them changes."""
    with st.spinner("Working"):
        return remember(shelf, (comparison, *more), lambda: compute(comparison, *more), keep=1)


def show_leaderboard(comparison: Comparison, leave_out: str) -> None:
    """The verdict, then the models from best to worst. `leave_out` is a metric."""
    verdict, scores = comparison.verdict, comparison.scores
    show_verdict(verdict.message, verdict.beats_baseline)
    scores = scores.loc[list(dict.fromkeys([*verdict.ranking, *scores.index]))]
    board = {
        "Model": scores["model"],
        "Against the leader": [_standing(comparison, k) for k in scores.index],
    }
    config = {"Model": st.column_config.Column(pinned=True)}
    # What the models are ranked by comes first, since a phone shows only one of them.
    for metric in dict.fromkeys([comparison.metric, *METRICS]):
        name, meaning = METRICS[metric]
        if metric in scores and metric != leave_out:
            spreads = scores.get(f"{metric}_sd", [math.nan] * len(scores))
            board[name] = [
                _spelled(metric, *pair) for pair in zip(scores[metric], spreads, strict=True)
            ]
            config[name] = st.column_config.Column(help=meaning)
    board["Seconds"] = [number(seconds) for seconds in scores["seconds"]]
    if len(verdict.ranking) < len(scores):
        board["Why not"] = scores["note"].where(~scores.index.isin(verdict.ranking), "")
    table = pd.DataFrame(board)
    show_frame(table, height="content", hide_index=True, column_config=config, alt="Leaderboard")
    ranked = f"Ranked by {in_a_sentence(comparison.metric)}. "
    if len(comparison.task.validation.folds) > 1:
        ranked += "± is the spread over folds. p is from a t-test that allows for their overlap."
    else:
        ranked += "p is from a paired t-test over the test rows."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(ranked, width="stretch")
        download_csv("Download scores", lambda: comparison.scores, "scores.csv")
    for message, names in scores[scores["note"] != ""].groupby("note", sort=False)["model"]:
        note(f"{listed(names)}: {message}")


def choose_model(prefix: str, comparison: Comparison) -> str:
    """One of the models that ran. The choice holds from tab to tab."""
    if not comparison.usable:
        raise InputError("No model ran, so there is nothing to show. Choose other models.")
    names = {key: comparison.models[key].name for key in comparison.usable}
    key = f"{prefix}_model:{hash(frozenset(names))}:{hash(comparison.task)}"
    return str(st.selectbox("Model", names, 0, names.__getitem__, key, width=300, **KEPT))


def show_mistakes(prefix: str, comparison: Comparison) -> None:
    """On rows that the model had not seen."""
    task, model = comparison.task, choose_model(prefix, comparison)
    if not task.classes:
        answers = comparison.trials[model].answers
        assert answers is not None
        chart = predicted_chart(task.y[task.validation.tested], answers.predicted, task.target)
        st.caption("Held-out rows. A perfect model would put every one on the dotted line.")
        draw(chart, "Predicted against actual values")
        return
    found = derived(f"{prefix}_mistakes", comparison, mistakes, model)
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("Confusion matrix", False, help="Held-out rows, by actual and given class.")
        draw(confusion_chart(found), "Confusion matrix")
    with right:
        hint = "Precision: how often this answer is right. Recall: how much of the class is found."
        st.subheader("Each class", False, help=hint)
        table = found.per_class.rename(columns=str.capitalize).rename_axis("Class")
        show_figures(table, "%.3f", "Precision, recall and F1 of each class", Rows="%d")
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("ROC", False, help="Each class against the rest, with the area under it.")
        draw(roc_chart(found), "ROC curves")
    with right:
        st.subheader("Calibration", False, help="On the dotted line, probabilities can be trusted.")
        if found.calibration:
            draw(calibration_chart(found), "Calibration curves")
        else:
            st.caption("This model gives no probabilities.")


def show_predictions(prefix: str, comparison: Comparison, model: str, table: NamedTable) -> None:
    with st.spinner("Scoring"):
        key = (comparison, model, table.key)
        scored, notices = remember(
            f"{prefix}_scored", key, lambda: comparison.predictions(table.frame, model), 1
        )
    answer, *chances, warning = scored.columns[len(table.frame.columns) :]
    marked = scored[warning].notna().to_numpy()
    summary = f"Scored {scored[answer].count():,} of {counted(len(scored))}."
    if marked.any():
        summary += f" {marked.sum():,} marked with a warning."
    st.text(summary)
    show_notices(notices)
    download_csv("Download predictions", lambda: scored, "predictions.csv")
    shown = scored[[answer, *([warning] if marked.any() else []), *chances, *table.frame.columns]]
    options: dict[str, Any] = {"placeholder": "", "column_config": {warning: {"width": 330}}}
    show_frame(shown.head(_PREVIEW_ROWS), hide_index=True, alt="Predictions", **options)
    if marked[_PREVIEW_ROWS:].any():
        st.caption("The first rows with a warning")
        rows = np.flatnonzero(marked)[:_PREVIEW_ROWS]
        numbered = shown.iloc[rows].set_axis(pd.Index(rows + 1, name="Row"))
        show_frame(numbered, alt="Rows with a warning", **options)
    if len(scored) > _PREVIEW_ROWS:
        st.caption("The download has every row that was read.")


def show_figures(table: pd.DataFrame, spelling: str, alt: str, **special: str) -> None:
    """A table of numbers whose names may come from a user's file."""
    config = {
        name: st.column_config.NumberColumn(format=special.get(name, spelling))
        for name in table.columns
    }
    show_frame(table, column_config=config, alt=alt)


def in_grid(items: Sequence[Item], across: int) -> Iterator[tuple[DeltaGenerator, Item]]:
    """Each item with its cell, row after row, so that a narrow screen keeps their order."""
    for start in range(0, len(items), across):
        yield from zip(st.columns(across), items[start : start + across], strict=False)


def in_a_sentence(metric: str) -> str:
    name = METRICS[metric][0]
    return name if name.isupper() else name.lower()


def _standing(comparison: Comparison, key: str) -> str:
    verdict = comparison.verdict
    if key not in verdict.ranking:
        return "Could not run"
    if key == verdict.leader:
        return "Leader"
    p_value = verdict.p_values[key]
    side = (
        "Ahead" if verdict.ranking.index(key) < verdict.ranking.index(verdict.leader) else "Behind"
    )
    return f"{side if p_value < LEVEL else 'Tied'}, {p_text(p_value)}"


def _spelled(metric: str, mean: float, spread: float) -> str:
    """Three decimals, or about four figures of an error in the target's units."""
    if pd.isna(mean):
        return ABSENT
    in_units = metric in ("rmse", "mae") and mean > 0
    decimals = max(3 - math.floor(math.log10(mean)), 0) if in_units else 3
    return " ± ".join(number(value, decimals) for value in (mean, spread) if pd.notna(value))
