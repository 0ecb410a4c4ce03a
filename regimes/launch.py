"""Start the dashboard."""

from pathlib import Path

from streamlit.web import cli as streamlit_cli


def launch(streamlit_options: list[str]) -> None:
    """Serve until interrupted, then exit the process.

    Streamlit reads the theme and safe defaults from .streamlit/ beside the script, whatever the
    working folder. `streamlit_options` override them.
    """
    package = Path(__file__).parent
    in_wheel = package / "_app" / "app.py"
    script = in_wheel if in_wheel.exists() else package.parent / "app.py"
    streamlit_cli.main(["run", str(script), *streamlit_options], prog_name="streamlit")
