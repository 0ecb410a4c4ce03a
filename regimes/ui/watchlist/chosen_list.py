"""The list on the Watchlist page: where it comes from, and its fits, each computed once."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from time import time
from typing import Any

import streamlit as st

from regimes.data.history.prices import Prices
from regimes.data.listings import Listing, histories, split_tickers
from regimes.data.yahoo.cache import MAX_AGE_SECONDS
from regimes.market.settings import Settings
from regimes.market.watchlist.board import LONGEST_LOOKBACK, LOOKBACK, Watchlist
from regimes.market.watchlist.scanning import OwnSplits, scan_histories
from regimes.market.watchlist.snapshot import read_snapshot
from regimes.market.watchlist.symbols import Failure, Scanned, scan_symbol
from regimes.report.watchlist import watchlist_brief
from regimes.ui import controls
from regimes.ui.market.notices import jump_answers
from regimes.ui.market.settings import choose_settings
from regimes.ui.market.source import open_market
from regimes.ui.memory import progress_bar, remember
from regimes.ui.reading import answers_for
from regimes.ui.shell import NothingYet
from regimes.ui.uploads import KeptFile, upload_file, upload_files
from regimes.ui.widgets import heading


@dataclass(frozen=True)
class ChosenList:
    """With no files and no tickers, it is the sample."""

    files: tuple[KeptFile, ...]
    readings: list[dict[str, Any]]  # the answers given about each file
    tickers: tuple[str, ...]
    settings: Settings
    lookback: int
    snapshot: KeptFile | None

    def scanned(self) -> Watchlist:
        """Scanned once. A changed lookback needs no new fit."""
        hour = time() // MAX_AGE_SECONDS if self.tickers else None
        answers = jump_answers()
        digests = [(file.digest, file.upload.name) for file in self.files]
        inputs = repr((digests, self.readings, answers, self.snapshot and self.snapshot.digest))
        key = (inputs, self.tickers, self.settings, hour)
        watchlist = remember("watchlist", key, lambda: self._scan(OwnSplits(answers)))
        return replace(watchlist, lookback=self.lookback)

    def _scan(self, splits: OwnSplits) -> Watchlist:
        """Only a symbol whose prices, answers or settings are new is fitted."""
        known: dict[Hashable, Scanned] = remember("symbols", self.settings, dict)
        used = set()

        def fit(listing: Listing, prices: Prices, settings: Settings) -> Scanned:
            file = self.files[listing.position].digest if self.files else None
            key = (file, prices.digest, prices.origin, prices.evidence.unfinished, settings)
            used.add(key)
            if key not in known:
                known[key] = scan_symbol(listing, prices, settings)
            return replace(known[key], symbol=listing.symbol, position=listing.position)

        uploads = [file.upload for file in self.files]
        with progress_bar("Scanning") as progress:
            watchlist = scan_histories(
                histories(uploads or None, self.tickers or None, self.readings),
                self.settings,
                splits,
                since=read_snapshot(self.snapshot.upload) if self.snapshot else None,
                progress=progress,
                fit=fit,
            )
        for key in known.keys() - used:
            del known[key]
        return watchlist

    def brief(self, watchlist: Watchlist) -> bytes:
        """With the command that repeats this list, and the answers given about it."""
        source = {"source": [file.upload.name for file in self.files], "ticker": self.tickers}
        since = self.snapshot.upload.name if self.snapshot else None
        return watchlist_brief(watchlist, source, self.readings, since)

    def open(self, one: Scanned | Failure) -> None:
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
            files = upload_files("Price files", "watchlist", hint)
        snapshot, lookback = _choose_baseline()
    settings = Settings(**choose_settings())
    if kind == "Sample":
        st.caption("A sample of 20 US stocks.")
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
    return ChosenList(files, readings, tuple(tickers), settings, lookback, snapshot)


def _choose_baseline() -> tuple[KeptFile | None, int]:
    if controls.toggle("Compare with an earlier scan", "compare"):
        hint = "The file from Download snapshot, or from `regimes scan --json`."
        if snapshot := upload_file("Snapshot", "snapshot", hint):
            return snapshot, LOOKBACK
    limits = (1, LONGEST_LOOKBACK)
    return None, controls.number("Changed within, in bars", "lookback", LOOKBACK, limits)
