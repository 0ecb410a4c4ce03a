"""The parts of the Watchlist page."""

from typing import Any

import pandas as pd
import streamlit as st

from regimes.api.scanning import ScanResult
from regimes.charts.style import GREY, faded, state_colours
from regimes.charts.watchlist import timeline_chart
from regimes.data.output.stored import as_json
from regimes.errors import ChoiceNeeded, InputError
from regimes.market.watchlist.board import Watchlist
from regimes.market.watchlist.symbols import Failure
from regimes.ui import controls
from regimes.ui.memory import forget
from regimes.ui.watchlist.chosen_list import ChosenList
from regimes.ui.widgets import download_brief, download_csv, download_json, draw, note, show_frame
from regimes.words import watchlist as words

_YEARS = {"1Y": 1, "3Y": 3, "10Y": 10, "All": None}
_FAILURES_AS_LINES = 8
_MOST_TINTED = 500  # styling a frame costs time for every cell
_MOST_ROWS_IN_VIEW, _ROW_PIXELS = 12, 33
_OPEN = ":material/open_in_new:"


def show_watchlist(chosen: ChosenList, watchlist: Watchlist) -> None:
    """What changed, the tables, the timeline and the downloads."""
    if not watchlist.results:
        return
    failures = len(words.failures_by_source(watchlist))
    failed = (
        f" {failures:,} {'has' if failures == 1 else 'have'} no reading; see below."
        if failures
        else ""
    )
    st.markdown(f"**{words.headline(watchlist)}**{failed}")
    if watchlist.since and watchlist.changes:
        show_frame(words.change_rows(watchlist), hide_index=True)
    for line in words.comparison_lines(watchlist):
        note(line)
    fresh, stale = words.apart(watchlist, _rows(watchlist))
    _table(chosen, watchlist, fresh, "fresh")
    if len(stale):
        st.markdown(f"**{words.STALE}**")
        _table(chosen, watchlist, stale, "stale")
    with st.container(horizontal=True):
        _open_by_name(chosen, watchlist)
        download_csv("Download table", lambda: watchlist.table, "watchlist.csv")
        download_brief(lambda: chosen.brief(watchlist))
        download_json(
            "Download snapshot",
            lambda: as_json(ScanResult.of(watchlist).to_dict()),
            f"scan-{str(watchlist.date)[:10]}.json",
        )
    st.subheader("Over time", anchor=False)
    span = controls.segments("Range", "years", _YEARS, "3Y", label_visibility="collapsed")
    draw(timeline_chart(watchlist, _YEARS[span]), "Each symbol's regime over time")
    st.caption(words.timeline_caption(watchlist))


def _open_by_name(chosen: ChosenList, watchlist: Watchlist) -> None:
    """A keyboard cannot press the buttons in a table."""
    by_name, label = {one.symbol: one for one in watchlist.results}, "Open a symbol"
    if name := st.selectbox(
        label, sorted(by_name), None, placeholder=label, label_visibility="collapsed", width=200
    ):
        chosen.open(by_name[name])


def _rows(watchlist: Watchlist) -> pd.DataFrame:
    rows = words.symbol_rows(watchlist)
    sparklines = [one.sparkline.tolist() for one in watchlist.ranked]
    rows.insert(len(rows.columns) - 2, "Last 250 bars", sparklines)
    rows.insert(0, "Open", _OPEN)
    rows[["Probability", words.CHANGE_CHANCE, "Volatility", words.VALUE_AT_RISK]] *= 100
    chances = ["Probability", words.CHANGE_CHANCE]
    rows[chances] = rows[chances].clip(1, 99)  # never rounded to certainty
    return rows


def _opener(key: str) -> Any:
    """A button, since sorting and tabbing also select cells."""
    return st.column_config.ButtonColumn("", width=40, pinned=True, type="tertiary", key=key)


def _table(chosen: ChosenList, watchlist: Watchlist, rows: pd.DataFrame, key: str) -> None:
    symbols = [watchlist.ranked[rank] for rank in rows.index]
    shares = ["Probability", words.CHANGE_CHANCE, "Volatility"]
    colours = state_colours(watchlist.settings.states)
    shown = [GREY if one.current.noise else colours[one.current.state] for one in symbols]
    tints = [f"background-color: {faded(colour, 0.25)}" for colour in shown]
    hints = (
        "Of the regime, on the last bar.",
        "The chance that the regime ends within that time.",
        "Expected over the next 20 bars, annualised.",
    )
    columns: dict[str, Any] = {
        "Open": _opener(f"open:{key}"),
        "Symbol": st.column_config.TextColumn(pinned=True),
        "Age": st.column_config.NumberColumn(help="Bars since the call last changed."),
        words.VALUE_AT_RISK: st.column_config.NumberColumn(
            help="Value at risk: the next bar has a 1 in 100 chance of a larger loss.",
            format="%.2f%%",
        ),
        "Last 250 bars": st.column_config.LineChartColumn(width=110, color="gray"),
        **{
            name: st.column_config.NumberColumn(help=hint, format="%.0f%%")
            for name, hint in zip(shares, hints, strict=True)
        },
    }
    show_frame(
        rows,
        styles={"Regime": tints} if len(rows) <= _MOST_TINTED else None,
        column_config=columns,
        placeholder="",
        hide_index=True,
        height="content"
        if len(rows) <= _MOST_ROWS_IN_VIEW
        else _ROW_PIXELS * (_MOST_ROWS_IN_VIEW + 2),
    )
    if click := st.session_state.get(f"open:{key}"):
        chosen.open(symbols[click.row])


def show_failures(chosen: ChosenList, watchlist: Watchlist) -> None:
    """Each file or ticker that lacks a reading, with its reason. A file opens at its question."""
    sources = words.failures_by_source(watchlist)
    if not sources:
        return
    st.subheader("No reading", anchor=False)
    lines = [words.failure_line(failures, _question) for failures in sources]
    if len(sources) > _FAILURES_AS_LINES:
        rows = pd.DataFrame({"Open": _OPEN, "Reason": lines})
        show_frame(rows, column_config={"Open": _opener("open:failed")}, hide_index=True)
        if click := st.session_state.get("open:failed"):
            chosen.open(sources[click.row][0])
    else:
        for failures, line in zip(sources, lines, strict=True):
            _failure(chosen, failures[0], line)
    if chosen.tickers:
        st.button("Try again", icon=":material/refresh:", on_click=forget, args=("watchlist",))


def _failure(chosen: ChosenList, failure: Failure, line: str) -> None:
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        note(line, ":red[:material/error:]")
        if chosen.files and st.button("Open", f"open:{failure.position}", icon=_OPEN):
            chosen.open(failure)


def _question(error: InputError) -> str:
    return error.question if isinstance(error, ChoiceNeeded) else str(error)
