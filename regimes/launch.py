"""Start the dashboard."""

import gc
import sys
from pathlib import Path
from subprocess import Popen
from threading import Thread

import regimes
from regimes.errors import InputError
from regimes.hmm import precompile
from regimes.threads import one_core


def launch(streamlit_options: list[str]) -> None:
    """Serve until interrupted, then exit the process.

    Streamlit reads the theme and safe defaults from .streamlit/ beside the script, whatever the
    working folder. `streamlit_options` override them.
    """
    compiling = precompile.begin()  # first, so that it runs while Streamlit loads

    from streamlit.web import cli as streamlit_cli

    from regimes.ui.server import memory_budget, prepare_process

    try:
        memory_budget()
    except InputError as error:  # now, and not on a visitor's page
        print(f"regimes: {error}", file=sys.stderr)
        sys.exit(2)
    prepare_process()
    package = Path(__file__).parent
    in_wheel = package / "_app" / "app.py"
    script = in_wheel if in_wheel.exists() else package.parent / "app.py"
    Thread(target=_warm_up, args=(compiling,), daemon=True).start()
    streamlit_cli.main(["run", str(script), *streamlit_options], prog_name="streamlit")


def _warm_up(compiling: Popen[bytes] | None) -> None:
    """Load what the first page needs while the browser starts."""
    prices = regimes.sample_prices()
    if compiling:
        precompile.wait_for(compiling)
    with one_core():
        regimes.detect(prices).plot()
    gc.freeze()  # Streamlit collects garbage after every rerun, and need not search the libraries
