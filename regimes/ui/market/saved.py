"""Keeping a model, and using one that was kept."""

import streamlit as st

from regimes.market.fit.detection import Detection
from regimes.market.saved.applying import Applied, saved_model
from regimes.market.saved.file import model_file
from regimes.ui import controls
from regimes.ui.market.notices import show_fit_notices
from regimes.ui.uploads import KeptFile, upload_file
from regimes.ui.widgets import download_json, note
from regimes.words.regimes import model_line
from regimes.words.saved import saved_line


def choose_model_file() -> KeptFile | None:
    """Its place in the sidebar."""
    with st.sidebar:
        if not controls.toggle("Use a saved model", "saved"):
            return None
        hint = (
            "The file from Download model, or from `regimes fit --save`. It applies to this page."
        )
        return upload_file("Saved model", "model_file", hint)


def introduce_model(applied: Applied) -> None:
    """What it is, and whether it still fits."""
    note(f"{saved_line(applied)} {model_line(applied.study.settings)}", ":gray[:material/lock:]")
    show_fit_notices(applied)


def download_model(detection: Detection) -> None:
    """The fit to the whole history."""
    name = f"model-{detection.current.date[:10]}.json"
    download_json("Download model", lambda: model_file(saved_model(detection)), name)
