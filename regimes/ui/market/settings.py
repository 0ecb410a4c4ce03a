"""The sidebar's model settings. They live in the URL and hold on every page."""

from typing import Any

import streamlit as st

from regimes.hmm.families import FAMILIES
from regimes.market.settings import (
    FEATURE_CHOICES,
    FEATURE_SETS,
    LONGEST_WINDOW,
    MODELS,
    STATE_COUNTS,
    Settings,
)
from regimes.ui import controls

_FEATURES_HELP = """What the model sees of each bar.
- **Returns and volume**: returns and volume growth over two windows
- **Returns only**: the same without volume
- **Risk**: how far the price is below its 250-bar high
- **One-bar returns**: each bar's own return"""
_MODEL_HELP = "\n".join(f"- **{family.label}**: {family.summary}" for family in FAMILIES.values())


def choose_dates() -> dict[str, Any]:
    """The `start` and `end` of `Settings`."""
    with st.sidebar.container(horizontal=True, wrap=False, gap="xsmall"):
        start = controls.optional_date("From", "start")
        return {"start": start, "end": controls.optional_date("To", "end")}


def choose_settings(outside: bool = False) -> dict[str, Any]:
    """Fields of `Settings`. The caller builds it, so that a bad one leaves every control drawn."""
    dates = choose_dates()
    with st.sidebar:
        states = controls.segments(
            "Regimes", "states", STATE_COUNTS, Settings.states, width="stretch"
        )
        sets = FEATURE_CHOICES if outside else FEATURE_SETS
        features = _named_choice("Features", sets, "features", _FEATURES_HELP)
        model = _named_choice("Model", MODELS, "model", _MODEL_HELP)
        chosen = dates | {"states": states, "features": features}
        return chosen | {"model": model} | _fine_tuning(features, model)


def _named_choice(label: str, names: dict[str, str], key: str, hint: str) -> str:
    return controls.select(
        label, key, names, format_func=names.__getitem__, help=hint, filter_mode=None
    )


def _fine_tuning(features: str, model: str) -> dict[str, Any]:
    chosen: dict[str, Any] = {}
    windowed = features in ("classic", "price")
    options = FAMILIES[model].options
    with st.expander("Fine-tune"):
        if FAMILIES[model].takes_prior:
            hint = "Counts overlapping windows as fresh evidence, which gives brief regimes."
            chosen["plain"] = controls.toggle("Textbook fit", "plain", help=hint)
        if windowed:
            chosen["windows"] = tuple(
                controls.number(f"{name.title()} window, in bars", name, bars, (1, LONGEST_WINDOW))
                for name, bars in zip(("short", "long"), Settings.windows, strict=True)
            )
        if features == "classic":
            hint = "Limits volume growth, so that quiet holidays cannot pose as a regime."
            chosen["tame_volume"] = controls.toggle("Tame volume outliers", "tame", True, help=hint)
        if "jump_penalty" in options:
            chosen["jump_penalty"] = controls.number(
                "Jump penalty", "penalty", Settings.jump_penalty, (0.0, 1e4), step=5.0
            )
    return chosen
