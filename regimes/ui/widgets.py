"""Small parts that pages share.

Labels, captions, alerts, metrics, `st.table`, radio and pill options all render Markdown, which
can fetch images and make links. Text from a user's file goes only to `st.text`, `show_frame`,
the options of a select box or multiselect, `problem` and `note`.
"""

import html
from collections.abc import Callable
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from regimes.charts.style import Figure
from regimes.data.output.export import as_plain_text, to_csv_bytes, without_formulas

_PLOTLY = {"displaylogo": False, "displayModeBar": False, "scrollZoom": False}


def draw(figure: Figure, alt: str, key: str | None = None) -> None:
    """`alt` describes the chart to a screen reader."""
    st.plotly_chart(go.Figure(figure), config=_PLOTLY, alt=alt, key=key)


def draw_draggable(figure: Figure, alt: str, dragged: Callable[[list[str]], None]) -> None:
    """A drag calls `dragged` with its ends, where Plotly alone would just zoom."""
    key = f"dragged:{st.session_state.setdefault('drags', 0)}"

    def report() -> None:
        st.session_state["drags"] += 1  # a new chart, which forgets the selection
        for box in st.session_state[key].selection.box[:1]:
            dragged(box["x"])

    chart = go.Figure(figure).update_layout(dragmode="select", selectdirection="h")
    st.plotly_chart(chart, config=_PLOTLY, alt=alt, key=key, on_select=report, selection_mode="box")


def heading(text: str) -> None:
    """A page's title that may quote a user's file."""
    style = "margin:0;font-size:2rem;font-weight:650;line-height:1.2;overflow-wrap:anywhere"
    st.html(f'<h1 style="{style}">{html.escape(text)}</h1>')


def lead(text: str) -> None:
    """A finding that may quote a user's file."""
    st.html(f'<p style="margin:0;font-weight:600;overflow-wrap:anywhere">{html.escape(text)}</p>')


def show_table(table: pd.DataFrame) -> None:
    """A small table of the product's own words and formatted figures."""
    # Markdown would take ">99%" for a quotation.
    st.table(table.replace("^>", r"\\>", regex=True), border="horizontal", hide_index=True)


def show_frame(
    table: pd.DataFrame,
    column_config: dict[Any, Any] | None = None,
    styles: dict[str, list[str]] | None = None,
    **options: Any,
) -> None:
    """A table that can be sorted and copied from. `styles` holds CSS for the cells of columns."""
    shown: Any = without_formulas(table)
    if styles:
        shown = shown.style.apply(lambda column: styles[column.name], subset=list(styles))
    config: Any = {as_plain_text(name): value for name, value in (column_config or {}).items()}
    st.dataframe(shown, column_config=config, **options)


def note(message: str, icon: str = ":gray[:material/info:]") -> None:
    """A line that may quote a user's file."""
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        st.markdown(icon, width=20)
        st.text(message, width="stretch")


def problem(message: str) -> None:
    """Why there is no result. It may quote a user's file."""
    with st.container(border=True):
        note(message, ":red[:material/error:]")


def download_csv(label: str, table: Callable[[], pd.DataFrame], file_name: str) -> None:
    """The table is built only on a click."""
    _download(label, lambda: to_csv_bytes(table()), file_name, "text/csv")


def download_brief(brief: Callable[[], bytes]) -> None:
    """The brief is built only on a click."""
    _download("Download brief", brief, "brief.html", "text/html")


def download_json(label: str, data: Callable[[], bytes], file_name: str) -> None:
    """The file is built only on a click."""
    _download(label, data, file_name, "application/json")


def _download(label: str, data: Callable[[], bytes], file_name: str, mime: str) -> None:
    st.download_button(label, data, file_name, mime, on_click="ignore", icon=":material/download:")
