"""Start the dashboard."""

import gc
from pathlib import Path
from threading import Thread

from streamlit.web import cli as streamlit_cli

import regimes
from regimes.threads import one_core


def launch(streamlit_options: list[str]) -> None:
    """Serve until interrupted, then exit the process.

    Streamlit reads the theme and safe defaults from .streamlit/ beside the script, whatever the
    working folder. `streamlit_options` override them.
    """
    package = Path(__file__).parent
    in_wheel = package / "_app" / "app.py"
    script = in_wheel if in_wheel.exists() else package.parent / "app.py"
    Thread(target=_warm_up, daemon=True).start()
    streamlit_cli.main(["run", str(script), *streamlit_options], prog_name="streamlit")


def _warm_up() -> None:
    """Load, or the first time compile, what the first page needs while the browser starts."""
    with one_core():
        regimes.detect(regimes.sample_prices())
    gc.freeze()  # Streamlit collects garbage after every rerun, and need not search the libraries
