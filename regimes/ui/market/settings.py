"""The sidebar's model settings. They live in the URL and hold on every page."""

import datetime as dt
from typing import Any

import streamlit as st

from regimes.market.settings import FEATURE_SETS, LONGEST_WINDOW, MODELS, STATE_COUNTS, Settings
from regimes.ui.widgets import IN_URL

OPTIONAL_DATE: dict[str, Any] = {
    "value": None,
    "min_value": dt.date(1800, 1, 1),
    "max_value": dt.date(2100, 1, 1),
    "format": "YYYY-MM-DD",
    **IN_URL,
}
_FEATURES_HELP = """What the model sees of each bar.
- **Returns and volume**: returns and volume growth over two windows
- **Returns only**: the same without volume
- **Risk**: how far the price is below its 250-bar high; slow, and made for staying out of falls
- **One-bar returns**: each bar's own return"""
_MODEL_HELP = """- **Gaussian**: the standard hidden Markov model
- **Student-t**: allows extreme bars within a regime
- **Jump**: clusters with a penalty on each switch, for long regimes"""


def choose_settings() -> dict[str, Any]:
    """Fields of `Settings`. The caller builds it, so that a bad one leaves every control drawn."""
    with st.sidebar:
        start = st.date_input("From", key="start", **OPTIONAL_DATE)
        end = st.date_input("To", key="end", **OPTIONAL_DATE)
        states = st.segmented_control(
            "Regimes",
            STATE_COUNTS,
            default=Settings.states,
            required=True,
            key="states",
            width="stretch",
            **IN_URL,
        )
        features = _named_choice("Features", FEATURE_SETS, "features", _FEATURES_HELP)
        model = _named_choice("Model", MODELS, "model", _MODEL_HELP)
        chosen = {"start": start, "end": end, "states": states, "features": features}
        return chosen | {"model": model} | _fine_tuning(features, model)


def apply_settings(chosen: dict[str, Any]) -> None:
    """For a button's `on_click`: set the controls of these fields."""
    st.session_state.update(chosen)


def _named_choice(label: str, names: dict[str, str], key: str, hint: str) -> str:
    choice: str = st.selectbox(
        label, names, format_func=names.__getitem__, key=key, help=hint, filter_mode=None, **IN_URL
    )
    return choice


def _fine_tuning(features: str, model: str) -> dict[str, Any]:
    chosen: dict[str, Any] = {}
    windowed = features in ("classic", "price")
    if not windowed and model != "jump":
        return chosen
    with st.expander("Fine-tune"):
        if windowed:
            chosen["windows"] = tuple(
                st.number_input(
                    f"{name.title()} window, in bars", 1, LONGEST_WINDOW, bars, key=name, **IN_URL
                )
                for name, bars in zip(("short", "long"), Settings.windows, strict=True)
            )
        if features == "classic":
            hint = "Limits volume growth, so that quiet holidays cannot pose as a regime."
            chosen["tame_volume"] = st.toggle(
                "Tame volume outliers", value=True, key="tame", help=hint, **IN_URL
            )
        if model == "jump":
            chosen["jump_penalty"] = st.number_input(
                "Jump penalty", 0.0, 1e4, Settings.jump_penalty, 5.0, "%g", "penalty", **IN_URL
            )
    return chosen
