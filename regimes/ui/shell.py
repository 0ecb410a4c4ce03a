"""What every page has: its title, the menu, and one place where unusable input is explained."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from regimes.errors import InputError
from regimes.ui.widgets import problem

# Drawn by hand, because st.navigation loses direct links to pages/ after a cold start.
PAGES = {
    "Regimes": ("app.py", "candlestick_chart"),
}
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding-top: 2.8rem; max-width: 1500px; }
[data-testid="stSidebarHeader"] { height: 2.2rem; margin-bottom: 0; }
</style>"""


@contextmanager
def page(name: str) -> Iterator[None]:
    """Wraps the whole of a page's script. `name` is a key of PAGES."""
    title = name if name == "Regimes" else f"{name} · Regimes"
    st.set_page_config(title, "📈", layout="wide")
    st.html(_STYLE)
    with st.sidebar.container(gap=None):
        for label, (script, icon) in PAGES.items():
            st.page_link(script, label=label, icon=f":material/{icon}:", width="stretch")
    with explained():
        yield


@contextmanager
def explained() -> Iterator[None]:
    """Unusable input ends this part of the page with its message. The rest still draws."""
    try:
        yield
    except InputError as error:
        problem(str(error))
