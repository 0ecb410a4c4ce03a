"""The parts of the Watchlist page."""

from dataclasses import dataclass, replace
from functools import partial
from time import time
from typing import Any

import pandas as pd
import streamlit as st

from regimes.charts.style import faded, state_colours
from regimes.charts.watchlist import timeline_chart
from regimes.data.listings import histories, split_tickers
from regimes.data.yahoo.cache import MAX_AGE_SECONDS
from regimes.errors import ChoiceNeeded
from regimes.market.settings import Settings
from regimes.market.watchlist import LONGEST_LOOKBACK, LOOKBACK, Scanned, Watchlist, scan_histories
from regimes.report.briefs import watchlist_brief
from regimes.ui import controls
from regimes.ui.market.notices import jump_answers
from regimes.ui.market.settings import choose_settings
from regimes.ui.market.source import open_market
from regimes.ui.memory import forget, progress_bar, remember
from regimes.ui.reading import answers_for
from regimes.ui.shell import NothingYet
from regimes.ui.uploads import KeptFile, upload_files
from regimes.ui.widgets import download_brief, download_csv, draw, heading, note
from regimes.words import watchlist as words

_YEARS = {"1Y": 1, "3Y": 3, "10Y": 10, "All": None}
_FAILURES_AS_LINES = 8
_MOST_TINTED = 500  # styling a frame costs time for every cell
_MOST_ROWS_IN_VIEW, _ROW_PIXELS = 12, 33


@dataclass(frozen=True)
class ChosenList:
    """With no files and no tickers, it is the sample."""

    files: tuple[KeptFile, ...]
    readings: list[dict[str, Any]]  # the answers given about each file
    tickers: tuple[str, ...]
    settings: Settings
    lookback: int

    def scanned(self) -> Watchlist:
        """Scanned once. A changed lookback needs no new fit."""
        uploads = [file.upload for file in self.files]
        hour = time() // MAX_AGE_SECONDS if self.tickers else None
        answers = jump_answers()
        digests = tuple(file.digest for file in self.files)
        key = (digests, repr((self.readings, answers)), self.tickers, self.settings, hour)
        listed = histories(uploads or None, self.tickers or None, self.readings)
        with progress_bar("Scanning") as progress:
            work = partial(
                scan_histories, listed, self.settings, self.lookback, answers, None, progress
            )
            watchlist = remember("watchlist", key, work)
        return replace(watchlist, lookback=self.lookback)

    def brief(self, watchlist: Watchlist) -> bytes:
        """With the commands that repeat this list, and the answers given about it."""
        names = [file.upload.name for file in self.files]
        return watchlist_brief(watchlist, {"source": names, "ticker": self.tickers}, self.readings)

    def open(self, one: Scanned) -> None:
        """Go to that symbol's own page."""
        if self.files:
            open_market("Upload", one.symbol_in_file, self.files[one.position])
        open_market("Ticker" if self.tickers else "Sample", one.symbol)


def choose_list() -> ChosenList:
    """Draws the heading and the sidebar."""
    heading("Watchlist")
    files: tuple[KeptFile, ...] = ()
    tickers: list[str] = []
    with st.sidebar:
        kinds = ("Sample", "Tickers", "Upload")
        kind = controls.segments("Symbols", "list", kinds, "Sample", width="stretch")
        if kind == "Tickers":
            tickers = split_tickers(
                controls.text("Yahoo tickers", "tickers", lines=True, placeholder="SPY, QQQ, GLD")
            )
        elif kind == "Upload":
            hint = "A file for each symbol, or one file with several."
            files = upload_files("Price files", "watchlist", several=True, hint=hint)
        lookback = controls.number(
            "Changed since, in bars", "lookback", LOOKBACK, (1, LONGEST_LOOKBACK)
        )
    settings = Settings(**choose_settings())
    if kind == "Sample":
        st.caption("A sample of 20 US stocks that ends in 2022, so these readings are not today's.")
    elif not files and not tickers:
        raise NothingYet(
            f"{'Paste Yahoo tickers' if kind == 'Tickers' else 'Drop price files'} in the sidebar."
        )
    readings = [
        {
            name: value
            for name, value in answers_for(file.digest).items()
            if value is not None and name != "symbol"
        }
        for file in files
    ]
    return ChosenList(files, readings, tuple(tickers), settings, lookback)


def show_watchlist(chosen: ChosenList, watchlist: Watchlist) -> None:
    """The table, the timeline and the downloads."""
    if not watchlist.results:
        return
    failures = len(watchlist.failures)
    failed = f" {failures:,} could not be read; see below." if failures else ""
    st.markdown(f"**{words.headline(watchlist)}**{failed}")
    _table(chosen, watchlist)
    with st.container(horizontal=True):
        download_csv("Download table", lambda: watchlist.table, "watchlist.csv")
        download_brief(lambda: chosen.brief(watchlist))
    st.subheader("Over time", anchor=False)
    span = controls.segments("Range", "years", _YEARS, "3Y", label_visibility="collapsed")
    draw(timeline_chart(watchlist, _YEARS[span]), "Each symbol's regime over time")
    st.caption(words.timeline_caption(watchlist))


def _table(chosen: ChosenList, watchlist: Watchlist) -> None:
    ranked, rows = watchlist.ranked, words.symbol_rows(watchlist)
    rows.insert(len(rows.columns) - 2, "Last 250 bars", [one.sparkline.tolist() for one in ranked])
    shares = ["Probability", words.CHANGE_CHANCE, "Volatility"]
    rows[[*shares, words.VALUE_AT_RISK]] *= 100
    rows["Probability"] = rows["Probability"].clip(upper=99)  # never rounded to certainty
    colours = state_colours(watchlist.settings.states)
    tints = [f"background-color: {faded(colours[one.current.state], 0.25)}" for one in ranked]
    hints = (
        "Of the regime, on the last bar.",
        "The chance that the regime ends within that time.",
        "Expected over the next 20 bars, annualised.",
    )
    columns: dict[str, Any] = {
        "Symbol": st.column_config.TextColumn(pinned=True),
        "Age": st.column_config.NumberColumn(
            help="Bars in this regime, as the Regimes page counts them."
        ),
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
    picked = st.dataframe(
        rows.style.apply(lambda _: tints, subset="Regime") if len(rows) <= _MOST_TINTED else rows,
        column_config=columns,
        hide_index=True,
        height="content"
        if len(rows) <= _MOST_ROWS_IN_VIEW
        else _ROW_PIXELS * (_MOST_ROWS_IN_VIEW + 2),
        on_select="rerun",
        selection_mode="single-cell",
    ).selection.cells
    st.caption("Click a row to open that symbol on the Regimes page.")
    if picked:
        chosen.open(ranked[picked[0][0]])


def show_failures(watchlist: Watchlist) -> None:
    """Each symbol that has no reading, with its reason."""
    if not watchlist.failures:
        return
    st.subheader("No reading", anchor=False)
    reasons = [
        (one.symbol, f"{one.error.question} Open the file on the Regimes page to choose.")
        if isinstance(one.error, ChoiceNeeded)
        else (one.symbol, str(one.error))
        for one in watchlist.failures
    ]
    if len(reasons) > _FAILURES_AS_LINES:
        st.dataframe(pd.DataFrame(reasons, columns=["Symbol", "Reason"]), hide_index=True)
    else:
        for symbol, reason in reasons:
            note(f"{symbol}: {reason}", ":red[:material/error:]")
    st.button("Try again", icon=":material/refresh:", on_click=forget, args=("watchlist",))
