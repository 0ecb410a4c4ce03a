"""What every page has: its title, the menu, and one place where unusable input is explained."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from regimes.errors import OUT_OF_MEMORY, InputError
from regimes.ui import address, controls
from regimes.ui.server import visit
from regimes.ui.widgets import problem

# Drawn by hand, because st.navigation loses direct links to pages/ after a cold start.
PAGES = {
    "Regimes": ("app.py", "candlestick_chart"),
    "Backtest": ("pages/Backtest.py", "history"),
    "Model": ("pages/Model.py", "fact_check"),
    "Watchlist": ("pages/Watchlist.py", "format_list_bulleted"),
    "Portfolio": ("pages/Portfolio.py", "pie_chart"),
    "Projection": ("pages/Projection.py", "scatter_plot"),
    "Classifiers": ("pages/Classifiers.py", "leaderboard"),
    "Text": ("pages/Text.py", "article"),
}
_FIRST_SIDE_PAGE = "Projection"
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding-top: 3.8rem; max-width: 1500px; }
[data-testid="stSidebarHeader"] { height: 2.2rem; margin-bottom: 0; }
[class*="st-key-what_was_read"] [data-testid="stText"] { opacity: 0.7; font-size: 0.92rem; }
/* A table may be a preview, so only our own downloads hold every row. */
[data-testid="stElementToolbarButton"]:has([aria-label="Download as CSV"]) { display: none; }
/* Plotly would take a swipe for a drag, and the page would not scroll. */
@media (pointer: coarse) { .js-plotly-plot .draglayer * { pointer-events: none !important; } }
</style>"""


class NothingYet(InputError):
    """The user has still to give the input, which is no fault."""


@contextmanager
def page(name: str) -> Iterator[None]:
    """Wraps the whole of a page's script. `name` is a key of PAGES."""
    title = name if name == "Regimes" else f"{name} · Regimes"
    st.set_page_config(title, "📈", layout="wide")
    st.html(_STYLE)
    address.arrive(name)
    with st.sidebar.container(gap="xsmall"):
        for label, (script, icon) in PAGES.items():
            if label == _FIRST_SIDE_PAGE:
                st.caption("Your own tables and texts")
            st.page_link(
                script,
                label=label,
                icon=f":material/{icon}:",
                width="stretch",
                query_params=address.current(),
            )
    with visit(), explained():
        yield


@contextmanager
def explained() -> Iterator[None]:
    """Unusable input ends this part of the page with its message. The rest still draws."""
    try:
        yield
    except NothingYet as prompt:
        st.info(str(prompt), icon=":material/arrow_back:")
    except InputError as error:
        problem(str(error))
    except MemoryError:
        problem(OUT_OF_MEMORY)


def lazy_tabs(key: str, parts: dict[str, Callable[[], None]]) -> None:
    """Tabs of which only the open one runs. The URL remembers which."""
    for tab, show in zip(controls.tabs(key, list(parts)), parts.values(), strict=True):
        if tab.open:
            with tab, explained():
                show()
