"""Holdings in: a table to edit, pasted text, or a broker's file. None of it goes into the URL."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from regimes.data.holdings.holdings import Holdings
from regimes.data.holdings.reading import read_holdings, read_pairs, read_pasted
from regimes.market.portfolio.book import SAMPLE
from regimes.ui import controls
from regimes.ui.memory import remember
from regimes.ui.shell import NothingYet
from regimes.ui.uploads import upload_file

_SIZES = "Weights, percentages, or amounts such as $5,000. A short is negative. Cash is “cash”."
_FILES = "CSV or Excel with a column of symbols, and one of weights, values or quantities."
_TABLE_PIXELS = 247


def choose_holdings() -> tuple[Callable[[], Holdings], str | None]:
    """How to read them, and their file's name. Read last, a mistake leaves every control drawn."""
    ways = ("Table", "Paste", "Upload")
    way = controls.segments("Holdings", "holdings", ways, "Table", width="stretch")
    if way == "Table":
        sample = pd.DataFrame({"Symbol": [*SAMPLE], "Size": [f"{w:.0%}" for w in SAMPLE.values()]})
        size = st.column_config.TextColumn(help=_SIZES)
        table = lasting_editor(
            "holdings",
            sample,
            num_rows="dynamic",
            height=_TABLE_PIXELS,
            column_config={"Size": size},
        )
        rows = table.fillna("").itertuples(index=False)
        return partial(read_pairs, [(a, b) for a, b in rows if a.strip() or b.strip()]), None
    if way == "Paste":
        text = st.text_area(
            "Symbols and sizes",
            key="pasted holdings",
            placeholder="SPY 60%\nIEF 40%",
            help=f"{_SIZES} Cells from a spreadsheet work too.",
            persist_state="session",
        )
        waiting = partial(_wait, "Paste your holdings")
        return partial(read_pasted, text) if text.strip() else waiting, None
    if (file := upload_file("Holdings file", "holdings file", _FILES)) is None:
        return partial(_wait, "Drop your broker's export"), None
    read = partial(read_holdings, file.upload)
    return partial(remember, "holdings", file.digest, read), file.upload.name


def lasting_editor(key: str, first: pd.DataFrame, **more: Any) -> pd.DataFrame:
    """A table whose edits outlast a change of page or tab, which Streamlit's own do not."""
    state = st.session_state
    if f"editor:{key}" not in state:  # the editor is new, so it starts from the last one's result
        state[f"base:{key}"] = state.get(f"edited:{key}", first)
    edited = st.data_editor(state[f"base:{key}"], key=f"editor:{key}", hide_index=True, **more)
    state[f"edited:{key}"] = edited.reset_index(drop=True)
    return edited


def _wait(request: str) -> Holdings:
    raise NothingYet(f"{request} in the sidebar, or go back to the table.")
