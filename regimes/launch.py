"""Start the dashboard."""

import gc
import sys
from pathlib import Path
from threading import Thread

from streamlit.web import cli as streamlit_cli

import regimes
from regimes.errors import InputError
from regimes.threads import one_core
from regimes.ui.server import memory_budget, prepare_process


def launch(streamlit_options: list[str]) -> None:
    """Serve until interrupted, then exit the process.

    Streamlit reads the theme and safe defaults from .streamlit/ beside the script, whatever the
    working folder. `streamlit_options` override them.
    """
    try:
        memory_budget()
    except InputError as error:  # now, and not on a visitor's page
        print(f"regimes: {error}", file=sys.stderr)
        sys.exit(2)
    prepare_process()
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
