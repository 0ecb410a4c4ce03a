"""The controls for the models' settings. Each appears only where a chosen model reads it."""

from collections.abc import Collection
from typing import Any

import pandas as pd
import streamlit as st

from regimes.data.output.export import without_formulas
from regimes.learn.compare.models import Model, settings_used
from regimes.learn.compare.settings import KERNELS, RANGES, ModelSettings
from regimes.ui.learn.files import KEPT

#: Each number's label, step and help.
_NUMBERS: dict[str, tuple[str, float, str]] = {
    "smoothing": (
        "Smoothing",
        0.1,
        "Added to every count: 1 is Laplace's rule, less is Lidstone's.",
    ),
    "variance_smoothing": ("Variance smoothing", 0.01, "Added to Gaussian NB's scaled variances."),
    "threshold": ("Bernoulli threshold", 0.25, "In standard deviations above a column's mean."),
    "shrinkage": ("Shrinkage", 0.02, "Steadies LDA's and QDA's covariances. At 1 they are round."),
    "C": ("C", 0.5, "The cost of a training error. Larger values fit the rows more closely."),
    "gamma": ("gamma", 0.05, "Larger values make a kernel more local. Automatic is 1 / columns."),
    "degree": ("Degree", 1, "Of the polynomial kernel."),
    "coef0": ("coef0", 0.5, "The constant inside the polynomial and sigmoid kernels."),
    "nu": ("nu", 0.05, "At least this share of the rows become support vectors."),
    "tolerance": ("Tolerance", 0.001, "A solver stops once it is this close."),
    "kernel_rows": ("Most rows for a kernel SVM", 1000, "Larger tables are sampled down to this."),
}
_PRIORS = {"observed": "As in the training rows", "equal": "Equal", "custom": "My own"}
_PENALTY_HELP = "l1 drives the weights of weak columns to zero."


def choose_settings(
    prefix: str, models: Collection[Model], classes: tuple[str, ...]
) -> ModelSettings:
    chosen: dict[str, Any] = {"kernel": ModelSettings.kernel}
    if any("kernel" in model.uses for model in models):
        label = "Kernel of NuSVC" if classes else "Kernel of SVR and NuSVR"
        usual, key = list(KERNELS).index(ModelSettings.kernel), f"{prefix}_kernel"
        chosen["kernel"] = st.selectbox(label, KERNELS, usual, KERNELS.__getitem__, key, **KEPT)
    used = {name for model in models for name in settings_used(model, chosen["kernel"])}
    if "priors" in used:
        chosen["priors"] = _choose_priors(prefix, classes)
    with st.container(horizontal=True):
        chosen |= {name: _choose_number(prefix, name) for name in _NUMBERS if name in used}
    if "penalty" in used:
        options = {"key": f"{prefix}_penalty", "help": _PENALTY_HELP, "horizontal": True, **KEPT}
        chosen["penalty"] = st.radio("Penalty of LinearSVC", ("l2", "l1"), **options)
    return ModelSettings(**chosen)


def _choose_number(prefix: str, name: str) -> float | None:
    label, step, hint = _NUMBERS[name]
    value: float | None = st.number_input(
        label,
        *RANGES[name],
        getattr(ModelSettings, name),
        step,
        "%d" if isinstance(step, int) else "%g",
        f"{prefix}_{name}",
        hint,
        placeholder="Automatic",
        width=190,
        **KEPT,
    )
    return value


def _choose_priors(prefix: str, classes: tuple[str, ...]) -> str | dict[str, float]:
    hint = "How likely each class is before a row is seen. Naive Bayes, LDA and QDA use it."
    key = f"{prefix}_priors:{hash(classes)}"
    kind = st.selectbox("Class priors", _PRIORS, 0, _PRIORS.__getitem__, key, hint, **KEPT)
    if kind != "custom":
        return str(kind)
    # An editor forgets its edits once it is out of sight, so it then starts from the last ones.
    state, editor = st.session_state, f"{key}:editor"
    if editor not in state:
        state[f"{key}:start"] = state.get(f"{key}:weights", 1.0)
    edited = st.data_editor(
        without_formulas(pd.DataFrame({"Class": classes, "Weight": state[f"{key}:start"]})),
        hide_index=True,
        disabled=["Class"],
        column_config={"Weight": st.column_config.NumberColumn(min_value=0.001, required=True)},
        key=editor,
    )
    state[f"{key}:weights"] = weights = edited["Weight"].tolist()
    return dict(zip(classes, weights, strict=True))
